"""Read a workbook: a block for each row, under its sheet's name, with values in the sheet's number formats."""

import dataclasses
from collections.abc import Iterator
from operator import itemgetter

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.cells import REPEATED_CHARS
from ranker.sources.office.shapes import TRUE, unread_parts
from ranker.sources.office.xlsx_book import KIND, Workbook
from ranker.sources.office.xlsx_drawings import drawn
from ranker.sources.office.xlsx_sheet import Sheet, Unsaved, Value, unsaved_reason
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import opened
from splitters.formats.grid import GridRow, grid_spans, headed_rows
from splitters.in_force import box
from splitters.span import collapsed


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer = Composer(name, read_options)
    with opened(data, name, KIND, read_options) as package:
        book, unread = Workbook(package), unread_parts(package)
        titles = {title for title, _ in book.sheets}
        for title, sheet in book.sheets:
            if unsaved := sheet.unsaved():
                unread.append(unsaved_reason(f"{name}, sheet {title},", unsaved))
            before, drawing = len(composer.spans), sheet.links.get("drawing", "")
            composer.spans += list(grid_spans(_written(composer, title, sheet, book)))
            over = list(drawn(package, drawing, titles, sheet.controls)) if drawing in package else []
            over += ((number, text, []) for number, text in sheet.comments())
            for number, text, tables in sorted(over, key=itemgetter(0)):
                if len(composer.spans) == before:
                    _add_title(composer, title)
                composer.move_to(Place("over row", number, f"sheet {title}, "))
                if span := composer.add(text):
                    span.bold = bool(tables)
                for rows in tables:
                    composer.spans += headed_rows(map(composer.row, rows), True)
    return dataclasses.replace(composer.finished(), unread=unread)


def _add_title(composer: Composer, title: str) -> None:
    composer.move_to(Place("sheet", title))
    composer.add(title, "heading", level=1)


def _written(composer: Composer, title: str, sheet: Sheet, book: Workbook) -> Iterator[GridRow]:
    def shown(value: Value) -> str:
        if isinstance(value, str):
            return "" if isinstance(value, Unsaved) else collapsed(value)
        if value.kind == "b" and value.style in book.box_styles:
            return box(value.value in TRUE)
        return collapsed(book.shown[value])

    wide = sheet.merged_across()
    for count, (number, cells, after_gap) in enumerate(sheet.rows(shown, REPEATED_CHARS)):
        if not count:
            _add_title(composer, title)
        composer.move_to(Place("row", number, f"sheet {title}, "))
        yield composer.row(cells, after_gap=after_gap)._replace(is_wide=number in wide and not any(cells[1:]))
