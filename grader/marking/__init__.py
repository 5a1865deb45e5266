"""Marking by staff: the kinds of decision, and the marks that follow from them."""
