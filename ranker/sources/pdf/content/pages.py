"""Read all that one page shows, and tell whether it shows text that is only a picture of text."""

from contextlib import closing
from typing import Any

from ranker.sources.pdf.content.annotations import read_annotations
from ranker.sources.pdf.content.drawings import Drawings
from ranker.sources.pdf.content.hidden import doubts_of, leave_out_hidden
from ranker.sources.pdf.content.marks import mark_struck, read_ticks
from ranker.sources.pdf.content.words import Text
from ranker.sources.pdf.page import Box, Page

# The share of the page's height, at each end, where a page number or a filing stamp is typed.
_MARGIN = 0.1
_MOST_STAMP_CHARS = 400
_DOTS, _MOST_SPECKS = 800, 20
# A line of 10-point type crosses about 400 strokes at this many dots.
_FEWEST_STROKES = 400
_INKED = bytes(grey < 200 for grey in range(256))


def read_page(source: Any, form: Any, is_recognised: bool) -> Page:
    left, bottom, right, top = source.get_bbox()
    page = Page(Box(left, -top, right, -bottom))
    drawings = Drawings(source.raw, page)
    read_annotations(source.raw, form, page, drawings)
    doubts = {} if is_recognised else doubts_of(drawings, page.box)
    with closing(source.get_textpage()) as text_page:
        text = Text(text_page.raw)
        text.read(page, doubts)
        leave_out_hidden(source, text, page, drawings, doubts)
        mark_struck(text, page, drawings)
    read_ticks(page, drawings.figures)
    if _is_scanned(source, page, drawings):
        page.fault = "scanned"
    return page


def _is_scanned(source: Any, page: Page, drawings: Drawings) -> bool:
    if not (drawings.pictured > (0.15 if page.words else 0) or drawings.is_outlined):
        return False
    typed = []
    for turn, words in page.words.items():
        _, top, _, bottom = page.box.turned(turn)
        typed += [word for word in words if abs(2 * word.y - top - bottom) < (1 - 2 * _MARGIN) * (bottom - top)]
    if typed and (drawings.pictured < 0.25 or sum(len(word.text) for word in typed) > _MOST_STAMP_CHARS):
        return False
    scale = _DOTS / max(source.get_size())
    margin = _MARGIN * source.get_height() if page.words and scale * source.get_height() > 10 else 0
    with closing(source.render(scale=scale, crop=(0, margin, 0, margin), grayscale=True, draw_annots=False)) as bitmap:
        ink = bytes(bitmap.buffer).translate(_INKED)
    if not typed:
        return ink.count(1) > _MOST_SPECKS
    # Print is mostly paper, which a photograph behind a title is not, and has more strokes than the typed words make.
    own = scale * sum(len(word.text) * word.size for word in typed)
    return ink.count(1) < 0.4 * len(ink) and ink.count(b"\0\1") > 1.5 * own + _FEWEST_STROKES
