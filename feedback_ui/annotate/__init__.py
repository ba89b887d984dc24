"""Marks on a picture: drawing them, editing them, and making the picture that is sent."""
