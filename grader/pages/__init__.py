"""The students' offline pages, one for each exercise, and the hints that they request."""
