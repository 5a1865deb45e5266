"""Fault localisation: search small edits of a student's code for one that passes the cases."""
