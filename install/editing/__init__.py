"""Changing other programs' files so that every byte that is not ours stays."""
