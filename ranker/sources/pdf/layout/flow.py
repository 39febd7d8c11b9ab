"""Put the steps of layout together, and carry paragraphs and tables on from one column or page to the next."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from ranker.sources.pdf.layout.columns import columns_of
from ranker.sources.pdf.layout.furniture import set_apart
from ranker.sources.pdf.layout.headings import mark_bookmarked, mark_headings, with_run_in_headings
from ranker.sources.pdf.layout.lines import BULLETS, CAPTION, Rows, joined
from ranker.sources.pdf.layout.paragraphs import (
    Paragraph,
    Setting,
    is_ended,
    is_full,
    paragraphs_of,
    runs_on,
    usual_setting,
    with_marker,
)
from ranker.sources.pdf.layout.sheets import Sheet
from ranker.sources.pdf.layout.tables import Table
from ranker.sources.pdf.layout.unruled import tables_in
from ranker.sources.pdf.page import Bookmark, Run

# A word, a character of a script whose words are short, or a whole answer such as "No."
_SAYING = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{4}|[\u0590-\u0eff\u3040-\ud7af]|[^\W\d_]{2}[.!?:]")


def lay_out(sheets: Sequence[Sheet], bookmarks: Sequence[Bookmark]) -> list[Paragraph]:
    """Return the paragraphs in reading order. A page's furniture follows its text."""
    # Where there is little but tables, their titles would otherwise pass for the text.
    has_prose = sum(len(run.text) > 45 and not run.bold for sheet in sheets for run in sheet.runs) > 2
    usual = usual_setting(sheet.runs if has_prose else sheet.runs + sheet.tabled for sheet in sheets)
    set_apart(sheets, usual.size)
    marks = defaultdict(list)
    for bookmark in bookmarks:
        marks[bookmark.page].append(bookmark)
    paragraphs: list[Paragraph] = []
    openers: set[Paragraph] = set()
    for sheet in sheets:
        for column in _columns(sheet, marks[sheet.page], usual):
            paragraphs += column
            openers.update(column[:1])
        for text in sheet.furniture:
            paragraphs.append(Paragraph("furniture", sheet.page, [Run(text, 0, 0, 0, 0, size=usual.size)]))
    paragraphs = mark_headings(paragraphs, usual)
    _carry_names(paragraphs)
    return _gathered(_carried_on(paragraphs, openers, usual))


def _columns(sheet: Sheet, bookmarks: Sequence[Bookmark], usual: Setting) -> Iterator[list[Paragraph]]:
    columns = [list(_parts(rows, sheet, usual)) for rows in columns_of([*sheet.runs, *sheet.tables])]
    if bookmarks:
        bookmarks = mark_bookmarked([line for parts in columns for line, table in parts if not table], bookmarks)
    for parts in columns:
        rights = sorted(line.right for line, table in parts if not table) or [0.0]
        # A few lines, such as those of code, may stick out of the column.
        edges = min(line.left for line, _ in parts), rights[-1 - len(rights) // 12]
        found: list[Paragraph] = []
        for table, group in groupby(parts, lambda part: part[1]):
            lines = [line for line, _ in group]
            if table:
                found += [Paragraph("paragraph", sheet.page, [title]) for title in table.titles]
                found.append(Paragraph("table", sheet.page, lines, table=table))
            else:
                found += paragraphs_of(lines, sheet.page, edges, usual)
        for paragraph in found if sheet.is_aside else ():
            paragraph.kind = "table" if paragraph.table else "aside"
        yield list(with_run_in_headings(found, bookmarks)) if bookmarks else found


def _parts(rows: Rows, sheet: Sheet, usual: Setting) -> Iterator[tuple[Run, Table | None]]:
    """Yield a column's lines, and its tables, each with a run that says where it is."""
    for is_ruled, group in groupby(rows, lambda row: any(run in sheet.tables for run in row)):
        if is_ruled:
            yield from ((run, sheet.tables.get(run)) for row in group for run in row)
            continue
        lines, done = [with_marker(row) for row in group], 0
        for start, end, table in tables_in(lines, sheet.rules, usual.mono):
            yield from ((joined(row), None) for row in lines[done:start])
            yield lines[start][0], table
            done = end
        yield from ((joined(row), None) for row in lines[done:])


def _gathered(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs, with the scraps of one formula or of one figure's labels made one."""
    gathered: list[Paragraph] = []
    scraps = None
    for paragraph in paragraphs:
        is_scrap = paragraph.kind == "paragraph" and not paragraph.turns
        is_scrap = is_scrap and not any(line.entered or _SAYING.search(line.text) for line in paragraph.lines)
        if is_scrap and scraps and scraps.page == paragraph.page:
            scraps.lines += paragraph.lines
        else:
            gathered.append(paragraph)
            scraps = paragraph if is_scrap else None
    return gathered


def _carry_names(paragraphs: Sequence[Paragraph]) -> None:
    """Give a table's column names to the rest of it on the next page."""
    before = None
    for paragraph in paragraphs:
        if paragraph.kind in ("furniture", "aside"):
            continue
        table, earlier = paragraph.table, before.table if before and before.page < paragraph.page else None
        if table and earlier and earlier.names and table.rows and len(earlier.names) == len(table.rows[0]):
            if table.doubtful and table.names != earlier.names:
                table.rows.insert(0, table.names)
                table.names = []
            table.names, table.is_continued = table.names or earlier.names, not table.names
            table.goes_on = table.names == earlier.names
        before = paragraph


def _carried_on(paragraphs: Sequence[Paragraph], openers: set[Paragraph], usual: Setting) -> Iterator[Paragraph]:
    """Yield the paragraphs, with those that a column's end cut in two made whole."""
    prose = [one for one in paragraphs if one.kind == "paragraph" and len(one.lines) > 2]
    indents = sum(one.lines[0].left - one.lines[1].left > 0.7 * usual.size for one in prose) > 0.4 * len(prose)
    last: Paragraph | None = None
    last_page, has_turned, past_float = 0, False, False
    for paragraph in paragraphs:
        has_turned = has_turned or paragraph in openers
        first = paragraph.lines[0]
        if paragraph.kind in ("furniture", "aside"):
            yield paragraph
            continue
        is_near = last is not None and paragraph.page <= last_page + 2
        if last and is_near and has_turned and _goes_on(last, paragraph, indents and not past_float, past_float):
            if paragraph.page != last_page:
                last.turns[len(last.lines)] = paragraph.page
            last.lines += paragraph.lines
            last.left, last.right, last_page = paragraph.left, paragraph.right, paragraph.page
            has_turned = past_float = False
            continue
        yield paragraph
        is_small = last is not None and first.size < 0.95 * last.lines[-1].size
        is_float = paragraph.kind == "table" or CAPTION.match(first.text) is not None
        # Footnotes, figures and tables may stand between the two halves.
        if (
            last
            and is_near
            and paragraph.kind != "heading"
            and (is_float or (is_small and not is_ended(last.lines[-1])))
        ):
            past_float = past_float or is_float or has_turned
        else:
            last = paragraph if paragraph.kind in ("paragraph", "item") and not is_float else None
            last_page, has_turned, past_float = paragraph.page, False, False


def _goes_on(last: Paragraph, paragraph: Paragraph, indents: bool, past_float: bool) -> bool:
    """`indents` is true when a new paragraph would show itself by an indent."""
    above, line = last.lines[-1], paragraph.lines[0]
    size = above.size
    # A sentence may go on with what looks like a list's marker, such as "x." or "(b)".
    is_unmarked = paragraph.kind == "item" and last.kind == "paragraph" and above.text[-1].islower() and not line.hangs
    if not (paragraph.kind == "paragraph" or (is_unmarked and line.text[0] not in BULLETS)):
        return False
    if abs(line.size - size) > 0.05 * size or above.entered or line.entered:
        return False
    if CAPTION.match(line.text) and (is_ended(above) or past_float):
        return False
    is_long = above.right - above.left > 10 * size
    full = is_long and is_full(above, line, last.right)
    if is_ended(above):
        is_flush = line.left - paragraph.left < 0.5 * size and last.kind == "paragraph" and len(last.lines) > 1
        return full and (line.text[0].islower() or (indents and is_flush and is_full(above, line, last.right, 0)))
    if line.text[0].islower():
        return is_long or len(last.lines) > 1 or above.text[-1] == "-"
    is_plain = above.bold == line.bold and (len(last.lines) > 1 or len(above.text) > 45)
    return full and is_plain and (runs_on(line) or not past_float or len(paragraph.lines) > 1)
