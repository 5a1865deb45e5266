"""Integrations with GitHub, GitLab and Gradescope."""
