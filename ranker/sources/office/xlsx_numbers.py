"""Have anydoc write a workbook's numbers and dates in their formats.

It drops the rows' numbers, builds every cell up to the farthest and takes over 2 kB for each. So it is given only the
distinct values, in small workbooks of one column.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from ranker.sources.office.charts import LITERAL
from ranker.sources.office.converting import converted_parts, grid_cells, written
from ranker.sources.zipped import Package

_BATCH_VALUES = 50_000
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"', f"{_SCHEMAS}/officeDocument/2006/relationships"
_DAY = re.compile(r"[^#0?]*(?:[yd]|\bg*e+\b|aaa)[^#0?]*")
_DATE, _TIME, _DATE_AND_TIME = "14", "21", "22"
# The built-in formats of Chinese, Japanese, Korean and Thai (ECMA-376, 18.8.30), each with one that anydoc knows.
_BUILT_IN = {str(number): _DATE for number in (*range(27, 32), 36, *range(50, 59), *range(71, 75), 81)}
_BUILT_IN |= {"32": _TIME, "33": _TIME, "75": _TIME, "76": _TIME, "77": _DATE_AND_TIME, "78": "45", "79": "46"}
_BUILT_IN |= {"59": "1", "60": "2", "61": "3", "62": "4", "67": "9", "68": "10", "69": "12", "70": "13", "80": "47"}
# These are a date in one of those languages and a time in another. anydoc writes what the value has of both.
_BUILT_IN |= dict.fromkeys(("34", "35", "52", "53", "55", "56"), _DATE_AND_TIME)


class Stored(NamedTuple):
    """A value that is not text, as its cell stores it."""

    style: str
    kind: str
    value: str


# anydoc leaves out blank cells at either end.
_END = Stored("0", "str", "end")


def formatted(values: Sequence[Stored], styles: Any, is_1904: bool, package: Package) -> Iterator[str]:
    """Yield each value as the sheet shows it."""
    parts = {
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_LINKS}"><workbookPr date1904="{is_1904:d}"/>'
            '<sheets><sheet name="Values" sheetId="1" r:id="worksheet"/></sheets></workbook>'
        ).encode(),
        "xl/styles.xml": f"<styleSheet {_MAIN}/>".encode() if styles is None else _with_known_dates(styles),
    }
    for start in range(0, len(values), _BATCH_VALUES):
        batch = values[start : start + _BATCH_VALUES]
        rows = "".join(
            f"<row><c s={quoteattr(style)} t={quoteattr(kind)}><v>{escape(value)}</v></c></row>"
            for style, kind, value in (_END, *batch, _END)
        )
        parts["xl/sheet.xml"] = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>".encode()
        [table] = (block.table for block in converted_parts(package, "xlsx", parts).blocks if block.table)
        yield from [cells[0].text for cells in grid_cells(table)][1:-1]


def _with_known_dates(styles: Any) -> bytes:
    """Return the styles with a format that anydoc knows in the place of each that counts in eras or is regional."""
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        if (number := style.get("numFmtId", "0")) not in codes:
            style.set("numFmtId", _BUILT_IN.get(number, number))
        elif _DAY.fullmatch(code := LITERAL.sub(" ", codes[number][:200]).lower()):
            style.set("numFmtId", _DATE_AND_TIME if "h" in code else _DATE)
    return written(styles)


def _relations(**targets: str) -> bytes:
    links = (f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'.encode()
