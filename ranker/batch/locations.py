"""Tell a local path from an fsspec URL, and open the file system behind either."""

import re
from typing import Any

from ranker.base.errors import InputError
from ranker.sources.signed import public_url

_URL = re.compile(r"(?:[a-z][a-z0-9_+.-]+::)*[a-z][a-z0-9_+.-]+://")
_WEB = re.compile(r"https?://\S+")
_PASSWORD = re.compile(r"://[^/@:]*:[^/@]*@")


class Signed(str):
    """The name of a URL that holds a key. Rows and messages get the name, and only `file_system` the `url`."""

    url: str


def named(location: str) -> str:
    """Return a path or URL as it may be shown."""
    if isinstance(location, Signed) or not _WEB.search(location) or public_url(location) == location:
        return location
    name = Signed(public_url(location))
    name.url = location
    return name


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
        system, path = fsspec.url_to_fs(getattr(location, "url", location))
    except Exception as error:  # Each store has exceptions of its own.
        raise InputError(f"{location} cannot be opened ({cause(error)}); check the URL and its package") from error
    return system, str(path)


def bucket_of(system: Any, path: str) -> str | None:
    """Return the bucket or container that a path lies in, or None if the file system is not an object store."""
    # fsspec has no flag for it, but s3fs, gcsfs and adlfs all part a path this way.
    return str(system.split_path(path)[0]) if hasattr(system, "split_path") else None


def move(system: Any, source: str, target: str) -> None:
    """Move one file. Its name is never taken for a pattern."""
    from fsspec import AbstractFileSystem

    # A file system that can rename has its own `mv`. The others copy and delete, reading [1] as a glob in both steps.
    if bucket_of(system, source) is None and getattr(system.mv, "__func__", None) is not AbstractFileSystem.mv:
        system.mv(source, target)
    else:
        system.cp_file(source, target)
        system.rm_file(source)


def cause(error: Exception) -> str:
    """Return what a file system said went wrong, on one short line."""
    said = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(_WEB.sub(lambda url: public_url(url[0]), str(said)).split())[:200]
