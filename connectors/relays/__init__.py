"""Relays: each follows a client's own dialogs and turns, takes the person's decisions to it, and wakes it."""
