"""The one exception that callers meet."""


class TuckawayError(ValueError):
    """A request that cannot be met. The message names the cause and what to do next."""
