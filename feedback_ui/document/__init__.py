"""Showing text to read: a message, files, history, the manual."""
