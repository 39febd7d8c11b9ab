"""Divide a column's lines into paragraphs, list items and code."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import Literal

from ranker.sources.pdf.layout.lines import BOXES, BULLETS, CONTENTS_LINE, ITEM, LABEL
from ranker.sources.pdf.page import BY_ORDER, STYLE, Box, Run, Sheet

Kind = Literal["paragraph", "item", "code", "heading", "table", "contents", "aside", "furniture"]

_SENTENCE_END = re.compile(r"""[.!?:。！？؟।]["'”’»)\]」~]*+[⁰¹²³⁴-⁹,]*+$""")
_NUMBER_FIRST = re.compile(r"\d[\d.]* ")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]")
_USUAL_LEADING = 1.2


@dataclass(slots=True, eq=False)
class Paragraph:
    kind: Kind
    page: int
    lines: list[Run]
    #: The left and right of the column that its last line stands in. A column's paragraphs share one box.
    edges: Box
    #: A heading's depth, from 1.
    level: int = 0
    #: The pages that it runs on to, by the first of its lines on each.
    turns: dict[int, int] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


class Setting:
    """How most of a document's text is set."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        # Where there is little but tables, their titles would otherwise pass for the text.
        has_prose = sum(len(run.text) > 45 and not run.bold for sheet in sheets for run in sheet.runs) > 2
        sizes: Counter[float] = Counter()
        steps: dict[float, Counter[float]] = defaultdict(Counter)
        bold = mono = 0
        for sheet in sheets:
            tabled = [] if has_prose else [word for run in sheet.runs if run.table for word in run.words]
            drawn = sorted([run for run in sheet.runs if not run.table] + tabled, key=BY_ORDER)
            for above, run in pairwise([*drawn[:1], *drawn]):
                # Tables and code may outweigh the prose, in smaller type.
                weight = len(run.text) * (4 if len(run.text) > 45 and not (run.mono or run.bold) else 1)
                sizes[run.size] += weight
                if run.bold:
                    bold += weight
                if run.mono:
                    mono += weight
                if above.size != run.size:
                    continue
                step = (run.y - above.y) / run.size
                # A step inside a sentence is the spacing of lines, and not that of paragraphs.
                if 0.8 < step < 3 and len(above.text) > 20 and runs_on(run) and not is_ended(above):
                    steps[run.size][round(step, 2)] += 1
        self.size = max(sizes, key=sizes.__getitem__, default=10.0)
        self.bold = bold > 0.6 * sizes.total()
        self.mono = mono > 0.6 * sizes.total()
        #: The distance between a paragraph's lines, in ems, for each size of type that shows it.
        self.leading = {size: found.most_common(1)[0][0] for size, found in steps.items()}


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


def paragraphs_of(lines: Sequence[Run], sheet: Sheet, usual: Setting) -> list[Paragraph]:
    """Return the paragraphs and tables of a column."""
    rights = sorted(line.right for line in lines if not line.table) or [0.0]
    # A few lines, such as those of code, may stick out of the column.
    edges = Box(min(line.left for line in lines), 0, rights[-1 - len(rights) // 12], 0)
    found: list[Paragraph] = []
    for line, after in zip_longest(lines, lines[1:]):
        if line.table:
            found += [Paragraph("paragraph", sheet.page, [title], edges) for title in line.table.titles]
            found.append(Paragraph("table", sheet.page, [line], edges))
            continue
        if found and _continues(found[-1], line, after, usual):
            last = found[-1]
            last.lines.append(line)
            if last.kind == "code" and not line.mono:
                last.kind = "paragraph"
        else:
            found.append(Paragraph(_kind(line, usual), sheet.page, [line], edges))
        if CONTENTS_LINE.search(line.text[-40:]):
            found[-1].kind = "contents"
    for paragraph in found if sheet.is_aside else ():
        paragraph.kind = "table" if paragraph.kind == "table" else "aside"
    return found


def _kind(line: Run, usual: Setting) -> Kind:
    if line.mono and not usual.mono and line.text[0] != "•":
        return "code"
    return "item" if line.hangs or ITEM.match(line.text) else "paragraph"


def _continues(paragraph: Paragraph, line: Run, after: Run | None, usual: Setting) -> bool:
    above = paragraph.lines[-1]
    size = line.size
    if above.bookmark or line.bookmark or above.entered or line.entered or paragraph.kind in ("contents", "table"):
        return line.bookmark < 0 and not above.table
    step = (line.y - above.y) / max(size, above.size)
    is_code = _kind(line, usual) == "code"
    if paragraph.kind == "code" and is_code:
        return step < 2.9
    # A block that is narrower than its column has a margin of its own.
    near = [*paragraph.lines[-4:], line]
    is_block = len(near) > 2 and above.right - above.left > 15 * size
    margin = max(run.right for run in near) if is_block else max(paragraph.edges.right, line.right)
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
        return is_full(above, line, paragraph.edges.right, 0) and not ended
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
    is_announced = (is_closed and not is_initial) or paragraph.lines[-1].text[-1] == ";"
    return is_announced or is_sibling or line.text[0] in BULLETS + BOXES


def _is_new_paragraph(paragraph: Paragraph, line: Run, ended: bool, margin: float) -> bool:
    """Tell it by an indent, or by a line above that stopped short, when there is no space between them."""
    above = paragraph.lines[-1]
    size = line.size
    is_first = len(paragraph.lines) == 1
    shift = (line.left - above.left) / size
    is_short = not is_full(above, line, margin, 2.0)
    if abs(line.left + line.right - above.left - above.right) < size and abs(shift) > 0.5 and not ended:
        return False  # Centred lines.
    if runs_on(line) and not (ended and is_short):
        return is_short and abs(shift) > 1.5 and paragraph.kind != "item"
    if shift > 0.7:
        return is_short if is_first else ended or is_short
    if shift < -0.7 or not is_short:
        return shift < -0.7 and (is_short or not is_first)
    is_labelled = LABEL.match(line.text) is not None and LABEL.match(paragraph.lines[0].text) is not None
    opens_text = is_first and is_full(line, line, margin, 4.0) and len(above.text) < 0.7 * len(line.text)
    return ended or is_labelled or opens_text or (paragraph.kind == "item" and is_first)
