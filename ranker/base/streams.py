"""Recognise the files that this process's standard streams are redirected to."""

import contextlib
import os
import stat


def is_own_output(path: str | os.PathLike[str]) -> bool:
    """Tell whether standard output or standard error goes to this file, which would then grow as it is read."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            written = os.fstat(descriptor)
            if stat.S_ISREG(written.st_mode) and os.path.samestat(written, os.stat(path)):
                return True
    return False
