"""Read a workbook: a block for each row, under its sheet's name, with values in the sheet's number formats."""

import dataclasses
from collections.abc import Iterator

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.xlsx_book import KIND, Workbook
from ranker.sources.office.xlsx_sheet import Sheet, Unsaved, Value, unsaved_reason
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import opened
from splitters.formats.grid import GridRow, grid_spans
from splitters.span import collapsed

_REPEATED_CHARS = 200


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer, unread = Composer(name, read_options), []
    with opened(data, name, KIND, read_options) as package:
        book = Workbook(package)
        for title, sheet in book.sheets:
            if unsaved := sheet.unsaved():
                unread.append(unsaved_reason(f"{name}, sheet {title},", unsaved))
            composer.spans += grid_spans(_written(composer, title, sheet, book))
    return dataclasses.replace(composer.finished(), unread=unread)


def _written(composer: Composer, title: str, sheet: Sheet, book: Workbook) -> Iterator[GridRow]:
    def shown(value: Value) -> str:
        return "" if isinstance(value, Unsaved) else collapsed(value if isinstance(value, str) else book.shown[value])

    for count, (number, cells, after_gap) in enumerate(sheet.rows(shown, _REPEATED_CHARS)):
        if not count:
            composer.move_to(Place("sheet", title))
            composer.add(title, "heading", level=1)
        composer.move_to(Place("row", number, f"sheet {title}, "))
        yield composer.row(cells, after_gap=after_gap)
