"""Leave out the text that a page holds and does not show.

Colours and places say which text is in doubt. PDFium then draws the page with and without it, and what changes no dot
is hidden. So no rule is needed for gradients, masks, blends or layers, and most pages are never drawn.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from ctypes import addressof, c_ulong, create_string_buffer
from enum import Enum, auto
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.content.drawings import Colour, Drawings, Drawn, fill_of
from ranker.sources.pdf.content.words import letter_boxes, pieces
from ranker.sources.pdf.page import Box, Page, Run

_PAPER = (255, 255, 255, 255)
# Differences of colour, out of 255: text nearer than the first to its ground is drawn, and the second cannot be seen.
_DOUBTFUL, _FAINTEST = 60, 16
_SMALLEST_TYPE = 1.0
_BANDS, _MOST_PATCHES = 64, 2000
_DOTS_A_POINT, _MOST_DOTS = 2.0, 2400
# PDFium gives no letters for text that repeats one of this many pieces before it.
_REPEATS = 5


class Doubt(Enum):
    INVISIBLE = auto()
    #: What OCR laid over or under a scan. The picture shows it.
    RECOGNISED = auto()
    FAINT = auto()
    COVERED = auto()
    #: Clipped, or in a layer. It is kept whole if any of it shows, as a cell's long text is.
    CUT_OFF = auto()


def doubts_of(drawings: Drawings, page: Box) -> dict[int, Doubt]:
    """Return why each piece of text may be hidden, by its handle."""
    bands: dict[int, list[Drawn]] = defaultdict(list)
    largest = sorted([*drawings.patches, *drawings.pictures], key=lambda one: -one.box.area)[:_MOST_PATCHES]
    for patch in sorted(largest, key=lambda one: one.order):
        for band in range(_band(patch.box.top, page), _band(patch.box.bottom, page) + 1):
            bands[band].append(patch)
    pictures, layer, doubts = set(drawings.pictures), [], {}
    line = Box(0, 0, 0, -1)
    for text in drawings.texts:
        box, ink, colour = text.box, calls.object_ink(text.handle), fill_of(text.handle)
        met = bands and [one for one in bands[_band((box.top + box.bottom) / 2, page)] if one.box.meets(box)]
        is_covered = met and met[-1].order > text.order
        if ink == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (ink == raw.FPDF_TEXTRENDERMODE_FILL and not colour[3]):
            behind = [one.box.area for one in met or () if one in pictures]
            doubts[text.handle] = Doubt.RECOGNISED if behind and min(behind) < 0.8 * page.area else Doubt.INVISIBLE
            layer += [text] if behind or drawings.is_outlined else []
        elif ink == raw.FPDF_TEXTRENDERMODE_CLIP:
            continue
        elif is_covered:
            doubts[text.handle] = Doubt.COVERED
            is_under_scan = drawings.pictured > 0.5 and any(one in pictures and one.order > text.order for one in met)
            layer += [text] if is_under_scan else []
        elif _is_faint(colour, box, met or ()):
            doubts[text.handle] = Doubt.FAINT
        elif not page.meets(box):
            # The end of a line that is too long for the page belongs with its start.
            if not (line.top <= box.bottom and box.top <= line.bottom and line.left < box.left < line.right + 20):
                doubts[text.handle] = Doubt.INVISIBLE
        elif calls.clip_size(calls.object_clip(text.handle)) > 0 or _is_optional(text.handle):
            doubts[text.handle] = Doubt.CUT_OFF
        line = line if text.handle in doubts else box
    if 2 * len(layer) > len(drawings.texts):
        doubts |= {text.handle: Doubt.RECOGNISED for text in layer}
    return doubts


def leave_out_hidden(source: Any, text_page: int, page: Page, drawings: Drawings, doubts: dict[int, Doubt]) -> None:
    """Take from the page the words, and the parts of words, that a person would not see."""
    groups = [page.stamps, *page.words.values()]
    if any(word.style.size > 3 * _SMALLEST_TYPE for words in groups for word in words):
        for words in groups:
            words[:] = [word for word in words if word.style.size > _SMALLEST_TYPE]
    if doubts:
        sight = _Sight(source, text_page, page.box, drawings, doubts)
        for turn, words in [(0, page.stamps), *page.words.items()]:
            words[:] = [part for word in words for part in sight.shown(word, turn)]
    page.words = {turn: words for turn, words in page.words.items() if words}


def _band(y: float, page: Box) -> int:
    return int(_BANDS * min(max((y - page.top) / max(page.bottom - page.top, 1), 0), 1))


def _is_faint(colour: Colour, box: Box, behind: Sequence[Drawn]) -> bool:
    if colour == (0, 0, 0, 255) and not behind:
        return False
    grounds = [one.fill for one in behind if one.fill]
    is_known = behind and behind[-1].is_solid and behind[-1].box.holds(box)
    return any(
        max(abs(ours - theirs) for ours, theirs in zip(colour[:3], ground, strict=False)) * colour[3] < 255 * _DOUBTFUL
        for ground in (grounds[-1:] if is_known else [_PAPER, *grounds])
    )


def _is_optional(drawn: int) -> bool:
    for index in range(calls.object_tags(drawn)):
        name, size = create_string_buffer(6), c_ulong()
        calls.tag_name(calls.object_tag(drawn, index), addressof(name), len(name), addressof(size))
        if name.raw == b"O\0C\0\0\0":
            return True
    return False


class _Sight:
    """Tells what shows of the text that is in doubt."""

    def __init__(self, source: Any, text_page: int, page: Box, drawings: Drawings, doubts: dict[int, Doubt]) -> None:
        self._source, self._text_page, self._page, self._doubts = source, text_page, page, doubts
        self._texts, self._boxes = drawings.texts, {text.handle: text.box for text in drawings.texts}
        last = max((one.order for one in drawings.pictures), default=None)
        self._blots = [one.box for one in drawings.patches if one.is_solid and last is not None and one.order > last]
        self._tests: dict[Doubt, Callable[[Box], bool]] = {}

    def shown(self, word: Run, turn: int) -> list[Run]:
        drawn = calls.char_object(self._text_page, word.order)
        doubt = self._doubts.get(drawn)
        if doubt is Doubt.RECOGNISED:
            middle = word.middle.turned(-turn % 4)
            return [] if any(blot.holds(middle) for blot in self._blots[:_MOST_PATCHES]) else [word]
        if doubt is Doubt.INVISIBLE:
            return []
        # This machine may lack a font for it, and then draws nothing in any case.
        if doubt is None or (word.text[0] > "\u024f" and not calls.font_is_embedded(calls.object_font(drawn))):
            return [word]
        if doubt not in self._tests:
            self._tests[doubt] = self._test(doubt)
        shows = self._tests[doubt]
        if doubt is Doubt.CUT_OFF:
            return [word] if shows(self._boxes[drawn]) else []
        boxes = letter_boxes(self._text_page, word, tight=True)
        return [part for part, seen in pieces(self._text_page, word, turn, list(map(shows, boxes))) if seen]

    def _test(self, doubt: Doubt) -> Callable[[Box], bool]:
        """Return a test of whether the text that is in this doubt changes any dot in a box."""
        texts, page = list(self._with_repeats(doubt)), self._page
        top = max(min(text.box.top for text in texts) - 2, page.top)
        bottom = min(max(text.box.bottom for text in texts) + 2, page.bottom)
        scale = min(_DOTS_A_POINT, _MOST_DOTS / max(page.right - page.left, page.bottom - page.top, 1))
        if min(bottom - top, page.right - page.left) * scale < 4:
            return lambda _: False
        before = self._picture(top, bottom, scale)
        for text in texts:
            calls.set_active(text.handle, False)
        changed = abs(before - self._picture(top, bottom, scale)) > _FAINTEST
        for text in texts:
            calls.set_active(text.handle, True)

        def shows(box: Box) -> bool:
            left, right = (max(round((x - page.left) * scale), 0) for x in (box.left, box.right))
            high, low = (max(round((y - top) * scale), 0) for y in (box.top - 1, box.bottom + 1))
            # A neighbour's edge may reach into a wide letter's box, and a narrow letter may be drawn a dot off.
            inset = 1 if right - left > 5 else -1
            return bool(changed[high:low, max(left + inset, 0) : right - inset].any())

        return shows

    def _with_repeats(self, doubt: Doubt) -> Iterator[Drawn]:
        """Yield the text in this doubt, and its copies: a halo or a shadow is drawn first, and has the letters."""
        for at, text in enumerate(self._texts):
            if self._doubts.get(text.handle) is doubt:
                yield text
                for other in self._texts[at + 1 : at + 1 + _REPEATS]:
                    is_alike = all(abs(ours - theirs) < 5 for ours, theirs in zip(text.box, other.box, strict=True))
                    if is_alike and calls.object_text(other.handle, self._text_page, None, 0) <= 2:
                        yield other

    def _picture(self, top: float, bottom: float, scale: float) -> Any:
        source, rotation = self._source, self._source.get_rotation()
        source.set_rotation(0)
        try:
            crop = (0, self._page.bottom - bottom, 0, top - self._page.top)
            with closing(source.render(scale=scale, crop=crop)) as bitmap:
                return bitmap.to_numpy().astype("int16")
        finally:
            source.set_rotation(rotation)
