"""Markdown, code, diffs and images, prepared for the window and the web page alike."""
