"""Leave out the text that a page holds and does not show.

Colours and places say which text is in doubt. PDFium then draws the page with and without it, and what changes no dot
is hidden. So no rule is needed for gradients, masks, blends or layers, and most pages are never drawn.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from ctypes import byref, c_ulong, create_string_buffer
from typing import Any, Literal

from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.content.drawings import Drawings, Drawn
from ranker.sources.pdf.content.words import Text
from ranker.sources.pdf.page import Box, Page, Run

#: What OCR laid over or under a scan is "recognised": the picture shows it. What is clipped, or in a layer, is
#: "cut off", and is kept whole if any of it shows, as a cell's long text is.
Doubt = Literal["invisible", "recognised", "faint", "covered", "cut off"]

_PAPER = (255, 255, 255, 255)
# Differences of colour, out of 255: text nearer than the first to its ground is drawn, and the second cannot be seen.
_DOUBTFUL, _FAINTEST = 60, 16
_SMALLEST_TYPE = 1.0
_BANDS, _MOST_PATCHES = 64, 2000
_DOTS_A_POINT, _MOST_DOTS = 2.0, 2400
# PDFium gives no letters for text that repeats one of this many pieces before it.
_REPEATS = 5


def doubts_of(drawings: Drawings, page: Box) -> dict[int, Doubt]:
    """Return why each piece of text may be hidden, by its handle."""
    bands: dict[int, list[Drawn]] = defaultdict(list)
    largest = sorted([*drawings.patches, *drawings.pictures], key=lambda one: -one.box.area)[:_MOST_PATCHES]
    for patch in sorted(largest, key=lambda one: one.order):
        for band in range(_band(patch.box.top, page), _band(patch.box.bottom, page) + 1):
            bands[band].append(patch)
    doubts: dict[int, Doubt] = {}
    pictures = set(drawings.pictures)
    layer = []
    line = Box(0, 0, 0, -1)
    for text in drawings.texts:
        drawn = text.handle
        box = text.box
        ink = calls.FPDFTextObj_GetTextRenderMode(drawn)
        colour = calls.colour(drawn)
        met = [one for one in bands[_band((box.top + box.bottom) / 2, page)] if one.box.meets(box)] if bands else []
        if ink == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (ink == raw.FPDF_TEXTRENDERMODE_FILL and not colour[3]):
            behind = [one.box.area for one in met if one in pictures]
            doubts[drawn] = "recognised" if behind and min(behind) < 0.8 * page.area else "invisible"
            if behind or drawings.is_outlined:
                layer.append(drawn)
        elif ink == raw.FPDF_TEXTRENDERMODE_CLIP:
            continue
        elif met and met[-1].order > text.order:
            doubts[drawn] = "covered"
            is_under_scan = drawings.pictured > 0.5 and any(one in pictures and one.order > text.order for one in met)
            if is_under_scan:
                layer.append(drawn)
        elif (met or colour != calls.BLACK) and _is_faint(colour, box, met):
            doubts[drawn] = "faint"
        elif not page.meets(box):
            # The end of a line that is too long for the page belongs with its start.
            if not (line.top <= box.bottom and box.top <= line.bottom and line.left < box.left < line.right + 20):
                doubts[drawn] = "invisible"
        elif calls.FPDFClipPath_CountPaths(calls.FPDFPageObj_GetClipPath(drawn)) > 0 or _is_optional(drawn):
            doubts[drawn] = "cut off"
        if drawn not in doubts:
            line = box
    return doubts | dict.fromkeys(layer if 2 * len(layer) > len(drawings.texts) else (), "recognised")


def _band(y: float, page: Box) -> int:
    return int(_BANDS * min(max((y - page.top) / max(page.bottom - page.top, 1), 0), 1))


def _is_faint(colour: Sequence[int], box: Box, behind: Sequence[Drawn]) -> bool:
    grounds = [one.fill for one in behind if one.fill]
    is_known = behind and behind[-1].is_solid and behind[-1].box.holds(box)
    return any(
        max(abs(ours - theirs) for ours, theirs in zip(colour[:3], ground, strict=False)) * colour[3] < 255 * _DOUBTFUL
        for ground in (grounds[-1:] if is_known else [_PAPER, *grounds])
    )


def _is_optional(drawn: int) -> bool:
    for index in range(calls.FPDFPageObj_CountMarks(drawn)):
        name = create_string_buffer(6)
        calls.FPDFPageObjMark_GetName(calls.FPDFPageObj_GetMark(drawn, index), name, len(name), byref(c_ulong()))
        if name.raw == b"O\0C\0\0\0":
            return True
    return False


def leave_out_hidden(source: Any, text: Text, page: Page, drawings: Drawings, doubts: dict[int, Doubt]) -> None:
    """Take from the page the words, and the parts of words, that a person would not see."""
    boxes = {one.handle: one.box for one in drawings.texts} if doubts else {}
    last = max((one.order for one in drawings.pictures), default=math.inf)
    blots = [one.box for one in drawings.patches if one.is_solid and one.order > last][:_MOST_PATCHES]
    sight = functools.cache(lambda doubt: _sight(source, page.box, [*_with_repeats(text, drawings, doubts, doubt)]))

    def shown(word: Run, turn: int) -> list[Run]:
        drawn = text.drawn(word.order)
        doubt = doubts.get(drawn)
        if doubt == "recognised":
            return [] if any(blot.holds(word.middle.turned(-turn)) for blot in blots) else [word]
        if doubt == "invisible":
            return []
        # This machine may lack a font for letters past the Latin ones, and then draws nothing in any case.
        if not doubt or (word.text[0] > "ɏ" and not calls.FPDFFont_GetIsEmbedded(calls.FPDFTextObj_GetFont(drawn))):
            return [word]
        if doubt == "cut off":
            return [word] if sight(doubt)(boxes[drawn]) else []
        inks = (calls.char_ink(text.handle, index) for index in range(word.order, word.order + len(word.text)))
        marks = [sight(doubt)(calls.around(left, low, right, high)) for left, right, low, high in inks]
        return [part for part, is_seen in text.pieces(word, turn, marks) if is_seen]

    groups = [(0, page.stamps), *page.words.items()]
    least = _SMALLEST_TYPE if any(word.size > 3 * _SMALLEST_TYPE for _, words in groups for word in words) else 0
    for turn, words in groups:
        words[:] = [word for word in words if word.size > least]
        words[:] = [part for word in words for part in shown(word, turn)] if doubts else words
    page.words = {turn: words for turn, words in page.words.items() if words}


def _with_repeats(text: Text, drawings: Drawings, doubts: dict[int, Doubt], doubt: Doubt) -> Iterator[Drawn]:
    """Yield the text in one doubt, and its copies: a halo or a shadow is drawn first, and has the letters."""
    for at, one in enumerate(drawings.texts):
        if doubts.get(one.handle) == doubt:
            yield one
            for other in drawings.texts[at + 1 : at + 1 + _REPEATS]:
                is_alike = all(abs(ours - theirs) < 5 for ours, theirs in zip(one.box, other.box, strict=True))
                if is_alike and calls.FPDFTextObj_GetText(other.handle, text.handle, None, 0) <= 2:
                    yield other


def _sight(source: Any, page: Box, texts: Sequence[Drawn]) -> Callable[[Box], bool]:
    """Return a test of whether these pieces of text change any dot in a box."""
    top = max(min(text.box.top for text in texts) - 2, page.top)
    bottom = min(max(text.box.bottom for text in texts) + 2, page.bottom)
    scale = min(_DOTS_A_POINT, _MOST_DOTS / max(*page.sides, 1))
    if min(bottom - top, page.right - page.left) * scale < 4:
        return lambda _: False
    crop = (0, page.bottom - bottom, 0, top - page.top)
    pictures = []
    for is_active in (False, True):
        for text in texts:
            calls.FPDFPageObj_SetIsActive(text.handle, is_active)
        with closing(source.render(scale=scale, rotation=-source.get_rotation() % 360, crop=crop)) as bitmap:
            pictures.append(bitmap.to_numpy().astype("int16"))
    changed = abs(pictures[0] - pictures[1]) > _FAINTEST

    def shows(box: Box) -> bool:
        left, right = (max(round((x - page.left) * scale), 0) for x in (box.left, box.right))
        high, low = (max(round((y - top) * scale), 0) for y in (box.top - 1, box.bottom + 1))
        # A neighbour's edge may reach into a wide letter's box, and a narrow letter may be drawn a dot off.
        inset = 1 if right - left > 5 else -1
        return bool(changed[high:low, max(left + inset, 0) : right - inset].any())

    return shows
