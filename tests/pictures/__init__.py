"""Attaching, capturing and annotating pictures, and typing with an input method."""
