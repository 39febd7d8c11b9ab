"""Tell a local path from an fsspec URL, and open the file system behind either."""

import re
from typing import Any

from ranker.base.errors import InputError

_URL = re.compile(r"(?:[a-z][a-z0-9_+.-]+::)*[a-z][a-z0-9_+.-]+://")
_PASSWORD = re.compile(r"://[^/@:]*:[^/@]*@")


def local_path(location: str) -> str | None:
    """Return the path that a location stands for on this machine, or None if it lies in another store."""
    if location.startswith("file://"):
        return location.removeprefix("file://")
    return None if _URL.match(location) else location


def file_system(location: str) -> tuple[Any, str]:
    """Return the fsspec file system that holds a location, and the location's path in it."""
    import fsspec

    if (path := local_path(location)) is not None:
        return fsspec.filesystem("file"), path
    # A URL is written into rows and messages.
    if _PASSWORD.search(location):
        raise InputError("a URL holds a password; leave it out, and give it in fsspec's configuration")
    try:
        system, path = fsspec.url_to_fs(location)
    except Exception as error:  # Each store has exceptions of its own.
        raise InputError(f"{location} cannot be opened ({cause(error)}); check the URL and its package") from error
    return system, str(path)


def cause(error: Exception) -> str:
    """Return what a file system said went wrong, on one short line."""
    said = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(str(said).split())[:200]
