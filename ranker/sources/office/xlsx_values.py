"""Show a workbook's values as a sheet does: words in their fonts, and numbers and dates in their formats."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from ranker.sources.office.charts import LITERAL
from ranker.sources.office.converting import converted_parts, grid_cells
from ranker.sources.office.shapes import TRUE, marked
from ranker.sources.symbols import as_shown, raised
from ranker.sources.zipped import Package

_ESCAPED = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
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


class Font(NamedTuple):
    name: str = ""
    is_struck: bool = False
    is_raised: bool = False


class Stored(NamedTuple):
    """A value that is not text, as its cell stores it."""

    style: str
    kind: str
    value: str


class Struck(str):
    """Text with struck words, which are marked. `live` is the rest."""

    live = ""


#: A string's pieces, each with its font, or with None for that of its cell.
Runs = Sequence[tuple[str, Font | None]]


def font(element: Any) -> Font:
    """Return the font that a style or a run describes."""
    given = {one.tag.rpartition("}")[2]: one.get("val", "1") for one in element}
    name = given.get("name") or given.get("rFont", "")
    return Font(name, given.get("strike") in TRUE, given.get("vertAlign") == "superscript")


def runs(holder: Any) -> Runs:
    """Return the pieces of a shared or inline string, without its guide to pronunciation."""
    found = []
    for part in holder.iterchildren("{*}t", "{*}r"):
        text, own = (part.findtext("{*}t"), part.find("{*}rPr")) if len(part) else (part.text, None)
        if text:
            found.append((text, None if own is None else font(own)))
    return tuple(found)


def written(pieces: Runs, usual: Font) -> str:
    """Return the pieces as a cell in the `usual` font shows them. Nothing but white space is empty."""
    shown = []
    for stored, own in pieces:
        text = _ESCAPED.sub(lambda one: chr(int(one[1], 16)), stored) if "_x" in stored else stored
        look = own or usual
        shown.append((as_shown(raised(text) if own and own.is_raised else text, look.name), look.is_struck))
    live = "".join(text for text, is_struck in shown if not is_struck)
    if not any(is_struck and text.strip() for text, is_struck in shown):
        return live if live.strip() else ""
    whole = Struck(marked(shown))
    whole.live = live.strip()
    return whole


def formatted(values: Sequence[Stored], styles: Any, is_1904: bool, package: Package) -> Iterator[str]:
    """Yield each value in its number format.

    anydoc knows the formats, but takes 2 kB for each cell up to the farthest, so it gets small sheets of one column.
    """
    # A format that counts in eras, or is regional, gives way to one that it knows.
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        if (number := style.get("numFmtId", "0")) not in codes:
            style.set("numFmtId", _BUILT_IN.get(number, number))
        elif _DAY.fullmatch(code := LITERAL.sub(" ", codes[number][:200]).lower()):
            style.set("numFmtId", _DATE_AND_TIME if "h" in code else _DATE)
    parts = {
        "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relations(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><workbookPr date1904="{is_1904:d}"/>'
        '<sheets><sheet name="Values" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": etree.tostring(styles, encoding="unicode"),
    }
    # It leaves out blank cells at either end.
    end = Stored("0", "str", "end")
    for start in range(0, len(values), _BATCH_VALUES):
        rows = "".join(
            f"<row><c s={quoteattr(style)} t={quoteattr(kind)}><v>{escape(value)}</v></c></row>"
            for style, kind, value in (end, *values[start : start + _BATCH_VALUES], end)
        )
        parts["xl/sheet.xml"] = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>"
        [table] = (block.table for block in converted_parts(package, "xlsx", parts).blocks if block.table)
        yield from [cells[0].text for cells in grid_cells(table)][1:-1]


def _relations(**targets: str) -> str:
    links = (f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{path}"/>' for kind, path in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'
