"""Read a page's words, with the place, direction and style of each."""

import functools
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Sequence
from ctypes import byref, c_int, c_ushort, create_string_buffer
from dataclasses import replace
from itertools import groupby
from statistics import median_low
from typing import Any, NamedTuple

from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.content.calls import char_origin, char_room
from ranker.sources.pdf.content.letters import as_drawn, is_plain, is_unmapped
from ranker.sources.pdf.page import BY_ORDER, NOWHERE, Box, Page, Run

# PDFium leaves \x02 or \ufffe for a hyphen at a line's end, and goes straight on with the next line.
# \0 fills the place of a character that was merged into another, so that the indices hold.
_WORD = re.compile(r"[^ \t\n\xa0\u2002-\u200a\u3000\0][^ \t\n\xa0\u2002-\u200a\u3000\x02\ufffe]*+[\x02\ufffe]?")
_UNUSUAL = re.compile(r"[^ -~¡-¬®-ɏ‐-‧Ͱ-ԯ぀-鿿]")
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644(?!\u0644\u0647)")
_DIGIT = re.compile(r"\d")
_SPACING_ACCENTS = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_MARKS = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip(_SPACING_ACCENTS + _MARKS, _MARKS * 2, strict=True))
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|-bd|(?:cm|sf|ec)(?:ss)?(?:bx|b\d|sx)|lin\w+tb|,b$", re.I)
_ITALIC = re.compile(r"ital|obli|-it\b|(?:cm|sf|ec)(?:bx)?(?:ti|sl)", re.I)
_MONO = re.compile(r"mono(?!type)|courier|consol|typewriter|menlo|nimbusmon|(?:cm|sf|ec|tx|t1x)(?:sl|i|b)?tt", re.I)
_FORCE_BOLD = 1 << 18
# As many right angles as none, so that a stamp is measured as if it were upright.
_SLANTED = 4


class _Look(NamedTuple):
    """One way of drawing letters."""

    font: str
    size: float
    bold: bool
    turn: int
    #: True for the invisible text that OCR lays over a scan.
    is_recognised: bool
    #: True when it is upright, and its font draws ordinary characters as themselves.
    is_plain: bool


class Text:
    """A page's characters, by PDFium's indices."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.drawn = functools.partial(calls.char_object, handle)
        self._looks: dict[object, _Look] = {}
        self._words: dict[_Look, list[Run]] = defaultdict(list)
        count = max(calls.FPDFText_CountChars(handle), 0)
        units = (c_ushort * (2 * count + 1))()
        written = calls.FPDFText_GetText(handle, 0, count, units)
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if written != count + 1 or len(text) != count:
            text = "".join([chr(calls.char_code(handle, index) % 0x110000) for index in range(count)])
        self._text = self._with_accents(text.replace("\r\n", "\n\n"))

    def read(self, page: Page, doubts: Container[int]) -> None:
        """Add the words to the page. One ends where text that may be hidden, by `doubts`, meets other text."""
        handle = self.handle
        text = self._text
        drawn = self.drawn
        looks = self._looks
        for found in _WORD.finditer(text):
            first = found.start()
            word = found[0]
            last = first + len(word.rstrip("\0")) - 1
            opening, closing = drawn(first), drawn(last)
            look = looks.get(opening) or self._look(first)
            if opening != closing and not ((opening in doubts) == (closing in doubts) and self._is_even(first, last)):
                for _, group in groupby(range(first, last + 1), drawn):
                    if indices := [index for index in group if text[index] != "\0"]:
                        self._add(indices[0], indices[-1])
                continue
            x, y = char_origin(handle, first)
            _, top, right, _ = char_room(handle, last)
            # Nearly every word is upright and ordinary, and needs no more calls.
            if look.is_plain and x < right < 1e6 and y - 1 < top < 1e6 and not _UNUSUAL.search(word):
                self._words[look].append(Run(word, x, right, -y, first, text[first - 1] not in "\n\0"))
            else:
                self._add(first, last)
        self._hand_over(page)
        page.fault = "unmapped" if is_unmapped(text) else None

    def box(self, index: int, turn: int = 0) -> Box:
        """Return the room that a character takes."""
        left, top, right, bottom = char_room(self.handle, index)
        return Box(left, -top, right, -bottom).turned(turn) if abs(left + top + right + bottom) < 1e7 else NOWHERE

    def pieces(self, word: Run, turn: int, marks: Sequence[bool]) -> list[tuple[Run, bool]]:
        """Divide a word where its letters' marks change, and return each piece with its mark."""
        if len(set(marks)) == 1 or _RIGHT_TO_LEFT.search(word.text):
            return [(word, 2 * sum(marks) >= len(marks))]
        found = []
        end = 0
        for mark, group in groupby(marks):
            start, end = end, end + len(list(group))
            left = self.box(word.order + start, turn).left
            right = self.box(word.order + end - 1, turn).right
            piece = replace(word, text=word.text[start:end], left=left, right=right, order=word.order + start)
            found.append((replace(piece, spaced=False) if start else piece, mark))
        return found

    def _origin(self, index: int, turn: int) -> Box:
        x, y = char_origin(self.handle, index)
        return Box(x, -y, x, -y).turned(turn)

    def _with_accents(self, text: str) -> str:
        """Merge each accent that is drawn over a letter into that letter."""
        characters = list(text) if _ACCENT.search(text) else [text]
        for found in _ACCENT.finditer(text):
            at = found.start()
            mark = self.box(found.start())
            line = mark._replace(left=mark.middle.left, right=mark.middle.left)
            after, before = text[at + 1 : at + 4], text[max(0, at - 3) : at]
            for other in (at + 1 + len(after) - len(after.lstrip()), at - 1 - len(before) + len(before.rstrip())):
                if 0 <= other < len(text) and text[other].isalpha() and self.box(other).meets(line):
                    letter = unicodedata.normalize("NFC", characters[other].replace("ı", "i") + _ACCENTS[found[0]])
                    if len(letter) == 1:
                        low, high = (at, other) if at < other else (other + 1, at + 1)
                        characters[low:high], characters[other] = "\0" * (high - low), letter
                        break
        return "".join(characters)

    def _is_even(self, first: int, last: int) -> bool:
        """Tell whether a word that is drawn in several pieces stays on its line, in one size."""
        if (look := self._look(first)) != self._look(last) or _DIGIT.search(self._text, first, last):
            return False
        start = self._origin(first, look.turn)
        end = self._origin(last, look.turn)
        size = look.size
        return abs(end.top - start.top) < 0.1 * size and abs(end.left - start.left) <= 1.1 * size * (last - first)

    def _add(self, first: int, last: int) -> None:
        look = self._look(first)
        word = self._text[first : last + 1]
        if _RIGHT_TO_LEFT.search(word):
            word = _from_the_right(word, [self._origin(index, look.turn).left for index in range(first, last + 1)])
        # Where a character takes two of the indices, they are the halves of a surrogate pair.
        word = as_drawn(word.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), look.font).strip()
        start, end = self.box(first, look.turn), self.box(last, look.turn)
        y, left = self._origin(first, look.turn).top, min(start.left, end.left)
        if look.turn == 0 and end.top > y and abs(end.left - start.left) < look.size / 2:
            # Upright characters that run down the page, in lines from right to left.
            look = look._replace(turn=3, is_plain=False)
            start = start.turned(3)
            end = end.turned(3)
            y, left = start.bottom, start.left
        if word and abs(y) < 1e7 and NOWHERE not in (start, end):
            spaced = self._text[first - 1].isspace() and self._text[first - 1] != "\n"
            self._words[look].append(Run(word, left, max(start.right, end.right, left), y, first, spaced))

    def _look(self, index: int) -> _Look:
        """Return how a character is drawn. That is remembered for its piece of text, and for others set alike."""
        if (drawn := self.drawn(index)) in self._looks:
            return self._looks[drawn]
        a, b, c, d, _, _ = calls.char_matrix(self.handle, index)
        size = calls.char_size(self.handle, index)
        ink = calls.FPDFTextObj_GetTextRenderMode(drawn)
        setting = (calls.FPDFTextObj_GetFont(drawn), size, ink, a, b, c, d)
        if setting not in self._looks:
            name, flags = create_string_buffer(128), c_int()
            calls.FPDFText_GetFontInfo(self.handle, index, name, len(name), byref(flags))
            font = name.value.decode("latin-1").rpartition("+")[2]
            angle = math.atan2(b * size, a * size) / (math.pi / 2) if math.isfinite((a + b) * size) else 0.0
            size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
            size = round(size, 1) if 0.1 <= size < 1e4 else 0.1
            bold = bool(_BOLD.search(font) or flags.value & _FORCE_BOLD or ink == raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
            *colour, opacity = calls.colour(drawn)
            # White type is a title on a dark ground, and a scan's text is often a few degrees askew.
            is_stamp = abs(angle - round(angle)) > 0.1 or (size >= 36 and (150 < min(colour) < 245 or opacity < 160))
            turn = _SLANTED if is_stamp else round(angle) % 4
            is_recognised = ink == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            self._looks[setting] = _Look(font, size, bold, turn, is_recognised, not turn and is_plain(font))
        return self._looks.setdefault(drawn, self._looks[setting])

    def _hand_over(self, page: Page) -> None:
        usual = median_low([look.size for look, runs in self._words.items() if look.is_recognised for _ in runs] or [0])
        for (font, size, bold, turn, is_recognised, _), runs in self._words.items():
            width = sum(run.right - run.left for run in runs[:50]) / sum(len(run.text) for run in runs[:50])
            # A Type 3 font has its own scale, so its stated size can be anything. A letter is about half an em wide.
            if turn != _SLANTED and width > 0.5 and not 0.1 < width / size < (2.5 if font else 1.2):
                size = round(2 * width)
            # OCR guesses each line's size afresh.
            if is_recognised and 0.75 * usual < size < 1.25 * usual:
                size = usual
            style = size, bold, bool(_ITALIC.search(font)), bool(_MONO.search(font))
            for run in runs:
                run.size, run.bold, run.italic, run.mono = style
            (page.stamps if turn == _SLANTED else page.words.setdefault(turn, [])).extend(runs)
        for runs in (page.stamps, *page.words.values()):
            runs.sort(key=BY_ORDER)


def _from_the_right(word: str, places: list[float]) -> str:
    """Return a Hebrew or Arabic word in the order of reading. PDFium turns some round once too often."""
    letters = [places[found.start()] for found in _RIGHT_TO_LEFT.finditer(word)]
    if letters[0] < letters[-1] and not _DIGIT.search(word):
        word, places = word[::-1], places[::-1]
    # Lam and alef are one glyph only in that order.
    word = _ALEF_LAM.sub(lambda two: two[0][:: -1 if places[two.start()] == places[two.end() - 1] else 1], word)
    return unicodedata.normalize("NFKC", word)  # Files often hold the letters' joined forms.
