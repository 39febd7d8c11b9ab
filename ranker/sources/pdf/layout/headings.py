"""Tell which paragraphs are headings, and how deep each lies."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from ranker.sources.pdf.layout.lines import BOXES, BULLETS, CAPTION
from ranker.sources.pdf.layout.paragraphs import Paragraph, Setting, is_ended
from ranker.sources.pdf.page import STYLE, Bookmark, Run

_PART = r"(?i:chapter|part|article|section|appendix|annex|schedule|kapitel|chapitre|capítulo|artikel|§)"
_NUMBERED = re.compile(
    rf"(?:(?P<part>{_PART} ?(?:\d+|[IVXL]+|[A-Z])\b)|(?P<number>\d{{1,2}}|[A-Z](?=\.)|[IVX]+(?=\.)))"
    r"(?P<deeper>(?:\.\d{1,2})*+)[.:]?(?: ?[-–—])?(?: (?=[^\W\d_]|[“\"(])|$)"
)
_CONTENTS = re.compile(r"(?:table of )?contents|inhalt(?:sverzeichnis)?|table des matières|sommaire|índice", re.I)
_TITLE_END = re.compile(r"(?:[.:?] |\.?[—–] ?)(?=\S)")
_ENDS_IN_PAGE = re.compile(r"\s\d{1,4}$")
_WORD = re.compile(r"[^\W\d_]{2}")
_LONGEST, _LONGEST_PLAIN, _MOST_LINES, _DEEPEST = 200, 80, 3, 6
_LONGEST_NUMBER = 16
_MOST_COVER_CHARS = 600


class _Look(NamedTuple):
    size: float
    bold: bool
    capitals: bool
    upright: bool
    #: How it is numbered, such as "chapter", "I" or "1"; empty if it is not.
    scheme: str
    #: Its depth by its number, and by its bookmark; 0 if it has none.
    depth: int
    bookmark: int


def mark_bookmarked(lines: Sequence[Run], bookmarks: Sequence[Bookmark]) -> list[Bookmark]:
    """Mark the lines that spell a bookmark, the first with its depth and the rest with -1. Return those unmet."""
    missing = []
    spellings = defaultdict(list)
    keys = [_key(line.text) for line in lines] if bookmarks else []
    for first in range(len(keys)):
        for end in range(first + 1, min(first + _MOST_LINES, len(lines)) + 1):
            if not keys[end - 1] or lines[end - 1].size != lines[first].size:
                break
            spelled = "".join(keys[first:end])
            spellings[spelled].append(lines[first:end])
            if number := _NUMBERED.match(lines[first].text):
                spellings[spelled[len(_key(number[0])) :]].append(lines[first:end])
    for bookmark in bookmarks:
        places = spellings[_key(bookmark.title)] or spellings[_key(_unnumbered(bookmark.title))]
        free = [place for place in places[:20] if not any(line.bookmark for line in place)]
        if free and _key(bookmark.title):
            for at, line in enumerate(max(free, key=lambda place: (place[0].size, place[0].bold))):
                line.bookmark = -1 if at else bookmark.depth
        else:
            missing.append(bookmark)
    return missing


def with_run_in_headings(paragraphs: Sequence[Paragraph], bookmarks: Sequence[Bookmark]) -> Iterator[Paragraph]:
    """Yield the paragraphs, having parted from its text each bookmarked title that opens one."""
    depths = {_key(_unnumbered(title)): depth for title, depth, _ in bookmarks}
    for paragraph in paragraphs:
        first = paragraph.lines[0]
        start = len(first.text) - len(_unnumbered(first.text))
        stop = _TITLE_END.search(first.text, start) if paragraph.kind in ("paragraph", "item") else None
        if stop and not first.bookmark and (key := _key(first.text[start : stop.start()])) and key in depths:
            title = replace(first, text=first.text[: stop.end()].rstrip(), bookmark=depths.pop(key))
            yield replace(paragraph, lines=[title])
            paragraph.kind, first.text = "paragraph", first.text[stop.end() :]
        yield paragraph


def _unnumbered(title: str) -> str:
    return title[number.end() :] if (number := _NUMBERED.match(title)) else title


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[: 2 * _LONGEST]).casefold()))


def mark_headings(flow: Sequence[Paragraph], usual: Setting) -> list[Paragraph]:
    """Mark the headings and the contents. A chapter's number gives its lines to its title, and is not returned."""
    sizes, in_contents = _body_sizes(flow, usual), False
    for before, paragraph, after in zip([None, *flow], flow, [*flow[1:], None], strict=False):
        table = paragraph.lines[0].table
        if in_contents and not table and _ENDS_IN_PAGE.search(paragraph.lines[-1].text[-6:]):
            paragraph.kind = "contents"
        if _is_heading(paragraph, before, after, sizes.get(paragraph.page, usual.size), usual):
            paragraph.kind, in_contents = "heading", _CONTENTS.fullmatch(paragraph.text) is not None
        elif in_contents and table and all(row[-1].isdigit() or not row[-1] for row in table.rows):
            paragraph.kind = "contents"
    for line in _cover_lines(flow, usual):
        line.kind = "paragraph"
    for label, title in pairwise(flow):
        is_pair = label.kind == title.kind == "heading" and label.page == title.page and not label.lines[0].bookmark
        if is_pair and _NUMBERED.fullmatch(label.text) and not _NUMBERED.match(title.text):
            title.lines = label.lines + title.lines
            label.lines = []
    _set_levels([one for one in flow if one.kind == "heading" and one.lines])
    return [one for one in flow if one.lines]


def _cover_lines(flow: Sequence[Paragraph], usual: Setting) -> list[Paragraph]:
    """Return the large lines around the title, such as the author and the date, which head nothing."""
    page = list(takewhile(lambda one: one.page == flow[0].page, flow))
    opening = list(takewhile(lambda one: not _is_text(one), page))
    lines = [one for one in opening if one.kind == "heading"]
    if len(lines) < 2 or len(lines) == len(flow):
        return []
    title = max(lines, key=lambda one: one.lines[0].size)
    if len(opening) < len(page):
        is_sparse = len(page) < len(flow) and sum(len(one.text) for one in page) < _MOST_COVER_CHARS
        margin = min(line.left for one in flow if _is_text(one) for line in one.lines) + 2 * usual.size
        later = {STYLE(one.lines[0]) for one in flow[len(opening) :] if one.kind == "heading"}
        if not is_sparse or page[len(opening)].kind != "paragraph":
            lines.pop()
        # A section's heading stands at the margin, or looks like those that follow.
        lines = [one for one in lines if one.lines[0].left > margin and STYLE(one.lines[0]) not in later]
    return [one for one in lines if one is not title and not (one.lines[0].bookmark or _NUMBERED.match(one.text))]


def _is_text(one: Paragraph) -> bool:
    return one.kind != "heading" and (one.kind != "paragraph" or is_ended(one.lines[-1]) or len(one.text) > 200)


def _set_levels(headings: Sequence[Paragraph]) -> None:
    above: list[_Look] = []
    has_begun = False
    for heading in headings:
        look = _look(heading)
        if not has_begun and (look.bookmark or look.depth):
            # Of all the large type on a title page, such as the authors' names, only the title holds the sections.
            has_begun = True
            del above[1 if look.bookmark or heading.page <= 2 else len(above) :]
        if look in above:
            del above[above.index(look) :]
        while above and not _outranks(above[-1], look):
            above.pop()
        above = [*above[: _DEEPEST - 1], look]
        heading.level = len(above)


def _body_sizes(flow: Sequence[Paragraph], usual: Setting) -> dict[int, float]:
    """Return the size of the text on each page whose text is larger than usual."""
    counts: dict[int, Counter[float]] = defaultdict(Counter)
    for paragraph in flow:
        for line in paragraph.lines:
            counts[paragraph.page][line.size] += len(line.text)
    commonest = {page: sizes.most_common(1)[0] for page, sizes in counts.items()}
    return {page: size for page, (size, count) in commonest.items() if size > usual.size and count > 250}


def _is_heading(one: Paragraph, before: Paragraph | None, after: Paragraph | None, body: float, usual: Setting) -> bool:
    first = one.lines[0]
    if first.bookmark:
        return True
    if one.kind not in ("paragraph", "item", "code") or len(one.lines) > _MOST_LINES or first.entered:
        return False
    text = one.text
    size = first.size
    if len(text) > _LONGEST or text[0] in BULLETS + BOXES or not _WORD.search(text):
        return False
    table = after.lines[0].table if after else None
    if table and first.bold and size > 1.25 * table.size and size >= body:
        return True
    if CAPTION.match(text) or text[-1] in ",;":
        return False
    number = _NUMBERED.match(text)
    is_sentence = text[-1] in ".。" and len(text.split()) > (6 if number else 3)
    if size > 1.12 * body:
        is_fragment = text.count("(") != text.count(")") and not number
        return not (is_sentence or is_fragment) and (first.bold or size > 1.25 * body or not text[0].islower())
    if after is None or size < 0.88 * body or is_sentence or text[0].islower() or one.kind == "code":
        return False
    if all(line.bold for line in one.lines) and not usual.bold:
        # A bold line of a figure, a signature or a row of totals has no text under it.
        return len(one.lines) < _MOST_LINES and (after.kind != "paragraph" or len(after.text) > 3)
    if len(one.lines) > 1 or len(text) > _LONGEST_PLAIN or text[-1] in ":.。!":
        return False
    following = _NUMBERED.match(after.text[:_LONGEST_NUMBER])
    over_text = after.kind in ("paragraph", "item") and (len(after.lines) > 1 or after.text[-1] in ".:。")
    if not number:
        return over_text and (size > 1.04 * body or (text.isupper() and len(text) > 3 and not after.text.isupper()))
    if text[number.end() : number.end() + 1].islower() or _ENDS_IN_PAGE.search(text, number.end()):
        return False
    if _depth(number) > 2 and first.italic:
        return True
    if following:
        return _depth(following) > _depth(number) and following[0].startswith(number["number"] or "")
    # The last item of a list also stands over text, but close under another item.
    above = _NUMBERED.match(before.lines[0].text) if before and before.kind == "item" else None
    is_listed = above is not None and _depth(above) == _depth(number)
    return (over_text or after.kind in ("table", "item", "code")) and not is_listed


def _depth(number: re.Match[str]) -> int:
    return 1 + number["deeper"].count(".")


def _look(heading: Paragraph) -> _Look:
    last = heading.lines[-1]
    number = _NUMBERED.match(heading.text)
    scheme, depth, bookmark = "", 0, max(line.bookmark for line in heading.lines)
    if number:
        mark, depth = number["number"], _depth(number)
        scheme = number["part"][:3].lower() if not mark else "1" if mark.isdigit() or depth > 1 else "A"
        scheme = "I" if scheme == "A" and mark[0] in "IVX" else scheme
    return _Look(last.size, last.bold, heading.text.isupper(), not last.italic, scheme, depth, bookmark)


def _outranks(above: _Look, look: _Look) -> bool:
    """Tell whether a heading lies inside the section of an earlier one."""
    if above.bookmark and look.bookmark:
        return above.bookmark < look.bookmark
    if above.depth and look.depth and above.depth != look.depth:
        return above.depth < look.depth
    if abs(above.size - look.size) > 0.4:
        return above.size > look.size
    if above.bookmark or look.bookmark:
        return bool(above.bookmark)
    if above.bold != look.bold:
        return above.bold
    if above.depth and look.depth:
        return above.scheme != look.scheme and look.scheme != "I" and len(look.scheme) == 1
    if above.depth and look.size >= above.size and look.capitals >= above.capitals and look.upright:
        return False
    return (above.capitals, above.upright) > (look.capitals, look.upright)
