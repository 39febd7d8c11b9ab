"""Say which letters a font's codes draw, where the file leaves that out."""

import re
import unicodedata

from ranker.sources.symbols import as_shown

_UNMAPPED = re.compile(r"[\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_PRIVATE = re.compile(r"[\uf020-\uf0ff]")
_PICTORIAL = re.compile(r"dings|dingbats", re.I)
_SYMBOLIC = re.compile(r"symbol|wingdings[ -]?[23]?|webdings", re.I)
_WINGDINGS_MARKS = frozenset("\uf076\uf0a7\uf0a8\uf0d8\uf0fb\uf0fc\uf0fd\uf0fe")
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_LETTERS: dict[int, str] = {
    # A sign that is not known keeps its place, or "−5" and "50 µg" would say something else.
    **dict.fromkeys(_CONTROLS, "\ufffd"),
    **dict.fromkeys([0, 0x0D, 0x200B, 0xFEFF, 0xFFFF], ""),
    **dict.fromkeys([0x02, 0xAD, 0xFFFE], "-"),
    **dict.fromkeys([0x2028, 0x2029], " "),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},
}
# TeX's bitmap fonts have no names and no map to Unicode. These are codes of its two encodings.
_TEX_LETTERS = _LETTERS | {0x10: "“", 0x11: "”", 0x15: "–", 0x16: "—", 0x88: "•"}
_TEX_LETTERS |= {code: text for start in (0x0B, 0x1B) for code, text in enumerate(_LIGATURES, start)}
# The pieces of TeX's tall brackets say nothing.
_BRACKET_PIECES = _LETTERS | dict.fromkeys(_CONTROLS, "")


def is_plain(font: str) -> bool:
    """Tell whether a font draws ordinary characters as themselves."""
    return bool(font) and not _PICTORIAL.search(font)


def as_drawn(word: str, font: str) -> str:
    """Return a word as it looks in the named font."""
    # LibreOffice draws both Symbol and Wingdings in this font, but the latter mostly as bullets.
    if font.startswith("OpenSymbol"):
        font = "Wingdings" if word in _WINGDINGS_MARKS else "Symbol"
    if named := _SYMBOLIC.match(font):
        family = re.sub(r"[ -]?(\d)", r" \1", named[0].rstrip(" -"))
        # Word puts a symbol font's codes in the private area. PDFium itself knows the plain codes of Symbol.
        word = _PRIVATE.sub(lambda found: as_shown(found[0], family), word)
        word = as_shown(word, family) if _PICTORIAL.search(font) else word
    if len(word) == 1 and _PICTORIAL.search(font) and not "\u2190" <= word <= "\u27bf":
        return "•"
    return word.translate(_TEX_LETTERS if not font else _BRACKET_PIECES if "CMEX" in font.upper() else _LETTERS)


def is_unmapped(text: str) -> bool:
    """Tell whether so many of a page's characters are unknown that it cannot be said to have been read."""
    return len(_UNMAPPED.findall(text)) > min(20 + 0.2 * len(text), 2 + 0.5 * len(text))
