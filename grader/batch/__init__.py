"""A whole class: from the platform's download to the gradebook."""
