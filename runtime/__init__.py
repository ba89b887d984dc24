"""Processes: who is alive, the doorbell, running commands, and starting the window and the web server."""
