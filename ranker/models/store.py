"""The cache of prepared models. An entry appears whole or not at all, and a damaged one is built again."""

import hashlib
import json
import logging
import os
import shutil
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ranker.base.errors import StorageError
from ranker.models import published
from ranker.models.adapter import digest_of
from ranker.models.spec import ModelSpec, PreparedModel

# Part of each entry's name, so that releases with different graphs keep apart and rebuild what they need.
_FORMAT = 3
# These graphs are as the first format had them, so their entries are still good.
_UNCHANGED = {
    (spec.name, spec.revision, spec.task)
    for spec in (published.CROSS_ENCODER, published.EMBEDDER, published.READER, published.LARGE_READER)
}
_MANIFEST = "manifest.json"

_log = logging.getLogger("ranker")


def cache_folder() -> Path:
    """Return where graphs are kept."""
    if chosen := os.environ.get("RANKER_MODEL_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "noulrank" / "models"


def is_prepared(spec: ModelSpec) -> bool:
    """Say whether a model has a cache entry, without checking it."""
    return os.path.isdir(cache_folder() / _entry_name(spec))


def prepare(spec: ModelSpec) -> PreparedModel:
    """Return a model's cache entry. Only a missing or damaged one is built, which may download."""
    entry = cache_folder() / _entry_name(spec)
    if prepared := _open(entry):
        return prepared
    from filelock import FileLock

    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        # Workers that start together wait for one build, instead of each making its own.
        with FileLock(f"{entry}.lock"):
            return _open(entry) or _build(spec, entry)
    except OSError as error:
        raise StorageError(
            f"the model cache {entry.parent} cannot be written ({error.strerror}); "
            "free some space, or set RANKER_MODEL_CACHE to another folder"
        ) from error


def _format(spec: ModelSpec) -> int:
    if (spec.name, spec.revision, spec.task) in _UNCHANGED:
        return 1
    # The third format only reads more of an embedder's recipe, in which this preset has nothing that counts.
    is_preset = (spec.name, spec.revision) == (published.LARGE_EMBEDDER.name, published.LARGE_EMBEDDER.revision)
    return _FORMAT if spec.task == "embed" and not is_preset else 2


def _entry_name(spec: ModelSpec) -> str:
    described = asdict(spec)
    # An adapter is known by its content, wherever it lies.
    adapter = described.pop("adapter")
    identity: list[Any] = [_format(spec), described, *([digest_of(adapter)] if adapter else [])]
    folder = Path(spec.name)
    if folder.is_dir():
        # A folder can change under the same name, as when a model is trained again.
        files = sorted(
            path for pattern in ("*", "onnx/*", "[0-9]*_*/*") for path in folder.glob(pattern) if path.is_file()
        )
        identity += [[str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns] for path in files]
    return f"{folder.name[:48]}-{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16]}"


def _open(entry: Path) -> PreparedModel | None:
    try:
        manifest = json.loads((entry / _MANIFEST).read_bytes())
        if manifest["checksums"] == _checksums(entry):
            return PreparedModel(entry, **manifest["model"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def _build(spec: ModelSpec, entry: Path) -> PreparedModel:
    from ranker.models.building import build

    _log.info("%s %s", "mending the cached graph of" if entry.exists() else "first use: preparing", spec.name)
    # The lock is held, so anything under this name was left by a build that was interrupted.
    staging = entry.with_name(f"{entry.name}.partial")
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        model = asdict(build(spec, staging))
        del model["folder"]
        manifest = {"version": _format(spec), "model": model, "checksums": _checksums(staging)}
        (staging / _MANIFEST).write_text(json.dumps(manifest))
        shutil.rmtree(entry, ignore_errors=True)
        staging.rename(entry)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return PreparedModel(entry, **model)


def _checksums(folder: Path) -> dict[str, int]:
    # Checked at every load, since a flipped bit in a weight would give wrong scores and no error.
    sums = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.name != _MANIFEST and not path.name.startswith("."):
            checksum = 0
            with path.open("rb") as file:
                while chunk := file.read(1 << 20):
                    checksum = zlib.crc32(chunk, checksum)
            sums[path.relative_to(folder).as_posix()] = checksum
    return sums
