"""Read a page's words, with the place, direction and style of each."""

import math
import re
import unicodedata
from collections.abc import Container, Sequence
from ctypes import addressof, c_double, c_float, c_int, c_uint, c_ushort, create_string_buffer
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from statistics import median_low
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.content.calls import char_box, char_object, char_origin
from ranker.sources.pdf.content.letters import as_drawn, is_plain, is_unmapped
from ranker.sources.pdf.page import Box, Page, Run, Style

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
_FORCE_BOLD, _FILL_AND_STROKE, _INVISIBLE = 1 << 18, 2, 3
_SLANTED = -1


@dataclass(slots=True, eq=False)
class _Look:
    """One way of drawing letters, and the page's words that are drawn so."""

    style: Style
    turn: int
    font: str
    #: True for the invisible text that OCR lays over a scan.
    is_recognised: bool
    #: True when its font draws ordinary characters as themselves.
    is_plain: bool
    runs: list[Run] = field(default_factory=list)


def read_words(text_page: Any, page: Page, doubtful: Container[int]) -> None:
    """Add the words to the page, and note a fault if many of their characters are unknown.

    A word ends where text that may be hidden, whose handles are `doubtful`, meets other text.
    """
    _Words(text_page, page).read(doubtful)


def letter_boxes(text_page: int, word: Run, *, tight: bool = False) -> list[Box]:
    """Return the room that each of a word's letters takes, or else the box around its ink."""
    boxes, room, ink = [], (c_float * 4)(), (c_double * 4)()
    for index in range(word.order, word.order + len(word.text)):
        if tight:
            at = addressof(ink)
            calls.char_ink(text_page, index, at, at + 16, at + 24, at + 8)
        else:
            char_box(text_page, index, addressof(room))
        left, top, right, bottom = ink if tight else room
        boxes.append(Box(left, -top, right, -bottom) if abs(left + top + right + bottom) < 1e7 else Box(0, 0, 0, 0))
    return boxes


def pieces(text_page: int, word: Run, turn: int, marks: Sequence[bool]) -> list[tuple[Run, bool]]:
    """Divide a word where its letters' marks change, and return each piece with its mark."""
    if len(set(marks)) == 1 or _RIGHT_TO_LEFT.search(word.text):
        return [(word, 2 * sum(marks) >= len(marks))]
    boxes, found = [box.turned(turn) for box in letter_boxes(text_page, word)], []
    for mark, group in groupby(range(len(marks)), marks.__getitem__):
        places = list(group)
        first, last = places[0], places[-1]
        piece = replace(word, text=word.text[first : last + 1], left=boxes[first].left, right=boxes[last].right)
        piece.order, piece.spaced = word.order + first, word.spaced and not first
        found.append((piece, mark))
    return found


class _Words:
    def __init__(self, text_page: Any, page: Page) -> None:
        self._raw, self._handle, self._page = text_page, calls.address(text_page), page
        self._looks: dict[int | None, _Look] = {}
        self._settings: dict[tuple[object, ...], _Look] = {}
        self._point, self._rect, self._matrix = (c_double * 2)(), (c_float * 4)(), (c_float * 6)()
        self._distinct: dict[tuple[Style, int, str, bool], _Look] = {}
        self._text = self._with_accents(self._characters())

    def read(self, doubtful: Container[int]) -> None:
        handle, text, looks, point, rect = self._handle, self._text, self._looks, self._point, self._rect
        x_at, y_at, rect_at = addressof(point), addressof(point) + 8, addressof(rect)
        for found in _WORD.finditer(text):
            first, end = found.span()
            word = found[0]
            last = end - 1 if word[-1] != "\0" else first + len(word.rstrip("\0")) - 1
            opening, closing = char_object(handle, first), char_object(handle, last)
            look = looks.get(opening) or self._look(opening, first)
            if opening != closing and (
                (opening in doubtful) != (closing in doubtful) or not self._is_even(look, closing, first, last)
            ):
                for _, group in groupby(range(first, last + 1), lambda index: char_object(handle, index)):
                    if indices := [index for index in group if text[index] != "\0"]:
                        self._add(indices[0], indices[-1])
                continue
            char_origin(handle, first, x_at, y_at)
            char_box(handle, last, rect_at)
            x, y, right = point[0], point[1], rect[2]
            # Nearly every word is upright and ordinary, and needs no more calls.
            if (
                look.turn
                or not (x < right < 1e6 and y - 1 < rect[1] < 1e6)
                or not look.is_plain
                or _UNUSUAL.search(word)
            ):
                self._add(first, last)
            else:
                look.runs.append(Run(word, x, right, -y, look.style, first, text[first - 1] not in "\n\0"))
        self._hand_over()
        if is_unmapped(text):
            self._page.fault = "unmapped"

    def _characters(self) -> str:
        """Return one character for each of PDFium's indices."""
        count = max(raw.FPDFText_CountChars(self._raw), 0)
        units = (c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._raw, 0, count, units)
        text = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
        if written != count + 1 or len(text) != count:
            text = "".join([chr(calls.char_code(self._handle, index) % 0x110000) for index in range(count)])
        return text.replace("\r\n", "\n\n")

    def _with_accents(self, text: str) -> str:
        """Merge each accent that is drawn over a letter into that letter."""
        characters: list[str] = []
        for found in _ACCENT.finditer(text):
            at = found.start()
            after, before = text[at + 1 : at + 4], text[max(0, at - 3) : at]
            for other in (at + 1 + len(after) - len(after.lstrip()), at - 1 - len(before) + len(before.rstrip())):
                if 0 <= other < len(text) and text[other].isalpha() and self._covers(other, at):
                    characters = characters or list(text)
                    letter = unicodedata.normalize("NFC", characters[other].replace("ı", "i") + _ACCENTS[found[0]])
                    if len(letter) == 1:
                        low, high = (at, other) if at < other else (other + 1, at + 1)
                        characters[low:high], characters[other] = "\0" * (high - low), letter
                        break
        return "".join(characters) or text

    def _covers(self, letter: int, accent: int) -> bool:
        (left, top, right, bottom), mark = self._box(letter), self._box(accent)
        return left < (mark.left + mark.right) / 2 < right and mark.top < bottom and top < mark.bottom

    def _box(self, index: int) -> Box:
        char_box(self._handle, index, addressof(self._rect))
        left, top, right, bottom = self._rect
        return Box(left, -top, right, -bottom)

    def _origin(self, index: int, turn: int) -> Box:
        char_origin(self._handle, index, addressof(self._point), addressof(self._point) + 8)
        x, y = self._point
        return Box(x, -y, x, -y).turned(turn)

    def _is_even(self, look: _Look, closing: int | None, first: int, last: int) -> bool:
        """Tell whether a word that is drawn in several pieces stays on its line, in one size."""
        other = self._looks.get(closing) or self._look(closing, last)
        if other is not look or _DIGIT.search(self._text, first, last):
            return False
        start, end, size = self._origin(first, look.turn), self._origin(last, look.turn), look.style.size
        return abs(end.top - start.top) < 0.1 * size and abs(end.left - start.left) <= 1.1 * size * (last - first)

    def _add(self, first: int, last: int) -> None:
        drawn = char_object(self._handle, first)
        look, word = self._looks.get(drawn) or self._look(drawn, first), self._text[first : last + 1]
        if _RIGHT_TO_LEFT.search(word):
            word = self._from_the_right(first, last, look.turn)
        # Where a character takes two of the indices, they are the halves of a surrogate pair.
        word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        word = as_drawn(word, look.font).strip()
        start, end = self._box(first).turned(look.turn), self._box(last).turned(look.turn)
        y, left = self._origin(first, look.turn).top, min(start.left, end.left)
        if look.turn == 0 and end.top > y and abs(end.left - start.left) < look.style.size / 2:
            # Upright characters that run down the page, in lines from right to left.
            look = self._shared(look.style, 3, look.font, look.is_recognised)
            start, end = start.turned(3), end.turned(3)
            y, left = start.bottom, start.left
        right = max(start.right, end.right, left)
        if word and abs(left) + abs(right) + abs(y) < 1e7:
            spaced = self._text[first - 1].isspace() and self._text[first - 1] != "\n"
            look.runs.append(Run(word, left, right, y, look.style, first, spaced))

    def _from_the_right(self, first: int, last: int, turn: int) -> str:
        """Return a Hebrew or Arabic word in the order of reading. PDFium turns some round once too often."""
        indices = range(first, last + 1)
        word, places = self._text[first : last + 1], [self._origin(index, turn).left for index in indices]
        letters = [places[found.start()] for found in _RIGHT_TO_LEFT.finditer(word)]
        if letters[0] < letters[-1] and not _DIGIT.search(word):
            word, places = word[::-1], places[::-1]
        # Lam and alef are one glyph only in that order.
        word = _ALEF_LAM.sub(lambda two: two[0][:: -1 if places[two.start()] == places[two.end() - 1] else 1], word)
        return unicodedata.normalize("NFKC", word)  # Files often hold the letters' joined forms.

    def _look(self, drawn: int | None, index: int) -> _Look:
        calls.char_matrix(self._handle, index, addressof(self._matrix))
        a, b, c, d, _, _ = self._matrix
        size, ink = calls.char_size(self._handle, index), calls.object_ink(drawn)
        setting = (calls.object_font(drawn), size, ink, a, b, c, d)
        if setting not in self._settings:
            name, flags = create_string_buffer(128), c_int()
            raw.FPDFText_GetFontInfo(self._raw, index, name, len(name), flags)
            font = name.value.decode("latin-1").rpartition("+")[2]
            angle = math.atan2(b * size, a * size) / (math.pi / 2) if math.isfinite((a + b) * size) else 0.0
            size = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
            size = round(size, 1) if 0.1 <= size < 1e4 else 0.1
            bold = bool(_BOLD.search(font) or flags.value & _FORCE_BOLD or ink == _FILL_AND_STROKE)
            # A scan's text is often a few degrees askew.
            is_stamp = abs(angle - round(angle)) > 0.1 or (size >= 36 and self._is_faint(index))
            style = Style(size, bold, bool(_ITALIC.search(font)), bool(_MONO.search(font)))
            look = self._shared(style, _SLANTED if is_stamp else round(angle) % 4, font, ink == _INVISIBLE)
            self._settings[setting] = look
        self._looks[drawn] = look = self._settings[setting]
        return look

    def _shared(self, style: Style, turn: int, font: str, is_recognised: bool) -> _Look:
        key = style, turn, font, is_recognised
        return self._distinct.setdefault(key, _Look(*key, is_plain(font)))

    def _is_faint(self, index: int) -> bool:
        red, green, blue, alpha = (c_uint() for _ in range(4))
        known = raw.FPDFText_GetFillColor(self._raw, index, red, green, blue, alpha)
        # White type is a title on a dark ground.
        return bool(known) and (150 < min(red.value, green.value, blue.value) < 245 or alpha.value < 160)

    def _hand_over(self) -> None:
        page, looks = self._page, [look for look in self._distinct.values() if look.runs]
        guessed = [look.style.size for look in looks if look.is_recognised for _ in look.runs]
        usual = median_low(guessed or [0.0])
        for look in looks:
            style, turn, font, runs = look.style, look.turn, look.font, look.runs
            some = runs[:50]
            width = sum([run.right - run.left for run in some]) / sum([len(run.text) for run in some])
            # A Type 3 font has its own scale, so its stated size can be anything. A letter is about half an em wide.
            if turn != _SLANTED and width > 0.5 and not 0.1 < width / style.size < (2.5 if font else 1.2):
                style = style._replace(size=float(round(2 * width)))
            # OCR guesses each line's size afresh.
            if look.is_recognised and 0.75 * usual < style.size < 1.25 * usual:
                style = style._replace(size=usual)
            for run in runs if style is not look.style else ():
                run.style = style
            (page.stamps if turn == _SLANTED else page.words.setdefault(turn, [])).extend(runs)
        for runs in (page.stamps, *page.words.values()):
            runs.sort(key=attrgetter("order"))
