"""Read a workbook as a document: a block for each row, under its sheet's name, and then what lies over the cells."""

import re
from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import Any

from ranker.sources.composing import Composer, Place
from ranker.sources.office.cells import REPEATED_CHARS
from ranker.sources.office.charts import Rows, chart_tables, chart_title
from ranker.sources.office.shapes import DIAGRAM_TEXTS, TRUE, drop_hidden, lines, unread_parts
from ranker.sources.office.xlsx_book import KIND, Sheet, Unsaved, Value, Workbook
from ranker.sources.zipped import attribute, opened
from splitters.formats.grid import GridRow, grid_spans
from splitters.in_force import box
from splitters.span import collapsed

_SHEET = re.compile(r"\(?(?:'((?:[^']|'')++)'|([^'!]++))!")


def read(data: bytes, composer: Composer) -> None:
    with opened(data, composer.name, KIND, composer.options) as package:
        book = Workbook(package)
        composer.unread += [*unread_parts(package), *filter(None, map(Sheet.unsaved, book.sheets))]
        titles = {sheet.title for sheet in book.sheets}
        for sheet in book.sheets:
            before = len(composer.spans)
            composer.spans += list(grid_spans(_rows(composer, sheet, book)))
            for number, text, tables in sorted(_laid_over(sheet, titles), key=itemgetter(0)):
                if len(composer.spans) == before:
                    _add_title(composer, sheet)
                composer.move_to(Place("over row", number, f"sheet {sheet.title}, "))
                if span := composer.add(text):
                    span.bold = bool(tables)
                composer.add_tables(tables)


def _add_title(composer: Composer, sheet: Sheet) -> None:
    composer.move_to(Place("sheet", sheet.title))
    composer.add(sheet.title, "heading", level=1)


def _rows(composer: Composer, sheet: Sheet, book: Workbook) -> Iterator[GridRow]:
    def shown(value: Value) -> str:
        if isinstance(value, str):
            return "" if isinstance(value, Unsaved) else collapsed(value)
        is_box = value.kind == "b" and value.style in book.box_styles
        return box(value.value in TRUE) if is_box else collapsed(book.shown[value])

    wide = {int(top) for (left, top), (right, _) in sheet.merges if left != right}
    for count, (number, cells, after_gap) in enumerate(sheet.rows(shown, REPEATED_CHARS)):
        if not count:
            _add_title(composer, sheet)
        composer.move_to(Place("row", number, f"sheet {sheet.title}, "))
        yield composer.row(cells, after_gap=after_gap)._replace(is_wide=number in wide and not any(cells[1:]))


def _laid_over(sheet: Sheet, titles: Collection[str]) -> Iterator[tuple[int, str, list[Rows]]]:
    """Yield the paragraphs of shapes, charts and comments, each after the row in which it starts.

    A chart's title has its tables, unless they stand in the sheets with these `titles`, whose rows are read anyway.
    """
    drawing = sheet.member.related("drawing")
    root = drawing.xml()
    drop_hidden(root)
    for fallback in list(root.iter("{*}Fallback")):
        fallback.clear()
    for anchor in root:
        row = int(anchor.findtext(".//{*}from/{*}row") or 0) + 1
        bodies = []
        for shape in anchor.iter("{*}sp"):
            if all(one.get("id") not in sheet.controls for one in shape.iter("{*}cNvPr")):
                bodies += shape.findall("{*}txBody")
        for diagram in anchor.iter("{*}relIds"):
            bodies += drawing.related(attribute(diagram, "dm")).xml().findall(DIAGRAM_TEXTS)
        yield from ((row, line, []) for body in bodies for line in lines(body))
        for chart in (drawing.related(attribute(one, "id")).xml() for one in anchor.iter("{*}chart")):
            yield row, chart_title(chart), [] if _is_drawn_from(chart, titles) else chart_tables(chart)
    yield from ((row, text, []) for row, text in sheet.comments())


def _is_drawn_from(chart: Any, titles: Collection[str]) -> bool:
    named = [_SHEET.match(formula.text or "") for formula in chart.iter("{*}f")]
    return bool(named) and all(one and (one[2] or one[1].replace("''", "'")) in titles for one in named)
