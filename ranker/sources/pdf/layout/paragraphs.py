"""Divide a column's lines into paragraphs, list items and code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from ranker.sources.pdf.layout.lines import BOXES, BULLETS, LABEL, joined
from ranker.sources.pdf.layout.tables import Table
from ranker.sources.pdf.layout.unruled import CONTENTS_LINE
from ranker.sources.pdf.page import BY_ORDER, STYLE, Run

Kind = Literal["paragraph", "item", "code", "heading", "table", "contents", "aside", "furniture"]

_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
_MARK = (
    rf"[{BULLETS}{BOXES}]|\[[ xX]\]|[-–—*]|\({_COUNTER}\)|{_COUNTER}[.)]|\[\d{{1,3}}\]|\d{{1,2}}(?:\.\d{{1,2}})++\.?"
)
ITEM = re.compile(rf"(?:{_MARK}) |[{BULLETS}{BOXES}]")
_HANGING = re.compile(rf"{_MARK}|o|\d{{1,2}}")
_SENTENCE_END = re.compile(r"""[.!?:。！？؟।]["'”’»)\]」~]*+[⁰¹²³⁴-⁹,]*+$""")
_NUMBER_FIRST = re.compile(r"\d[\d.]* ")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]")
_USUAL_LEADING = 1.2


@dataclass(slots=True, eq=False)
class Paragraph:
    kind: Kind
    page: int
    lines: list[Run]
    #: The edges of the column that its last line stands in.
    left: float = 0.0
    right: float = 0.0
    #: A heading's depth, from 1.
    level: int = 0
    table: Table | None = None
    #: The pages that it runs on to, by the first of its lines on each.
    turns: dict[int, int] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True, slots=True)
class Setting:
    """How a document's text is usually set."""

    size: float
    bold: bool
    mono: bool
    #: The distance between a paragraph's lines, in ems, for each size of type that shows it.
    leading: dict[float, float]


def usual_setting(pages: Iterable[Sequence[Run]]) -> Setting:
    """Return the setting of most of the text, given each page's runs."""
    sizes: Counter[float] = Counter()
    steps: dict[float, Counter[float]] = defaultdict(Counter)
    total = bold = mono = 0
    for runs in pages:
        drawn = sorted(runs, key=BY_ORDER)
        for run in drawn:
            # Tables and code may outweigh the prose, in smaller type.
            weight = len(run.text) * (4 if len(run.text) > 45 and not (run.mono or run.bold) else 1)
            sizes[run.size] += weight
            total, bold, mono = total + weight, bold + weight * run.bold, mono + weight * run.mono
        for above, run in pairwise(drawn):
            size = run.size
            # A step inside a sentence is the spacing of lines, and not that of paragraphs.
            is_within = len(above.text) > 20 and runs_on(run) and not is_ended(above)
            if is_within and above.size == size and 0.8 * size < run.y - above.y < 3 * size:
                steps[size][round((run.y - above.y) / size, 2)] += 1
    leading = {size: found.most_common(1)[0][0] for size, found in steps.items()}
    body = max(sizes, key=lambda size: sizes[size], default=10.0)
    return Setting(body, bold > 0.6 * total, mono > 0.6 * total, leading)


def is_ended(line: Run) -> bool:
    return _SENTENCE_END.search(line.text[-8:]) is not None


def runs_on(line: Run) -> bool:
    """Tell whether a line starts with a letter that starts no sentence in a script with capitals."""
    first = line.text.lstrip("~")[:1]
    return first.isalpha() and not first.isupper() and not ITEM.match(line.text)


def is_full(above: Run, line: Run, margin: float, slack: float = 1.0) -> bool:
    """Tell whether the line's first word would not have fitted on the line above, give or take some ems."""
    letters = 2 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
    return above.right + (line.right - line.left) * letters / len(line.text) + slack * above.size > margin


def with_marker(row: list[Run]) -> list[Run]:
    """Return the row as one run if it is an item's text beside its hanging marker, and else as it is."""
    if len(row) < 2 or row[1].left - row[0].right > 4 * row[1].size or not _HANGING.fullmatch(row[0].text):
        return row
    is_loose = all(run.left - before.right < 1.3 * run.size for before, run in pairwise(row[1:]))
    if not is_loose or not any(map(str.isalpha, row[1].text)) or row[0].size < 0.8 * row[1].size:
        return row
    line = joined(row)
    line.hangs = True
    if row[0].text == "o":
        line.text = "•" + line.text[1:]
    return [line]


def paragraphs_of(lines: Sequence[Run], page: int, edges: tuple[float, float], usual: Setting) -> Iterator[Paragraph]:
    """Yield the paragraphs of consecutive lines of a column, which has the given left and right edges."""
    paragraph = None
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        if paragraph and _continues(paragraph, line, after, usual):
            paragraph.lines.append(line)
            if paragraph.kind == "code" and not line.mono:
                paragraph.kind = "paragraph"
        else:
            yield from filter(None, [paragraph])
            paragraph = Paragraph(_kind(line, usual), page, [line], *edges)
        if CONTENTS_LINE.search(line.text[-40:]):
            paragraph.kind = "contents"
    yield from filter(None, [paragraph])


def _kind(line: Run, usual: Setting) -> Kind:
    if line.mono and not usual.mono and line.text[0] != "•":
        return "code"
    return "item" if line.hangs or ITEM.match(line.text) else "paragraph"


def _continues(paragraph: Paragraph, line: Run, after: Run | None, usual: Setting) -> bool:
    above, size = paragraph.lines[-1], line.size
    if above.bookmark or line.bookmark:
        return line.bookmark < 0
    if paragraph.kind == "contents" or above.entered or line.entered:
        return False
    step = (line.y - above.y) / max(size, above.size)
    is_code = _kind(line, usual) == "code"
    if paragraph.kind == "code" and is_code:
        return step < 2.9
    # A block that is narrower than its column has a margin of its own.
    near = [*paragraph.lines[-4:], line]
    is_block = len(near) > 2 and above.right - above.left > 15 * size
    margin = max(run.right for run in near) if is_block else max(paragraph.right, line.right)
    full, ended = is_full(above, line, margin), is_ended(above)
    in_sentence = full and not ended and line.text.lstrip("~")[:1].islower() and runs_on(line)
    leading = usual.leading.get(size) or min(usual.leading.get(usual.size, _USUAL_LEADING), 1.5)
    if len(paragraph.lines) > 1:
        leading = max((above.y - paragraph.lines[-2].y) / size, min(leading, 1.0))
    elif after and STYLE(after) == STYLE(line) and runs_on(after) and not is_ended(line):
        leading = max(leading, min((after.y - line.y) / size, 2.5))
    if abs(size - above.size) > 0.09 * size:
        return in_sentence and step < 1.6 and 0.75 < size / above.size < 1.3
    if step > 1.18 * leading + 0.03:
        return in_sentence and step < max(2.6 if len(paragraph.lines) == 1 else 0, 1.6 * leading)
    if line.hangs or (ITEM.match(line.text) and _is_new_item(paragraph, line, ended or not full)):
        return False
    if in_sentence:
        return True
    if above.bold != line.bold or (paragraph.kind == "code") != is_code:
        return is_full(above, line, paragraph.right, 0) and not ended
    # A heading's lines are broken by hand, or centred.
    is_title = size > 1.12 * usual.size or (line.bold > usual.bold and abs(line.left - above.left) > size)
    if is_title and STYLE(above) == STYLE(line) and not ended and not _NUMBER_FIRST.match(line.text):
        return True
    return not _is_new_paragraph(paragraph, line, ended, margin)


def _is_new_item(paragraph: Paragraph, line: Run, is_closed: bool) -> bool:
    """A wrapped line can start with a dash or a number by chance."""
    first = paragraph.lines[0]
    is_sibling = paragraph.kind == "item" and abs(line.left - first.left) < line.size
    is_sibling = is_sibling and first.text[0].isdigit() == line.text[0].isdigit()
    is_initial = line.text[0].isupper() and line.text[1:2] == "." and not is_sibling
    return (
        line.text[0] in BULLETS + BOXES
        or is_sibling
        or (is_closed and not is_initial)
        or paragraph.lines[-1].text[-1] == ";"
    )


def _is_new_paragraph(paragraph: Paragraph, line: Run, ended: bool, margin: float) -> bool:
    """Tell it by an indent, or by a line above that stopped short, when there is no space between them."""
    above, size, is_first = paragraph.lines[-1], line.size, len(paragraph.lines) == 1
    shift = (line.left - above.left) / size
    is_short = not is_full(above, line, margin, 2.0)
    if abs(line.left + line.right - above.left - above.right) < size and abs(shift) > 0.5 and not ended:
        return False  # Centred lines.
    if runs_on(line) and not (ended and is_short):
        return is_short and abs(shift) > 1.5 and paragraph.kind != "item"
    if shift > 0.7:
        return is_short if is_first else ended or is_short
    if shift < -0.7 and (not is_first or is_short):
        return True
    if not is_short:
        return False
    is_labelled = LABEL.match(line.text) is not None and LABEL.match(paragraph.lines[0].text) is not None
    opens_text = is_first and is_full(line, line, margin, 4.0) and len(above.text) < 0.7 * len(line.text)
    return ended or is_labelled or opens_text or (paragraph.kind == "item" and shift > -0.7 and is_first)
