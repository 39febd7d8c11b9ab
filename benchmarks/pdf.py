"""Time the reading of PDFs beside pypdfium2's plain text, and count how much of that text the blocks keep.

    python -m benchmarks.pdf FOLDER

FOLDER holds .pdf and .pdf.gz files, at any depth. Times are CPU seconds, the best of alternating runs.
"""

import argparse
import gzip
import io
import logging
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pypdfium2

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters.options import SplitOptions

_WORD = re.compile(r"[^\W\d_]{2,}")


def plain_text(data: bytes) -> str:
    with pypdfium2.PdfDocument(data) as document:
        return "\n".join(page.get_textpage().get_text_range() for page in document)


def block_text(data: bytes) -> str:
    return "\n".join(block.text for block in read_bytes(data, "a.pdf", SplitOptions(), ReadOptions()).blocks)


def seconds(read: Callable[[bytes], str], data: bytes) -> float:
    started = time.process_time()
    read(data)
    return time.process_time() - started


def contents(text: str) -> tuple[Counter[str], Counter[str]]:
    """Count the visible characters and the words, with ligatures and accented letters taken apart."""
    text = unicodedata.normalize("NFKD", text).replace("\ufffe", "")
    return Counter(filter(str.isprintable, "".join(text.split()))), Counter(_WORD.findall(text))


def repeated(data: bytes, times: int) -> bytes:
    with pypdfium2.PdfDocument(data) as source, pypdfium2.PdfDocument.new() as copy:
        for _ in range(times):
            copy.import_pages(source)
        copy.save(file := io.BytesIO())
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    files: dict[bytes, int] = {}
    totals: Counter[str] = Counter()
    least = (1.0, "")
    for path in sorted([*arguments.folder.rglob("*.pdf"), *arguments.folder.rglob("*.pdf.gz")]):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if data in files:
            continue
        try:
            ours, theirs = contents(block_text(data)), contents(plain_text(data))
        except InputError as error:
            print(f"{path.name}: {error}")
            continue
        with pypdfium2.PdfDocument(data) as document:
            files[data] = len(document)
        for unit, kept, given in zip(("characters", "words"), ours, theirs, strict=True):
            totals.update({unit: given.total(), f"{unit} kept": (kept & given).total()})
        least = min(least, ((ours[0] & theirs[0]).total() / max(1, theirs[0].total()), path.name))
    if not files:
        parser.error(f"{arguments.folder} has no PDF that can be read")
    pages = sum(files.values())
    print(f"{len(files)} files, {pages:,} pages, {totals['characters']:,} characters")
    for unit in ("characters", "words"):
        print(f"  {unit} kept: {totals[f'{unit} kept'] / totals[unit]:.4f}")
    print(f"  characters kept in the worst file: {least[0]:.4f} ({least[1]})")
    peer = ours_seconds = 0.0
    for data in files:
        runs = [(seconds(plain_text, data), seconds(block_text, data)) for _ in range(arguments.runs)]
        peer, ours_seconds = peer + min(run[0] for run in runs), ours_seconds + min(run[1] for run in runs)
    print(f"  pypdfium2's plain text: {pages / peer:.0f} pages/s")
    print(f"  blocks: {pages / ours_seconds:.0f} pages/s, {peer / ours_seconds:.3f}x")
    usual = sorted(files, key=files.__getitem__)[len(files) // 2]
    once, tenfold = (min(seconds(block_text, repeated(usual, times)) for _ in range(3)) for times in (1, 10))
    print(f"  the median file, of {files[usual]} pages, ten times over: {tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main()
