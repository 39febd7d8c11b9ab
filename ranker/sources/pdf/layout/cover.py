"""Find the large lines around a document's title, such as its author and date, which head nothing."""

from collections.abc import Sequence
from itertools import takewhile

from ranker.sources.pdf.layout.paragraphs import Paragraph, Setting, is_ended

_MOST_COVER_CHARS = 600


def cover_lines(flow: Sequence[Paragraph], usual: Setting) -> list[Paragraph]:
    """Return the headings before the first page's text that are neither its title nor the start of a section."""
    page = list(takewhile(lambda one: one.page == flow[0].page, flow))
    opening = list(takewhile(lambda one: not _is_text(one), page))
    lines = [one for one in opening if one.kind == "heading"]
    if len(lines) < 2 or len(lines) == len(flow):
        return []
    title = max(lines, key=lambda one: one.lines[0].style.size)
    if len(opening) < len(page):
        is_sparse = len(page) < len(flow) and sum(len(one.text) for one in page) < _MOST_COVER_CHARS
        margin = min(line.left for one in flow if _is_text(one) for line in one.lines)
        later = {one.lines[0].style for one in flow[len(opening) :] if one.kind == "heading"}
        if not is_sparse or page[len(opening)].kind != "paragraph":
            lines.pop()
        # A section's heading stands at the margin, or looks like those that follow.
        lines = [
            one for one in lines if one.lines[0].left > margin + 2 * usual.size and one.lines[0].style not in later
        ]
    return [one for one in lines if one is not title and not one.lines[0].bookmark]


def _is_text(one: Paragraph) -> bool:
    return one.kind != "heading" and (one.kind != "paragraph" or is_ended(one.lines[-1]) or len(one.text) > 200)
