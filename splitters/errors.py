"""The one error that splitting raises."""


class SplitError(ValueError):
    """An option or a document cannot be used. The message names the cause and the remedy."""
