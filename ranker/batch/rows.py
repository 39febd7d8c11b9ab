"""What one record gives: its rows, or the reason why it has none."""

from dataclasses import dataclass, field

from ranker.base.errors import InputError, RankerError
from ranker.base.judgment import Usage
from ranker.batch.records import Record
from splitters.block import Unread


@dataclass(frozen=True, slots=True)
class Rows:
    """What a record gave: lines of JSON for the results file and for the errors file."""

    results: list[bytes] = field(default_factory=list)
    errors: list[bytes] = field(default_factory=list)
    skipped: int = 0
    usage: Usage = field(default_factory=Usage)
    unread: tuple[Unread, ...] = ()


def blame(record: Record, error: Exception) -> str:
    """Return the message for an error in reading a record. A failure of storage is raised instead."""
    if isinstance(error, RankerError) and not isinstance(error, InputError):
        raise error
    return explained(record, error)


def explained(record: Record, error: Exception) -> str:
    """Return an error as a sentence that starts with the record's place."""
    if isinstance(error, RankerError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "there is not enough memory for it; divide it, or use fewer --workers and --retryErrors"
    else:
        message = f"an internal {type(error).__name__} occurred; run it alone with RANKER_DEBUG=1 to see where"
    return message if message.startswith(record.source) else f"{record.place}: {message}"
