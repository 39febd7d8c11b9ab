"""Write a file whole or not at all."""

import os
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ranker.base.errors import InputError, StorageError


def check_writable(path: str | os.PathLike[str], *, in_use: Iterable[str | os.PathLike[str] | None] = ()) -> None:
    """Raise InputError if `path` cannot be published, so that long work is not done for nothing.

    `in_use` are the other files of the same work, which it must not replace.
    """
    target = Path(os.path.realpath(path))
    if any(other and Path(os.path.realpath(other)) == target for other in in_use):
        raise InputError(f"writing {os.fspath(path)} would overwrite a file that this command uses; name another")
    if target.exists() and not target.is_file():
        raise InputError(f"{os.fspath(path)} is a folder or a device; name a file")
    if not target.parent.is_dir():
        raise InputError(f"the folder for {os.fspath(path)} does not exist; create it, or name another file")
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"the folder for {os.fspath(path)} cannot be written to; name a file elsewhere")


def publish(path: str | os.PathLike[str], data: bytes) -> None:
    """Write `data` beside `path`, then rename it into place."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    aside = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(aside, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        aside.replace(target)
    except OSError as error:
        raise StorageError(f"cannot write {os.fspath(path)} ({error.strerror}); check the disk") from error
    finally:
        with suppress(OSError):
            aside.unlink()
