"""Recognise the numbers that a page shows beside its text: footnote marks, and the line numbers of code."""

import re
from itertools import pairwise

_TAG = re.compile(r"<[^<>]*+>")
_NOTE_LINK = re.compile(r"""doc-noteref|footnote|endnote|noteref|fnref|href=["']?#_?(?:fn|ftn|edn)[\d:_-]""", re.I)
_NOTE_CLASS = re.compile(r"""class=["']?[^"'>]{0,100}(?:footnote|endnote|noteref|fnref|reference)""", re.I)
_INNER_LINK = re.compile(r"""<a\s[^<>#]*+#""", re.I)
_SIGN = r"(?:(?<=\[)[a-z]{1,4} )?\d{1,4}(?:\.\d{1,3})?|[a-z]|[ivx]{2,4}|[*†‡§]{1,3}"
_NOTE_SIGNS = re.compile(rf"(?:[\[(]?(?:{_SIGN})(?!\w)[\])]?[,;–\s-]*+){{1,8}}+")
_ENDS = {"a": re.compile(r"</a\s*+>", re.I), "sup": re.compile(r"</sup\s*+>", re.I)}
_MOST_MARK_CHARS = 600
_RAISED = re.compile(r"\s*+(?:<(?:span|small)\b[^<>]*+>\s*+)*+\[?<sup\b", re.I)

_RAISED_NUMBER = re.compile(r"[-−]?\d")
_RAISED_SIGN = re.compile(r"\d|[a-z]</", re.I)
# A unit or a variable is short, so what is raised after it is a power.
_WORD_END = re.compile(r"(?:[^\W\d_]{4}|[.,;:!?”\"])\Z")
# An ordinal, as in 2e or 1o, is the other thing that a raised letter can be.
_NUMBER_AND_LETTER = re.compile(r"\d{3}[a-z]</|\d[b-df-np-z]</")

# The names that Pygments, Chroma, Rouge, highlight.js, Prism, Doxygen, rustdoc and Org give.
_GUTTER = re.compile(
    r"""[\s"'=-](?:linenos?|linenodiv|linenr|line-?num(?:ber)?s?|ln-numbers|lnt?|gutter|blob-num)(?![^\s"'>])""", re.I
)
_UNSELECTABLE = re.compile(r"user-select:\s*+none|data-nosnippet")
_ONLY_NUMBERS = {
    name: re.compile(rf"(?:[\s\d:.|]|&nbsp;|&#160;|<(?!/?{name}\b)[^<>]*+>)*+</{name}\s*+>", re.I)
    for name in ("span", "a", "font")
}
_NUMBERS = re.compile(r"\d{1,9}+[:.]?(?:\s++\d{1,9}+[:.]?)*+")


def mark_end(html: str, name: str, attributes: str, after_tag: int, *, code: bool) -> int:
    """Return where a footnote mark or line number ends, if this opening tag starts one, and otherwise 0."""
    numbers = _ONLY_NUMBERS[name].match(html, after_tag) if name in _ONLY_NUMBERS else None
    if numbers and (_GUTTER.search(attributes) or (code and _UNSELECTABLE.search(attributes))):
        return numbers.end()
    if name == "a" and not ("#" in attributes and (_RAISED.match(html, after_tag) or _NOTE_LINK.search(attributes))):
        return 0
    if name not in _ENDS or not (end := _ENDS[name].search(html, after_tag, after_tag + _MOST_MARK_CHARS)):
        return 0
    inside = html[after_tag : end.start()]
    if name == "sup" and not (_INNER_LINK.search(inside) or _NOTE_CLASS.search(attributes)):
        return 0
    shown = _TAG.sub("", inside).replace("&#91;", "[").replace("&#93;", "]").replace("&nbsp;", " ")
    return end.end() if _NOTE_SIGNS.fullmatch(shown.strip()) else 0


def before_raised(before: str, html: str, after_tag: int) -> str:
    """Return what keeps raised text from joining the text before it, as 10³ would become 103."""
    raised = html[after_tag : after_tag + 3]
    if before[-1:].isdigit():
        return "^" if _RAISED_NUMBER.match(raised) or _NUMBER_AND_LETTER.search(before[-3:] + raised) else ""
    return " " if _RAISED_SIGN.match(raised) and _WORD_END.search(before[-4:]) else ""


def are_line_numbers(numbers: str, their_tags: str, code: str, between: str) -> bool:
    """Say whether a block only numbers the lines of the code after it, by its class or from the cell beside it."""
    if not _NUMBERS.fullmatch(numbers):
        return False
    if _GUTTER.search(their_tags):
        # Prism gives such a class to the code itself.
        return not _GUTTER.search(between)
    counted = [int(number.rstrip(":.")) for number in numbers.split()]
    is_beside = "<td" in between and "<tr" not in between
    counts_up = all(after == before + 1 for before, after in pairwise(counted))
    return is_beside and counts_up and 1 < len(counted) == code.count("\n") + 1


def is_gutter_cell(words: str, attributes: str, next_attributes: str) -> bool:
    """Say whether a table's cell holds line numbers. An invoice has those too, but no code beside them."""
    is_code_next = "code" in next_attributes or "line-content" in next_attributes
    return is_code_next and bool(_GUTTER.search(attributes) and _NUMBERS.fullmatch(words))
