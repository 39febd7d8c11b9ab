"""The file of an index's vectors. Each commit that changes them writes a new one, which readers map into memory."""

import math
import os
import uuid
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ranker.retrieval.index.folder import Folder
from ranker.retrieval.index.state import Vectors
from ranker.retrieval.vectors import Codes, Rows, VectorTable, lengths, sign_words

#: Rows in rising order, the keys of their texts, and their vectors.
Chunk = tuple[Rows, Rows, Codes]
_ALIGNMENT = 64


class Stored(NamedTuple):
    """Vectors, and for each the key of the text that it was made from."""

    table: VectorTable
    keys: Rows


def read_vectors(folder: Folder, vectors: Vectors) -> Stored:
    """Return the vectors without reading them. A file that is cut short is a ValueError."""
    data = np.memmap(folder.data / vectors.file, np.uint8, "r").view(np.ndarray) if vectors.count else np.empty(0, "u1")
    arrays = {}
    start = 0
    for name, (kind, shape) in _layout(vectors.count, vectors.width).items():
        end = start + np.dtype(kind).itemsize * math.prod(shape)
        arrays[name] = data[start:end].view(kind).reshape(shape)
        start = end + -end % _ALIGNMENT
    if start != len(data):
        raise ValueError(f"{vectors.file} is cut short")
    return Stored(keys=arrays.pop("keys"), table=VectorTable(**arrays))


def write_vectors(folder: Folder, chunks: Iterable[Chunk]) -> tuple[str, int, int]:
    """Write a new file, and return its name, and the count and width of its vectors."""
    name = f"vectors-{uuid.uuid4().hex[:16]}.bin"
    width = 0
    written = []
    sums = []
    # Plain writes: a full disk is then an error, where a write through a map would kill the process.
    with open(folder.data / name, "w+b") as file:
        for rows, keys, codes in chunks:
            if len(rows):
                sizes, width = lengths(codes), codes.shape[1]
                written.append((rows, keys, sizes))
                sums.append((1 / sizes) @ codes.astype(np.float32))
                file.write(codes.tobytes())
        if count := sum(len(rows) for rows, _, _ in written):
            # The signs are taken from the centre, which is known only now.
            file.seek(0)
            centre = sum(sums) / count
            signs = []
            for _, _, sizes in written:
                codes = np.frombuffer(file.read(len(sizes) * width), np.int8).reshape(-1, width)
                signs.append(sign_words(codes / sizes[:, None] - centre))
            _, *after_codes = _layout(count, width).values()
            arrays = *map(np.concatenate, zip(*written, strict=True)), centre, np.concatenate(signs).T
            for array, (kind, _) in zip(arrays, after_codes, strict=True):
                file.write(bytes(-file.tell() % _ALIGNMENT) + np.asarray(array, kind).tobytes())
            file.write(bytes(-file.tell() % _ALIGNMENT))
        file.flush()
        os.fsync(file.fileno())
    return name, count, width


def sweep_vectors(folder: Folder, kept: Vectors | None) -> None:
    """Delete the files of other commits. Only the writer may call this."""
    for file in folder.data.glob("vectors-*.bin"):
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
