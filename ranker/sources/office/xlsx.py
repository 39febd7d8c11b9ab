"""Read a workbook: a block for each row, under its sheet's name, with values in the sheet's number formats."""

import logging
from collections.abc import Iterable, Iterator

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.converting import link_id, related
from ranker.sources.office.xlsx_numbers import Stored, formatted
from ranker.sources.office.xlsx_sheet import TRUE, Sheet, string
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import opened
from splitters.formats.grid import GridRow, grid_spans
from splitters.formats.outline import LABEL_CHARS
from splitters.span import collapsed

_log = logging.getLogger("ranker")


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer = Composer(name, read_options)
    with opened(data, name, "an XLSX workbook", read_options) as package:
        path = related(package, "")["officeDocument"]
        book, links = package.xml(path), related(package, path)
        shared, styles = (links.get(part, "") for part in ("sharedStrings", "styles"))
        strings = list(map(string, package.elements(shared, "si"))) if shared in package else []
        sheets = [
            (collapsed(listed.get("name", ""))[:LABEL_CHARS], Sheet(package, links[link_id(listed)], strings))
            for listed in book.iter("{*}sheet")
            if listed.get("state", "visible") == "visible" and link_id(listed)
        ]
        cells = (one for _, sheet in sheets for row in sheet.values.values() for one in row.values())
        stored = list({one for one in cells if isinstance(one, Stored)})
        is_1904 = any(one.get("date1904") in TRUE for one in book.iterfind("{*}workbookPr"))
        texts = formatted(stored, package.read(styles) if styles in package else b"", is_1904, package)
        shown = dict(zip(stored, texts, strict=True))
        for title, sheet in sheets:
            composer.spans += grid_spans(_written(composer, title, sheet.rows(shown)))
    if unworked := sum(sheet.unworked for _, sheet in sheets):
        _log.warning(f"{name} has {unworked} formulas with no saved value; open and save it to fill them in")
    return composer.finished()


def _written(composer: Composer, title: str, rows: Iterable[tuple[int, list[str], bool]]) -> Iterator[GridRow]:
    for count, (number, cells, after_gap) in enumerate(rows):
        if not count:
            composer.move_to(Place("sheet", title))
            composer.add(title, "heading", level=1)
        composer.move_to(Place("row", number, f"sheet {title}, "))
        yield composer.row(cells, after_gap=after_gap)
