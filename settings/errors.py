class HandraiseError(Exception):
    """A failure whose text names the cause, and is fit to show to a person or an agent."""


class StoreError(HandraiseError):
    """The database or the data folder cannot be used. A lock or a full disk may pass."""
