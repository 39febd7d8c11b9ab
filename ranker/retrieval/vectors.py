"""Vectors of blocks, a byte a number, and the search for those nearest to a question's."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

#: A text's vectors, a row for each piece of it. Only their directions mean anything.
Codes = NDArray[np.int8]
Rows = NDArray[np.int64]

#: Up to this many vectors are all compared with the question. Beyond, their signs choose which are.
EXACT_VECTORS = 50_000
# With a million vectors, 40 compared for each one wanted finds over 0.95 of the nearest 150.
_COMPARED_EACH = 40
# Small enough for a chunk to stay in the processor's cache.
_CHUNK = 512


def encoded(vectors: NDArray[np.float32]) -> Codes:
    """Return vectors as bytes. A cosine moves by less than 0.002."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(np.rint(vectors * (127 / np.maximum(largest, 1e-30))), np.int8)


def text_key(text: str) -> int:
    """Return the number by which a text's vectors are stored."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


def lengths(codes: Codes) -> NDArray[np.float32]:
    """Return each vector's length, or 1 for one that has none."""
    return np.asarray(np.sqrt(np.maximum(np.einsum("ij,ij->i", codes, codes, dtype=np.int32), 1)), np.float32)


def sign_words(vectors: NDArray[np.floating[Any]]) -> NDArray[np.uint64]:
    """Return each vector's signs as bits, 64 to a word."""
    bits = np.packbits(vectors > 0, axis=-1)
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)


def highest(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Return where the `count` highest values stand (0 means all), and any that tie with the last."""
    return np.flatnonzero(values >= (np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf))


class VectorTable(NamedTuple):
    """Vectors in the order of the rows that own them. A long block owns several, and counts by its nearest."""

    rows: Rows
    codes: Codes
    lengths: NDArray[np.float32]
    #: For a large table: the mean direction, and the signs of each vector less it, a line for each word of bits.
    centre: NDArray[np.float32] | None = None
    signs: NDArray[np.uint64] | None = None

    @classmethod
    def of(cls, rows: Sequence[int], codes: Sequence[Codes]) -> "VectorTable":
        """Return the table of one or more rows, given in rising order."""
        stacked = np.concatenate(codes)
        return cls(np.repeat(np.array(rows, np.int64), [len(one) for one in codes]), stacked, lengths(stacked))

    def similarities(self, question: Codes, rows: Sequence[int]) -> list[float]:
        """Return the cosine of the question with each of the rows."""
        starts, ends = (np.searchsorted(self.rows, rows, side) for side in ("left", "right"))
        offsets = np.cumsum(ends - starts) - (ends - starts)
        places = np.repeat(starts - offsets, ends - starts) + np.arange((ends - starts).sum())
        return np.maximum.reduceat(self._cosines(question, places), offsets).tolist()  # type: ignore[no-any-return]

    def nearest(self, question: Codes, count: int, allowed: NDArray[np.bool_] | None = None) -> list[int]:
        """Return the `count` nearest rows (0 means all), nearest first, and any that tie with the last."""
        size = len(self.rows) if allowed is None else int(allowed.sum())
        if count and self.signs is not None and size > max(EXACT_VECTORS, _COMPARED_EACH * count):
            places = self._likely(question, _COMPARED_EACH * max(count, 150), allowed)
        else:
            places = np.arange(len(self.rows)) if allowed is None else np.flatnonzero(allowed)
        owners = self.rows[places]
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        cosines = np.maximum.reduceat(self._cosines(question, places), firsts)
        kept = highest(cosines, count)
        return owners[firsts[kept[np.argsort(-cosines[kept], kind="stable")]]].tolist()  # type: ignore[no-any-return]

    def _cosines(self, question: Codes, places: NDArray[np.intp]) -> NDArray[np.float64]:
        # Sums of products of bytes are exact in float32, so no result depends on the order or the processor.
        asked, products = question.astype(np.float32), np.empty(len(places))
        for start in range(0, len(places), _CHUNK):
            products[start : start + _CHUNK] = self.codes[places[start : start + _CHUNK]].astype(np.float32) @ asked
        return products / self.lengths[places] / float(lengths(question[None])[0])

    def _likely(self, question: Codes, count: int, allowed: NDArray[np.bool_] | None) -> NDArray[np.intp]:
        """Return the places of about `count` vectors, those whose signs differ least from the question's."""
        assert self.signs is not None and self.centre is not None
        [asked] = sign_words(question[None] / lengths(question[None]) - self.centre)
        differing = np.zeros(len(self.rows), np.uint16)
        for start in range(0, len(differing), 64 * _CHUNK):
            part = slice(start, start + 64 * _CHUNK)
            for line, word in zip(self.signs, asked, strict=True):
                differing[part] += np.bitwise_count(line[part] ^ word)
        if allowed is not None:
            differing[~allowed] = 2**16 - 1
        return np.flatnonzero(differing <= np.partition(differing, count)[count])


#: The vectors that are searched, and the question's.
Meaning = tuple[VectorTable, Codes]
