"""Turn a page into sheets: one for each direction that its text runs in."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ranker.sources.pdf.layout.forms import with_values
from ranker.sources.pdf.layout.grids import horizontal, ruled_tables
from ranker.sources.pdf.layout.lines import runs_of
from ranker.sources.pdf.layout.tables import Table
from ranker.sources.pdf.page import Box, Page, Run

# Less text than this, across the page's main direction, is the label of an axis or a stamp in the margin.
_FEWEST_TURNED_CHARS = 200


@dataclass(slots=True, eq=False)
class Sheet:
    """A page's text of one direction, turned upright."""

    page: int
    box: Box
    runs: list[Run]
    #: Each ruled table, under the run that holds its place among the others.
    tables: dict[Run, Table]
    #: The horizontal rules, from the top down.
    rules: list[Box]
    #: The words inside the ruled tables.
    tabled: list[Run]
    is_aside: bool = False
    #: Running headers and footers, page numbers and watermarks, once they are taken out of `runs`.
    furniture: list[str] = field(default_factory=list)


def sheets_of(page: Page, number: int) -> Iterator[Sheet]:
    """Yield the page's sheets, the fullest first. There is always one."""
    sizes = {turn: sum([len(word.text) for word in words]) for turn, words in page.words.items()} or {0: 0}
    for place, turn in enumerate(sorted(sizes, key=lambda turn: -sizes[turn])):
        words, rules = page.words.get(turn, []), [rule.turned(turn) for rule in page.rules]
        if page.fields and not place:
            words = with_values(words, [one._replace(box=one.box.turned(turn)) for one in page.fields], rules)
        tables, tabled = ruled_tables(words, across := horizontal(rules), rules)
        runs = runs_of([word for word in words if word not in tabled], [dot.turned(turn) for dot in page.dots])
        is_aside = place > 0 and sizes[turn] < _FEWEST_TURNED_CHARS
        sheet = Sheet(
            number, page.box.turned(turn), runs, tables, across, [*filter(tabled.__contains__, words)], is_aside
        )
        if page.stamps and not place:
            sheet.furniture.append("".join(" " * word.spaced + word.text for word in page.stamps).strip())
        yield sheet
