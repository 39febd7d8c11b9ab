"""A job's output folder. Each file appears whole, by rename, and a results file marks its shard as done."""

import contextlib
import errno
import functools
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import IO, Any, Literal

from ranker.base.errors import InputError, RankerError, StorageError, missing_extra
from ranker.base.json_values import loads
from ranker.batch.locations import bucket_of, cause, file_system, local_path, move

MANIFEST = "batch-manifest.json"
#: What a finished table, or a finished job of decisions, joins its results into.
SHEET = "batch-table.csv"

_LOCK = ".batch-lock"
_SHARD = re.compile(r"(results|errors)-(\d{8,})\.(?:jsonl|parquet)")
_ASIDE = re.compile(r"^earlier-[0-9a-f]{8}-")
_PARTIAL = re.compile(r"\.partial-[0-9a-f]{32}")

Kind = Literal["results", "errors"]


def is_a_jobs_name(name: str) -> bool:
    """Tell whether a job gives files this name."""
    name = _ASIDE.sub("", name)
    return bool(name in (MANIFEST, SHEET, _LOCK) or _SHARD.fullmatch(name) or _PARTIAL.fullmatch(name))


def own_json(line: bytes) -> Any:
    """Return the value of a line that we wrote. A caller's fields were held to the depth limit when they were read."""
    return loads(line, max_depth=10**6)


class Output:
    """A folder or an fsspec URL. Only the files that a job writes are ever replaced or deleted."""

    def __init__(self, location: str, format: str) -> None:
        self.location, self._format = location, format
        self._is_local = local_path(location) is not None
        self._system, path = file_system(location)
        self._path = os.path.abspath(path) if self._is_local else path.rstrip("/")
        if self._is_local and os.path.lexists(self._path) and not os.path.isdir(self._path):
            raise InputError(f"{location} is a file; pass a folder to --output")
        if format == "parquet" and find_spec("pyarrow") is None:
            raise missing_extra("--format parquet", "parquet")

    def name(self, kind: Kind, shard: int) -> str:
        """Return the name of a shard's file. Names sort in the order of the input."""
        return f"{kind}-{shard:08}.{self._format if kind == 'results' else 'jsonl'}"

    def owns(self, location: str) -> bool:
        """Tell whether a path or URL is one of this job's files, which must not be taken for its input."""
        folder, _, name = location.rpartition("/")
        if not is_a_jobs_name(name):
            return False
        return os.path.realpath(folder) == os.path.realpath(self._path) or folder == self.location.rstrip("/")

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Create the folder, keep other runs out if it is local, and clear away half-written files."""
        with contextlib.ExitStack() as held:
            with self._failures():
                self._make_folder()
                if self._is_local:
                    import filelock

                    try:
                        held.enter_context(filelock.FileLock(f"{self._path}/{_LOCK}", timeout=0))
                    except filelock.Timeout as error:
                        raise StorageError(
                            f"another run is writing to {self.location}; wait for it, or choose another --output"
                        ) from error
            self._sweep()
            try:
                yield
            finally:
                with contextlib.suppress(StorageError):
                    self._sweep()

    def shards(self, kind: Kind) -> dict[int, str]:
        """Return the names of the published files of one kind, by shard."""
        matches = filter(None, map(_SHARD.fullmatch, self._names()))
        return {int(match[2]): match[0] for match in matches if match[1] == kind}

    def read(self, name: str) -> bytes | None:
        """Return a file's content, or None if it is not there."""
        with self._failures(), contextlib.suppress(FileNotFoundError):
            return bytes(self._system.cat_file(f"{self._path}/{name}"))
        return None

    def rows(self) -> Iterator[Any]:
        """Yield the rows of all the results files, in order."""
        for _, name in sorted(self.shards("results").items()):
            yield from map(own_json, (self.read(name) or b"").splitlines())

    def write(self, name: str, parts: Iterable[bytes]) -> None:
        with self.publishing(name) as file:
            for part in parts:
                file.write(part)

    @contextlib.contextmanager
    def publishing(self, name: str) -> Iterator[IO[bytes]]:
        """Yield a file that takes `name` when the block ends, or leaves nothing if it fails."""
        partial = f".partial-{uuid.uuid4().hex}"
        try:
            with self._failures():
                with self._system.open(f"{self._path}/{partial}", "wb") as file:
                    yield file
                    if self._is_local:
                        # Otherwise a power cut could leave the new name on an empty file.
                        file.flush()
                        os.fsync(file.fileno())
                self._rename(partial, name)
        except BaseException:
            with contextlib.suppress(StorageError):
                self.remove([partial])
            raise

    def set_aside(self, names: Iterable[str], job_id: str) -> str:
        """Rename those of the files that are there, so that they are no longer the job's. Return their prefix."""
        prefix, present = f"earlier-{job_id[:8]}-", set(self._names())
        with self._failures():
            for name in filter(present.__contains__, names):
                self._rename(name, prefix + name)
        return prefix

    def remove(self, names: Iterable[str]) -> None:
        """Delete files, passing over those that are not there."""
        for name in names:
            with self._failures(), contextlib.suppress(FileNotFoundError):
                self._system.rm_file(f"{self._path}/{name}")

    def _rename(self, old: str, new: str) -> None:
        rename = os.replace if self._is_local else functools.partial(move, self._system)
        rename(f"{self._path}/{old}", f"{self._path}/{new}")

    def _make_folder(self) -> None:
        if (bucket := bucket_of(self._system, self._path)) is None:
            self._system.makedirs(self._path, exist_ok=True)
            return
        # An object store has no folders, and `makedirs` would create a mistyped bucket. So would a write, in some.
        try:
            self._system.info(bucket)
        except FileNotFoundError as error:
            raise InputError(f"the bucket {bucket} does not exist; check --output, or create the bucket") from error
        except Exception:
            # A key may be allowed one prefix and not the bucket. Any other fault comes again at the first write.
            return

    def _names(self) -> list[str]:
        with self._failures(), contextlib.suppress(FileNotFoundError):
            if self._is_local:
                return os.listdir(self._path)
            self._system.invalidate_cache(self._path)
            return [path.rpartition("/")[2] for path in self._system.ls(self._path, detail=False)]
        return []

    def _sweep(self) -> None:
        self.remove(filter(_PARTIAL.fullmatch, self._names()))

    @contextlib.contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except RankerError:
            raise
        except Exception as error:
            # Each store has exceptions of its own.
            if self._is_local and not isinstance(error, OSError):
                raise
            full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            remedy = "the disk is full, so free some space" if full else "check the place and its permissions"
            raise StorageError(
                f"{self.location} cannot be written ({cause(error)}); {remedy}, then run the same command to resume"
            ) from error
