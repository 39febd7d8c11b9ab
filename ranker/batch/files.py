"""List a job's input files with their fingerprints, and read them again only as they were then."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from ranker.base.errors import InputError, RankerError, StorageError
from ranker.base.streams import is_own_output
from ranker.batch.locations import cause, file_system, local_path, named
from ranker.sources.json_blocks import JSON_LINES_SUFFIXES
from ranker.sources.options import ReadOptions
from ranker.sources.reading import stream_bytes
from ranker.sources.skipping import Skips
from ranker.sources.walking import compiled, existing, find_files, unreadable

# An object store's own checksums, which spare a download. Azure's and Google's `etag` is none: it counts writes.
_CHECKSUMS = ("ETag", "md5Hash", "crc32c")


@dataclass(frozen=True, slots=True)
class File:
    """An input file as it was when the run began."""

    #: The path or URL as the caller spelled it, which is also its blocks' `source`.
    name: str
    size_bytes: int = 0
    #: The SHA-256 of the content, or the store's own checksum after a colon.
    fingerprint: str = ""
    #: Set when the file cannot be read, to a whole message.
    fault: str | None = None
    #: Azure's or Google's `etag`, which is the fingerprint in jobs that version 0.1.0 began.
    etag: str = ""
    #: For a folder that is one row of a table: its files.
    parts: tuple["File", ...] = ()

    @property
    def is_json_lines(self) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(JSON_LINES_SUFFIXES)


def list_files(
    locations: Sequence[str],
    options: ReadOptions,
    unwanted: Callable[[str], bool],
    *,
    by_etag: bool = False,
    skips: Skips | None = None,
) -> Iterator[File]:
    """Yield the files at the paths and URLs, in a fixed order. One that does not exist is an InputError.

    `skips` hears of those in a folder that are left out.
    """
    paths = [path for path in map(local_path, locations) if path is not None]
    for path in paths:
        check_input(path)
    faulty: list[File] = []
    skips = skips or Skips()
    for found in find_files(paths, options, lambda path, e: faulty.append(File(path.as_posix(), fault=str(e))), skips):
        if not (unwanted(found.as_posix()) or is_own_output(found)):
            yield _fingerprinted(File(found.as_posix()), options)
    skips.report()
    yield from faulty
    for url in dict.fromkeys(named(url) for url in locations if local_path(url) is None):
        for file in _stored_files(url, options):
            if not unwanted(file.name):
                yield replace(file, fingerprint=file.etag) if by_etag and file.etag else _fingerprinted(file, options)


def check_input(location: str, instead_of_folder: str | None = None) -> None:
    """Refuse what can be read only once, since a job reads its input to check it and again to resume.

    Given the remedy `instead_of_folder`, refuse a folder too.
    """
    if (path := local_path(location)) is None:
        file_system(location)
    elif path == "-" or not (existing(path).is_file() or os.path.isdir(path)):
        raise InputError(f"{path} is a pipe or a device, and a job reads its input more than once; save it to a file")
    elif instead_of_folder and os.path.isdir(path):
        raise InputError(f"{path} is a folder; {instead_of_folder}")


@contextlib.contextmanager
def opened(name: str) -> Iterator[IO[bytes]]:
    """Open a path or URL. A failure to open or read it is a StorageError, and no fault of its content."""
    try:
        if (path := local_path(name)) is None:
            system, path = file_system(name)
            stream = system.open(path, "rb")
        else:
            stream = open(path, "rb")  # noqa: SIM115
        with stream:
            yield stream
    except RankerError:
        raise
    except Exception as error:
        raise StorageError(
            f"{name} cannot be read ({cause(error)}); every worker must reach the input under the same name"
        ) from error


def content(file: File, options: ReadOptions) -> bytes:
    """Return a file's bytes. Its own faults are an InputError; a change since it was listed is a StorageError."""
    if file.fault:
        raise InputError(file.fault)
    if file.size_bytes > options.max_document_bytes:
        raise options.too_large(file.name)
    system, path = file_system(file.name) if file.fingerprint.startswith(":") else (None, "")
    if system is not None:
        # Otherwise the listing that gave the fingerprint would vouch for it.
        system.invalidate_cache(path)
    with opened(file.name) as stream:
        data = stream_bytes(stream, file.name, options)
        if system is None:
            now = hashlib.sha256(data).hexdigest()
        else:
            found = _described(path, system.info(path))
            now = found.etag if file.fingerprint == file.etag else found.fingerprint
    # Azure quotes an ETag in a header and not in a listing, and adlfs has not always evened that out.
    if now.replace('"', "") != file.fingerprint.replace('"', ""):
        raise changed(file.name)
    return data


def changed(what: str) -> StorageError:
    """Return the error for an input that is no longer what the job began with."""
    return StorageError(f"{what} changed while the job ran; put it back and resume, or start over with --restart")


def digest(parts: Iterable[object]) -> str:
    """Return one fingerprint for a sequence of values."""
    hashed = hashlib.sha256()
    for part in parts:
        data = str(part).encode(errors="surrogatepass")
        hashed.update(b"%d:%b" % (len(data), data))
    return hashed.hexdigest()


def local_fingerprint(path: str | os.PathLike[str]) -> str | None:
    """Return the fingerprint of a file, or of the files directly in a folder. None means that it is neither."""
    if not os.path.exists(path):
        return None
    files = sorted(Path(path).glob("[!.]*")) if os.path.isdir(path) else [Path(path)]
    return digest(_hashed(str(file))[1] for file in files if file.is_file())


def _fingerprinted(file: File, options: ReadOptions) -> File:
    if file.fingerprint:
        return file
    path = local_path(file.name)
    try:
        size = file.size_bytes if path is None else os.path.getsize(path)
        if size > options.max_document_bytes and not file.is_json_lines:
            return File(file.name, fault=str(options.too_large(file.name)))
        return File(file.name, *_hashed(file.name), etag=file.etag)
    except (OSError, StorageError) as error:
        # A store that fails now may answer later, and the job would then seem to have other inputs.
        if path is None:
            raise
        reason = error.__cause__ if isinstance(error.__cause__, Exception) else error
        return File(file.name, fault=str(unreadable(file.name, reason)))


def _hashed(name: str) -> tuple[int, str]:
    hashed, size = hashlib.sha256(), 0
    with opened(name) as stream:
        while chunk := stream.read(2**20):
            hashed.update(chunk)
            size += len(chunk)
    return size, hashed.hexdigest()


def _stored_files(url: str, options: ReadOptions) -> list[File]:
    system, top = file_system(url)
    try:
        if (info := system.info(top))["type"] != "directory":
            return [_described(url, info)]
        found = system.find(top, detail=True)
    except FileNotFoundError as error:
        raise unreadable(url, error) from error
    except Exception as error:
        raise StorageError(f"{url} cannot be listed ({cause(error)}); check the store and its credentials") from error
    # In a chained URL such as zip://docs::s3://bucket/all.zip, the path belongs to the first link.
    whole = getattr(url, "url", url)
    folder, separator, rest = whole.partition("::") if "://" in whole.partition("::")[0] else (whole, "", "")
    folder = folder if folder.endswith("/") else folder + "/"
    inside = {path.lstrip("/").removeprefix(top.strip("/")).lstrip("/"): info for path, info in found.items()}
    return [_described(named(folder + name + separator + rest), inside[name]) for name in _wanted(inside, options)]


def _wanted(names: Iterable[str], options: ReadOptions) -> Iterator[str]:
    include = compiled(options.include, "--include")
    exclude = compiled(options.exclude, "--exclude")
    for name in sorted(names, key=lambda name: name.split("/")):
        hidden = not options.no_ignore and "/." in f"/{name}"
        # Some stores keep an empty object for each folder.
        marker = not name or name.endswith("/")
        if not (hidden or marker or exclude.match_file(name)) and (not options.include or include.match_file(name)):
            yield name


def _described(name: str, info: dict[str, Any]) -> File:
    # Azure has an MD5 only for a blob that was uploaded in one piece, or with its MD5.
    md5 = (info.get("content_settings") or {}).get("content_md5")
    tag = next((info[key] for key in _CHECKSUMS if info.get(key)), md5 and md5.hex())
    etag = None if info.get("ETag") else info.get("etag")
    return File(name, info.get("size") or 0, f":{tag}" if tag else "", etag=f":{etag}" if etag else "")
