class HandraiseError(Exception):
    """A failure whose text names the cause, and is fit to show to a person or an agent."""
