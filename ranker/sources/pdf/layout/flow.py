"""Put the steps of layout together, and carry paragraphs and tables on from one column or page to the next."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, pairwise

from ranker.sources.pdf.layout.columns import columns_of
from ranker.sources.pdf.layout.forms import with_values
from ranker.sources.pdf.layout.furniture import set_apart
from ranker.sources.pdf.layout.grids import horizontal, ruled_tables
from ranker.sources.pdf.layout.headings import mark_bookmarked, mark_headings, with_run_in_headings
from ranker.sources.pdf.layout.lines import BULLETS, CAPTION, Rows, runs_of
from ranker.sources.pdf.layout.paragraphs import Paragraph, Setting, is_ended, is_full, paragraphs_of, runs_on
from ranker.sources.pdf.layout.unruled import lines_and_tables
from ranker.sources.pdf.page import Bookmark, Page, Run, Sheet

# Less text than this, across the page's main direction, is the label of an axis or a stamp in the margin.
_FEWEST_TURNED_CHARS = 200
# A word, a character of a script whose words are short, or a whole answer such as "No."
_SAYING = re.compile(r"[^\W\d_\U0001d400-\U0001d7ff]{4}|[\u0590-\u0eff\u3040-\ud7af]|[^\W\d_]{2}[.!?:]")


def sheets_of(page: Page, number: int) -> Iterator[Sheet]:
    """Yield a sheet for each direction that the page's text runs in, the fullest first. There is always one."""
    sizes = {turn: sum([len(word.text) for word in words]) for turn, words in page.words.items()} or {0: 0}
    for place, turn in enumerate(sorted(sizes, key=lambda turn: -sizes[turn])):
        words, rules = page.words.get(turn, []), [rule.turned(turn) for rule in page.rules]
        if page.fields and not place:
            words = with_values(words, [one._replace(box=one.box.turned(turn)) for one in page.fields], rules)
        across = horizontal(rules)
        tables, words = ruled_tables(words, across, rules)
        runs = runs_of(words, [dot.turned(turn) for dot in page.dots]) + tables
        stamp = "" if place else "".join(" " * word.spaced + word.text for word in page.stamps).strip()
        is_aside = place > 0 and sizes[turn] < _FEWEST_TURNED_CHARS
        yield Sheet(number, page.box.turned(turn), runs, across, is_aside, [stamp] if stamp else [])


def lay_out(sheets: Sequence[Sheet], bookmarks: Sequence[Bookmark]) -> list[Paragraph]:
    """Return the paragraphs in reading order. A page's furniture follows its text."""
    usual = Setting(sheets)
    marks = defaultdict(list)
    set_apart(sheets, usual.size)
    for bookmark in bookmarks:
        marks[bookmark.page].append(bookmark)
    paragraphs: list[Paragraph] = []
    for sheet in sheets:
        columns = [list(_lines(rows, sheet, usual)) for rows in columns_of(sheet.runs)]
        unmet = mark_bookmarked([line for line in chain(*columns) if not line.table], marks[sheet.page])
        for lines in columns:
            found = paragraphs_of(lines, sheet, usual)
            paragraphs += with_run_in_headings(found, unmet) if unmet else found
        paragraphs += [
            Paragraph("furniture", sheet.page, [Run(text, 0, 0, 0, 0)], sheet.box) for text in sheet.furniture
        ]
    flow = mark_headings([one for one in paragraphs if one.kind not in ("furniture", "aside")], usual)
    _carry_names(flow)
    _carry_on(_gathered(flow), usual)
    return [one for one in paragraphs if one.lines]


def _lines(rows: Rows, sheet: Sheet, usual: Setting) -> Iterator[Run]:
    """Yield a column's lines, and a run for each of its tables."""
    for is_ruled, group in groupby(rows, lambda row: any(run.table for run in row)):
        some = list(group)
        yield from chain(*some) if is_ruled else lines_and_tables(some, sheet.rules, usual.mono)


def _gathered(flow: Sequence[Paragraph]) -> list[Paragraph]:
    """Give the scraps of one formula, or of one figure's labels, to the first of them. Return what still has lines."""
    scraps = None
    for one in flow:
        is_scrap = one.kind == "paragraph" and not any(line.entered or _SAYING.search(line.text) for line in one.lines)
        if is_scrap and scraps and scraps.page == one.page:
            scraps.lines += one.lines
            scraps.edges = one.edges
            one.lines = []
        else:
            scraps = one if is_scrap else None
    return [one for one in flow if one.lines]


def _carry_names(flow: Sequence[Paragraph]) -> None:
    """Give a table's column names to the rest of it on the next page."""
    for before, paragraph in pairwise(flow):
        earlier = before.lines[0].table if before.page < paragraph.page else None
        table = paragraph.lines[0].table
        if table and earlier and table.rows and len(earlier.names) == len(table.rows[0]):
            if table.doubtful and table.names != earlier.names:
                table.rows = [table.names, *table.rows]
                table.names = []
            table.is_continued = not table.names
            table.names = table.names or earlier.names
            table.goes_on = table.names == earlier.names


def _carry_on(flow: Sequence[Paragraph], usual: Setting) -> None:
    """Make whole the paragraphs that a column's end cut in two. The second half is left without lines."""
    prose = [one for one in flow if one.kind == "paragraph" and len(one.lines) > 2]
    indents = sum(one.lines[0].left - one.lines[1].left > 0.7 * usual.size for one in prose) > 0.4 * len(prose)
    last = None
    past_float = False
    for one in flow:
        first = one.lines[0]
        is_float = one.kind == "table" or CAPTION.match(first.text) is not None
        page = max([last.page, *last.turns.values()]) if last else 0
        if last and one.page <= page + 2:
            has_turned = one.edges is not last.edges
            if has_turned and _goes_on(last, one, indents and not past_float, past_float):
                if one.page != page:
                    last.turns[len(last.lines)] = one.page
                last.lines += one.lines
                last.edges = one.edges
                one.lines = []
                past_float = False
                continue
            # Footnotes, figures and tables may stand between the two halves.
            is_note = first.size < 0.95 * last.lines[-1].size and not is_ended(last.lines[-1])
            if one.kind != "heading" and (is_float or is_note):
                past_float = past_float or is_float or has_turned
                continue
        last = one if one.kind in ("paragraph", "item") and not is_float else None
        past_float = False


def _goes_on(last: Paragraph, paragraph: Paragraph, indents: bool, past_float: bool) -> bool:
    """`indents` is true when a new paragraph would show itself by an indent."""
    above = last.lines[-1]
    line = paragraph.lines[0]
    margin = last.edges.right
    # A sentence may go on with what looks like a list's marker, such as "x." or "(b)".
    is_unmarked = paragraph.kind == "item" and last.kind == "paragraph" and above.text[-1].islower() and not line.hangs
    if not (paragraph.kind == "paragraph" or (is_unmarked and line.text[0] not in BULLETS)):
        return False
    is_caption = CAPTION.match(line.text) and (is_ended(above) or past_float)
    if is_caption or abs(line.size - above.size) > 0.05 * above.size or above.entered or line.entered:
        return False
    is_long = above.right - above.left > 10 * above.size
    has_lines = len(last.lines) > 1
    full = is_long and is_full(above, line, margin)
    if is_ended(above):
        is_flush = line.left - paragraph.edges.left < 0.5 * above.size and last.kind == "paragraph" and has_lines
        return full and (line.text[0].islower() or (indents and is_flush and is_full(above, line, margin, 0)))
    if line.text[0].islower():
        return is_long or has_lines or above.text[-1] == "-"
    is_plain = above.bold == line.bold and (has_lines or len(above.text) > 45)
    return full and is_plain and (runs_on(line) or not past_float or len(paragraph.lines) > 1)
