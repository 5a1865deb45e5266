"""The pages and form handlers of the app, one Flask blueprint per module."""
