"""Read Word documents of several shapes at a usual size and at ten times that, beside python-docx's plain text.

    python -m benchmarks.word [NAME...]

A shape passes if ten times the input costs at most 13 times the time. Times are CPU seconds, the median of three runs.
"""

import argparse
import io
import statistics
import sys
import time
from collections.abc import Callable

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from benchmarks.stress import MOST_GROWTH
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text
from splitters.options import SplitOptions

_USUAL_COUNT = 2000
_RUN = "<w:r><w:t>The ferry leaves from the north quay, and takes forty minutes. </w:t></w:r>"
_TEXT = f"<w:p>{_RUN * 3}</w:p>"
_CELL = "<w:tc><w:p><w:r><w:t>12</w:t></w:r></w:p></w:tc>"
_LARGE = '<w:p><w:r><w:rPr><w:b/><w:sz w:val="{}"/></w:rPr><w:t>Fares</w:t></w:r></w:p>'
_CLAUSE = f'<w:p><w:pPr><w:pStyle w:val="ListNumber"/></w:pPr>{_RUN}</w:p>'
_FRACTION = "<m:f><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den></m:f>"
_OPEN_LINK = '<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK "/a"</w:instrText></w:r>' + _RUN

#: Each takes a number of paragraphs, cells or runs.
SHAPES: dict[str, Callable[[int], str]] = {
    "prose": lambda n: _TEXT * n,
    "hand-made-headings": lambda n: "".join(_LARGE.format(30 + at % 9) + _TEXT for at in range(n // 2)),
    "clauses": lambda n: _CLAUSE * n,
    "long-table": lambda n: f"<w:tbl>{f'<w:tr>{_CELL * 4}</w:tr>' * (n // 4)}</w:tbl>",
    "wide-table": lambda n: f"<w:tbl>{f'<w:tr>{_CELL * (n // 4)}</w:tr>' * 4}</w:tbl>",
    "one-paragraph": lambda n: f"<w:p>{_RUN * n}</w:p>",
    "one-equation": lambda n: f"<w:p><m:oMath>{_FRACTION * n}</m:oMath></w:p>",
    "deleted-ends": lambda n: f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{_RUN}</w:p>" * n,
    "nested-fields": lambda n: "<w:p>" + _OPEN_LINK * n + '<w:r><w:fldChar w:fldCharType="end"/></w:r>' * n + "</w:p>",
}


def _saved(body: str) -> bytes:
    document = docx.Document()
    document.element.replace(document.element.body, parse_xml(f"<w:body {nsdecls('w', 'm')}>{body}</w:body>"))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _ours(data: bytes) -> str:
    return extracted_text(data, "a.docx", SplitOptions(), ReadOptions())


def _theirs(data: bytes) -> str:
    document = docx.Document(io.BytesIO(data))
    cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join([paragraph.text for paragraph in document.paragraphs] + cells)


def _seconds(read: Callable[[bytes], str], data: bytes, times: int = 1) -> float:
    started = time.process_time()
    for _ in range(times):
        read(data)
    return (time.process_time() - started) / times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(SHAPES)}")
    failed = 0
    print(f"{'shape':20}{'seconds':>9}{'growth':>8}{'of python-docx':>16}")
    for name in parser.parse_args().names or SHAPES:
        usual, large = (_saved(SHAPES[name](count)) for count in (_USUAL_COUNT, 10 * _USUAL_COUNT))
        # Each side of a round takes about as long, so that a busy machine slows them alike.
        rounds = [(_seconds(_ours, large), _seconds(_ours, usual, 10), _seconds(_theirs, usual, 3)) for _ in range(3)]
        figures = ((whole, whole / small, small / peer) for whole, small, peer in rounds)
        seconds, growth, ratio = map(statistics.median, zip(*figures, strict=True))
        failed += (is_slow := growth > MOST_GROWTH)
        print(f"{name:20}{seconds:9.2f}{growth:7.1f}x{ratio:15.1f}x{'  FAILED' * is_slow}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
