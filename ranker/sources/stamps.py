"""Tell from a file's size and times, without reading it, whether it has changed."""

import os
import time

# The coarsest clock of a common file system, FAT's. A file changed this recently may change again unseen.
_CLOCK_NS = 2_000_000_000


def stamp_of(status: os.stat_result) -> str:
    """Return what differs after any change to a file that had settled. An index stores it."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def has_settled(status: os.stat_result) -> bool:
    """Tell whether the file's last change is so long ago that the next must show in its stamp."""
    return time.time_ns() - status.st_ctime_ns > _CLOCK_NS
