"""An adapter's file: low-rank changes to one model's matrices (LoRA; Hu et al. 2021), as safetensors."""

import functools
import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ranker.base.errors import InputError
from ranker.models.spec import ModelSpec

if TYPE_CHECKING:
    from numpy.typing import NDArray

FORMAT, VERSION = "noulrank-adapter", 1


class Change(NamedTuple):
    """`up @ down` is added to a matrix."""

    up: "NDArray[Any]"
    down: "NDArray[Any]"


#: By the name of the matrix's module in the model's checkpoint.
Changes = Mapping[str, Change]


def serialized(model: ModelSpec, changes: Changes) -> bytes:
    """Return the content of an adapter's file."""
    from safetensors.numpy import save

    tensors = {
        f"{name}.{side}": matrix.astype("float16")
        for name, change in changes.items()
        for side, matrix in change._asdict().items()
    }
    return save(tensors, {"format": FORMAT, "version": str(VERSION), "model": model.name})


def model_of(path: str) -> str:
    """Return the name of the model that an adapter was trained on, or raise InputError."""
    with _opened(path) as file:
        return str(file.metadata()["model"])


def read_changes(path: str) -> Changes:
    """Return an adapter's changes, in float32."""
    with _opened(path) as file:
        names = {key.rpartition(".")[0] for key in file.keys()}  # noqa: SIM118
        return {
            n: Change(*(file.get_tensor(f"{n}.{side}").astype("float32") for side in Change._fields)) for n in names
        }


def digest_of(path: str) -> str:
    """Return a hash of an adapter's content."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"the adapter {path} cannot be read ({error.strerror}); restore it, or reinstall") from error
    return _digest(path, status.st_size, status.st_mtime_ns)


@functools.lru_cache(maxsize=16)
def _digest(path: str, size: int, modified: int) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            about = file.metadata() or {}
            if about["format"] != FORMAT:
                raise KeyError("format")
            if float(about["version"]) > VERSION:
                raise InputError(
                    f"{path} has format version {about['version']}, and this release reads up to {VERSION}; "
                    "upgrade noulrank"
                )
            yield file
    except FileNotFoundError as error:
        raise InputError(f"there is no adapter {path}; check the path, or write one with ranker tune") from error
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path} is not an adapter, or is damaged; write one with ranker tune") from error
