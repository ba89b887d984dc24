"""Freezing the screens, and choosing a region of one."""
