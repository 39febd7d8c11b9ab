"""The file of an index's vectors. Each commit that changes them writes a new one, which readers map into memory."""

import os
import uuid
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.state import Vectors
from ranker.retrieval.vectors import Codes, Rows, VectorTable, lengths, sign_words

_PATTERN = "vectors-*.bin"
_CHUNK = 16_384


class Stored(NamedTuple):
    """Vectors, and for each the key of the text that it was made from."""

    table: VectorTable
    keys: NDArray[np.int64]


def read_vectors(folder: Folder, vectors: Vectors) -> Stored:
    """Return the vectors without reading them. A file of the wrong size is a ValueError."""
    layout = _layout(vectors.count, vectors.width)
    data = np.memmap(folder.data / vectors.file, np.uint8, "r").view(np.ndarray) if vectors.count else np.empty(0, "u1")
    sizes = [np.dtype(kind).itemsize * int(np.prod(shape)) for kind, shape in layout.values()]
    if len(data) != sum(map(_padded, sizes)):
        raise ValueError(f"{vectors.file} is cut short")
    starts = np.cumsum([0, *map(_padded, sizes)])
    arrays = {
        name: data[start : start + size].view(kind).reshape(shape)
        for (name, (kind, shape)), start, size in zip(layout.items(), starts, sizes, strict=False)
    }
    keys = arrays.pop("keys")
    return Stored(VectorTable(**arrays), keys)


def write_vectors(folder: Folder, chunks: Iterable[tuple[Rows, Rows, Codes]]) -> tuple[str, int, int]:
    """Write rows, their keys and their vectors, in rising order of row. Return the file's name, count and width."""
    name, width = _PATTERN.replace("*", uuid.uuid4().hex[:16]), 0
    columns: dict[str, list[Any]] = {"rows": [], "keys": [], "lengths": []}
    total: Any = 0.0
    # Plain writes: a full disk is then an error, where a write through a map would kill the process.
    with open(folder.data / name, "wb") as file:
        for rows, keys, codes in chunks:
            if len(rows):
                sizes, width = lengths(codes), codes.shape[1]
                total = total + (1 / sizes) @ codes.astype(np.float32)
                file.write(codes.tobytes())
                for column, values in zip(columns.values(), (rows, keys, sizes), strict=True):
                    column.append(values)
        count = sum(map(len, columns["rows"]))
        if count:
            file.flush()
            arrays = {key: np.concatenate(values) for key, values in columns.items()}
            arrays["centre"] = (total / count).astype(np.float32)
            arrays["signs"] = _signs(folder.data / name, arrays["lengths"], arrays["centre"])
            for key, (kind, _) in _layout(count, width).items():
                if key != "codes":
                    file.write(arrays[key].astype(kind).tobytes())
                file.write(bytes(_padded(file.tell()) - file.tell()))
        file.flush()
        os.fsync(file.fileno())
    return name, count, width


def sweep_vectors(folder: Folder, kept: Vectors | None) -> None:
    """Delete the files of other commits. Only the writer may call this."""
    for file in folder.data.glob(_PATTERN):
        if kept is None or file.name != kept.file:
            file.unlink()


def _layout(count: int, width: int) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {
        "codes": ("i1", (count, width)),
        "rows": ("<i8", (count,)),
        "keys": ("<i8", (count,)),
        "lengths": ("<f4", (count,)),
        "centre": ("<f4", (width,)),
        "signs": ("<u8", (-(-width // 64), count)),
    }


def _padded(size: int) -> int:
    return -(-size // 64) * 64


def _signs(path: os.PathLike[str], sizes: NDArray[np.float32], centre: NDArray[np.float32]) -> NDArray[np.uint64]:
    words = []
    with open(path, "rb") as file:
        for start in range(0, len(sizes), _CHUNK):
            part = sizes[start : start + _CHUNK, None]
            codes = np.frombuffer(file.read(len(part) * len(centre)), np.int8).reshape(len(part), -1)
            words.append(sign_words(codes / part - centre))
    return np.concatenate(words).T
