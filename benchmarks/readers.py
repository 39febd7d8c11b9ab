"""Read a file of each format at a usual size and at ten times that, and inputs that could stall its reader.

    python -m benchmarks.readers [NAME...]

An input passes if ten times its size costs at most 15 times the time. Times are CPU seconds, the least of three runs.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable

from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters.options import SplitOptions
from tests.extras.zipped.files import deck, epub, odt, saved, workbook

MOST_GROWTH = 15
_PROSE = "Boats are hired by the hour, and must be back at the jetty before dusk."
_LETTER = f"From a@example.org Mon May  4 10:00:00 2026\nFrom: a@example.org\nSubject: Boats\n\n{_PROSE}\n\n"
_CELLS = [{"cell_type": "markdown", "source": f"# Boats\n{_PROSE}"}, {"cell_type": "code", "source": "hire(4)"}]
_ODT = f"<text:h>Boats</text:h><text:p>{_PROSE}</text:p>"
_ODT_LIST = (
    '<text:list text:continue-numbering="true"><text:list-item><text:p>Oars</text:p></text:list-item></text:list>'
)


def _rows(count: int) -> list[list[object]]:
    return [["Boat", "Fee", "Rules"], *([f"Punt {number}", number, _PROSE] for number in range(count))]


#: Each takes 1 for the usual size and 10 for ten times that. Its name's suffix is its format.
INPUTS: dict[str, Callable[[int], str | bytes]] = {
    "rows.csv": lambda n: "".join(f'{boat},{fee},"{rules}"\n' for boat, fee, rules in _rows(1000 * n)),
    "rows.tsv": lambda n: "".join(f"{boat}\t{fee}\t{rules}\n" for boat, fee, rules in _rows(1000 * n)),
    "open-quotes.csv": lambda n: 'a,"b\n' + 'c,""d\n' * 1000 * n,
    "wide.csv": lambda n: ("name," * 2000 * n + "\n" + "cell," * 2000 * n + "\n") * 2,
    "wide-header.csv": lambda n: "name," * 1000 * n + "\n" + "cell\n" * 1000 * n,
    "sections.rst": lambda n: f"Boats\n=====\n\n{_PROSE}\n\n- *Oars*::\n\n    hire(4)\n\n" * 200 * n,
    "open-marks.rst": lambda n: "``a `b *c **d :e:` " * 500 * n,
    "open-tables.rst": lambda n: "== ==\n\n" * 500 * n + "+--+\n| a\n" * 500 * n,
    "directives.rst": lambda n: ".. note:: a\n .. note:: b\n" * 500 * n,
    "sections.adoc": lambda n: f"== Boats\n\n{_PROSE}\n\n* *Oars*\n\n----\nhire(4)\n----\n\n" * 200 * n,
    "open-marks.adoc": lambda n: "*a _b link:c[ <<d {e #f " * 500 * n,
    "terms.adoc": lambda n: "a::\n" * 1000 * n + "====\n****\n" * 500 * n,
    "table.adoc": lambda n: "|===\n|a |b\n\n" + "|c .2+|d\n" * 1000 * n,
    "cells.ipynb": lambda n: json.dumps({"cells": _CELLS * 200 * n}),
    "messages.mbox": lambda n: _LETTER * 100 * n,
    "parts.eml": lambda n: "Content-Type: multipart/mixed; boundary=b\n\n" + "--b\n\na\n> b\n" * 200 * n + "--b--\n",
    "parameters.eml": lambda n: "Content-Type: text/plain" + '; a=";' * 2000 * n + "\n\nBody",
    "rows.xlsx": lambda n: saved(workbook(*_rows(1000 * n))),
    "slides.pptx": lambda n: saved(deck(*[("Boats", _PROSE)] * 30 * n)),
    "sections.odt": lambda n: odt((_ODT + _ODT_LIST) * 200 * n),
    "chapters.epub": lambda n: epub({f"Part {number}": f"<p>{_PROSE}</p>" * 50 for number in range(20 * n)}),
}


def _seconds(content: str | bytes, name: str, times: int) -> float:
    data, started = content.encode() if isinstance(content, str) else content, time.process_time()
    for _ in range(times):
        read_bytes(data, name, SplitOptions(), ReadOptions())
    return (time.process_time() - started) / times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(INPUTS)}")
    failed = 0
    print(f"{'input':20}{'size':>11}{'seconds':>9}{'growth':>8}")
    for name in parser.parse_args().names or INPUTS:
        usual, large = INPUTS[name](1), INPUTS[name](10)
        rounds = [(_seconds(usual, name, 3), _seconds(large, name, 1)) for _ in range(3)]
        small_seconds, seconds = map(min, zip(*rounds, strict=True))
        growth = seconds / small_seconds
        failed += growth > MOST_GROWTH
        print(f"{name:20}{len(large):11,}{seconds:9.3f}{growth:7.1f}x{'  FAILED' * (growth > MOST_GROWTH)}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
