"""The commands, such as tests, that the person has set for a project."""
