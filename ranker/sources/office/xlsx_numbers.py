"""Have anydoc write a workbook's numbers and dates in their formats.

It drops the rows' numbers, builds every cell up to the farthest and takes over 2 kB for each. So it is given only the
distinct values, in small workbooks of one column.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from ranker.sources.office.converting import converted_parts, grid_cells
from ranker.sources.zipped import Package

_BATCH_VALUES = 50_000
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"', f"{_SCHEMAS}/officeDocument/2006/relationships"


class Stored(NamedTuple):
    """A value that is not text, as its cell stores it."""

    style: str
    kind: str
    value: str


# anydoc leaves out blank cells at either end.
_END = Stored("0", "str", "end")


def formatted(values: Sequence[Stored], styles: bytes, is_1904: bool, package: Package) -> Iterator[str]:
    """Yield each value as the sheet shows it."""
    parts = {
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": (
            f'<workbook {_MAIN} xmlns:r="{_LINKS}"><workbookPr date1904="{is_1904:d}"/>'
            '<sheets><sheet name="Values" sheetId="1" r:id="worksheet"/></sheets></workbook>'
        ).encode(),
        "xl/styles.xml": styles or f"<styleSheet {_MAIN}/>".encode(),
    }
    for start in range(0, len(values), _BATCH_VALUES):
        batch = values[start : start + _BATCH_VALUES]
        rows = "".join(
            f"<row><c s={quoteattr(style)} t={quoteattr(kind)}><v>{escape(value)}</v></c></row>"
            for style, kind, value in (_END, *batch, _END)
        )
        parts["xl/sheet.xml"] = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>".encode()
        [table] = (block.table for block in converted_parts(package, "xlsx", parts).blocks if block.table)
        yield from [cells[0] for cells in grid_cells(table)][1:-1]


def _relations(**targets: str) -> bytes:
    links = (f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'.encode()
