"""Tell the user something once, however many questions give cause for it."""

import functools
import logging


@functools.lru_cache(maxsize=256)
def say_once(message: str, level: int = logging.WARNING) -> None:
    """Log a message, unless this process has done so lately."""
    logging.getLogger("ranker").log(level, "%s", message)
