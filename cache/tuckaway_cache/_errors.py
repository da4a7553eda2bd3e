"""What the store raises."""


class StoreError(Exception):
    """The store cannot do what was asked. The message names the cause and the remedy."""


class MissingOriginal(StoreError):
    """The store works, but has no intact original under this ref."""
