"""Score a PDF's paragraphs and headings against the HTML edition of the same document.

    python -m benchmarks.pdf_structure PDF HTML [PDF HTML ...]

HTML is a file or a folder of pages. A paragraph counts if the PDF has its opening and its ending once each. It is whole
if one block runs from the one to the other, and well placed if the block that opens it has the same nearest heading.
"""

import argparse
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_file
from splitters.block import Block
from splitters.options import SplitOptions

_END_LETTERS = 30
# The editions may differ by a list's marker, or by the word "Chapter".
_MARKER_LETTERS, _LABEL_LETTERS = 4, 8


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text).casefold()))


def blocks_of(path: Path) -> tuple[Block, ...]:
    return read_file(path, SplitOptions(max_block_chars=100_000), ReadOptions()).blocks


def same_heading(ours: Block, theirs: Block) -> bool:
    short, long = sorted((letters("".join(one.headings[-1:])) for one in (ours, theirs)), key=len)
    return bool(short) and long.endswith(short) and len(long) - len(short) <= _LABEL_LETTERS


def compared(pdf: Path, html: Path) -> Iterator[tuple[Block, Block, bool, bool]]:
    """Yield each paragraph that counts, the block that opens it, and whether it is whole and well placed."""
    found = blocks_of(pdf)
    keys = [letters(block.text) for block in found]
    text = "".join(keys)
    owners = [number for number, key in enumerate(keys) for _ in key]
    for page in sorted(html.glob("*.html")) if html.is_dir() else [html]:
        for wanted in blocks_of(page):
            key = letters(wanted.plain)
            opening, ending = key[:_END_LETTERS], key[-_END_LETTERS:]
            if wanted.kind not in ("paragraph", "item") or wanted.pointer or len(key) < 2 * _END_LETTERS:
                continue
            if text.count(opening) == text.count(ending) == 1:
                at = owners[text.index(opening)]
                whole = re.fullmatch(f".{{,{_MARKER_LETTERS}}}{opening}.*{ending}", keys[at]) is not None
                yield wanted, found[at], whole, same_heading(found[at], wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", type=Path, nargs="+")
    paths = parser.parse_args().paths
    if len(paths) % 2:
        parser.error("give each PDF with its HTML")
    tallies: dict[str, Counter[str]] = {}
    for pdf, html in zip(paths[::2], paths[1::2], strict=True):
        tally = tallies[pdf.name] = Counter()
        for _, _, whole, placed in compared(pdf, html):
            tally.update(paragraphs=1, whole=whole, placed=placed)
    for name, tally in (*tallies.items(), ("all", sum(tallies.values(), Counter()))):
        whole, placed = (tally[share] / max(1, tally["paragraphs"]) for share in ("whole", "placed"))
        print(f"{name}: {tally['paragraphs']} paragraphs, {whole:.3f} whole, {placed:.3f} under the right heading")


if __name__ == "__main__":
    main()
