"""Turn the characters of symbol fonts into the Unicode characters that they look like."""

import re

_UNKNOWN = "\ufffd"
#: Word stores a symbol either as its byte or as that byte above this code point, in the private area.
_PRIVATE = 0xF000
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?", 0x20)),
    **dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x40)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵", 0xA0)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓", 0xC0)),
    **dict(enumerate("◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪", 0xE0)),
    **dict(enumerate("⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF1)),
}
# Of the picture fonts, only what says something in a form or a list: boxes, ticks, bullets, arrows and faces.
_WINGDINGS = {
    **dict(zip(b" (*JKLlmnopqruvwx", " ☎✉☺😐☹●○■☐☐☐☐◆❖◆☒", strict=True)),
    **dict(zip(b"\x9f\xa1\xa7\xa8\xab\xd8\xef\xf0\xf3", "•○▪☐★➢⇦⇨⇔", strict=True)),
    **dict(enumerate("←→↑↓", 0xDF)),
    **dict(enumerate("←→↑↓", 0xE7)),
    **dict(enumerate("✗✓☒☑", 0xFB)),
    **dict(enumerate("①②③④⑤⑥⑦⑧⑨⑩", 0x81)),
}
_WINGDINGS_2 = {0x20: " ", 0xA3: "☐", 0x2A: "☐", 0x97: "•", **dict(enumerate("✗✓☒☑☒☒", 0x4F))}
_FONTS = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings 2": _WINGDINGS_2,
    "wingdings 3": {0x20: " "},
    "webdings": {0x20: " ", 0x61: "✓", 0x63: "☐", 0x72: "✗"},
}
_IN_SYMBOL_FONT = re.compile("[!-~\xa1-\xff\uf020-\uf0ff]")
_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_FIGURES = re.compile(r"[-−–+\d\s,.()*]++")
_FIELD = re.compile(r"""\s*+SYMBOL\s++(0x[\da-f]{1,4}|\d{1,5})\b(?:.{0,40}?\\f\s*+(?:"([^"]*+)"|(\S++)))?""", re.I)


def as_shown(text: str, font: str) -> str:
    """Return text as a person reads it in this font, in which `m` may be `μ`."""
    if (table := _FONTS.get(font.lower())) is None:
        return text
    return _IN_SYMBOL_FONT.sub(lambda found: table.get(ord(found[0]) % _PRIVATE, _UNKNOWN), text)


def raised(text: str) -> str:
    """Return a superscript, so that a power or a citation does not join the number before it: 10², 1887¹,²."""
    return text.translate(_RAISED) if _FIGURES.fullmatch(text) else text


def symbol(code: int, font: str) -> str:
    """Return an inserted symbol. One that is not known still keeps its place, as U+FFFD."""
    if not 0 <= code <= 0x10FFFF or not (chr(code).isprintable() or code >> 8 == _PRIVATE >> 8):
        return _UNKNOWN
    shown = as_shown(chr(code), font)
    return shown if shown.isprintable() else _UNKNOWN


def field_symbol(code: str) -> str:
    """Return the character of a SYMBOL field, which older versions of Word wrote, and nothing for any other field."""
    found = _FIELD.match(code)
    return symbol(int(found[1], 16 if "x" in found[1].lower() else 10), found[2] or found[3] or "") if found else ""
