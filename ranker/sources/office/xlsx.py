"""Read a workbook: a block for each row, under its sheet's name, with values in the sheet's number formats."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from anydoc import Table

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.converting import converted, grid_cells, link_id, raised, related, written
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import Package, opened
from splitters.formats.grid import GridRow, grid_spans
from splitters.span import collapsed

_log = logging.getLogger("ranker")

_TRUE = ("1", "true")
_PIN = "\ue000"
_MOST_COLUMNS = 16_384


@dataclass(slots=True)
class _Sheet:
    name: str
    hidden_rows: set[int] = field(default_factory=set)


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer = Composer(name, read_options)
    with opened(data, name, "an XLSX workbook", read_options) as package:
        sheets, changed = _prepared(package)
        tables = [table for block in converted(package, "xlsx", changed).blocks if (table := block.table)]
        # anydoc passes over a sheet that it cannot read, which makes the lengths differ.
        for sheet, table in zip(sheets, tables, strict=True):
            composer.spans += grid_spans(_rows(composer, sheet, table))
    return composer.finished()


def _rows(composer: Composer, sheet: _Sheet, table: Table) -> Iterator[GridRow]:
    is_first, after_gap, within = True, False, f"sheet {sheet.name}, "
    for number, cells in enumerate(grid_cells(table), 1):
        cells = ["" if cell == _PIN else cell for cell in cells] if number == 1 else cells
        if number in sheet.hidden_rows:
            continue
        while cells and not cells[-1]:
            cells = cells[:-1]
        if cells:
            if is_first:
                composer.move_to(Place("sheet", sheet.name))
                composer.add(sheet.name, "heading", level=1)
            composer.move_to(Place("row", number, within))
            yield composer.row(cells, after_gap=after_gap)
        is_first, after_gap = is_first and not cells, not cells


def _prepared(package: Package) -> tuple[list[_Sheet], dict[str, bytes]]:
    """Return the sheets that are shown, and the parts that had to change for anydoc to keep their rows' numbers."""
    path = related(package, "")["officeDocument"]
    book, links = package.xml(path), related(package, path)
    sheets, changed, lengths, unworked = [], {}, [], 0
    if links.get("sharedStrings", "") in package:
        strings = package.xml(links["sharedStrings"])
        _raise_superscripts(strings)
        lengths = [sum(map(len, string.itertext())) for string in strings]
        changed[links["sharedStrings"]] = written(strings)
    for listed in list(book.iter("{*}sheet")):
        member = links.get(link_id(listed), "")
        root = package.xml(member) if member and listed.get("state", "visible") == "visible" else None
        rows = None if root is None else root.find("{*}sheetData")
        if root is None or rows is None or not len(rows) or not root.tag.endswith("}worksheet"):
            listed.getparent().remove(listed)
            continue
        # One long string can fill every cell.
        for index in rows.xpath("*/*[@t='s']/*/text()", smart_strings=False):
            package.spend(max(0, lengths[int(index)] - 50) if int(index) < len(lengths) else 0)
        unworked += sum(
            not formula.getparent().findtext("{*}v") and formula.getparent().get("t") != "str"
            for formula in rows.iter("{*}f")
        )
        _raise_superscripts(rows)
        sheets.append(_Sheet(collapsed(listed.get("name", "")), _unhide(root, rows)))
        _pin(root, rows)
        changed[member] = written(root)
    if unworked:
        _log.warning(f"{package.name} has {unworked} formulas with no saved value; open and save it to fill them in")
    return sheets, changed | {path: written(book)}


def _unhide(root: Any, rows: Any) -> set[int]:
    """Show every row, and return those that a person hid. A filter or a closed group hides rows only for a while."""
    hidden, number, is_filtered = set(), 0, root.find("{*}autoFilter/{*}filterColumn") is not None
    is_filtered = is_filtered or root.find("{*}tableParts/{*}tablePart") is not None
    for row in rows:
        number = int(row.get("r") or number + 1)
        row.set("r", str(number))
        if row.attrib.pop("hidden", "") in _TRUE and not is_filtered and row.get("outlineLevel", "0") == "0":
            hidden.add(number)
    return hidden


def _pin(root: Any, rows: Any) -> None:
    """Put a value in the first cell that shows, since anydoc starts at the first value. A real one replaces it."""
    column = 1
    spans = [
        (int(one.get("min", 0)), int(one.get("max", 0)))
        for one in root.iterfind("{*}cols/{*}col")
        if one.get("hidden") in _TRUE
    ]
    for first, last in sorted(spans):
        column = max(column, last + 1) if first <= column else column
    letters, column = "", min(column, _MOST_COLUMNS)
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    space = rows.tag.removesuffix("sheetData")
    rows.insert(0, row := rows.makeelement(f"{space}row", r="1"))
    row.append(cell := rows.makeelement(f"{space}c", r=f"{letters}1", t="str"))
    cell.append(value := rows.makeelement(f"{space}v"))
    value.text = _PIN


def _raise_superscripts(root: Any) -> None:
    for position in root.iter("{*}vertAlign"):
        if position.get("val") == "superscript":
            for text in position.getparent().itersiblings("{*}t"):
                text.text = raised(text.text or "")
