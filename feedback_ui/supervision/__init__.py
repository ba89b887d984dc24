"""Supervision in the window: the mode, the countdown, the reviewer and the checks."""
