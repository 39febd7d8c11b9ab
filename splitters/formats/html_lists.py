"""Count an HTML list's items as a browser does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from splitters.clauses import counted

_STYLE = re.compile(r"(?:list-style(?:-type)?\s*+:[^;]{0,60}?|\b)(none|(?:lower|upper)-?(?:alpha|latin|roman))\b", re.I)
_LIST_TAG = re.compile(r"<(/?)(ol|ul|li)\b", re.I)
_WHOLE_NUMBER = re.compile(r"\s*+(-?[0-9]{1,9})\s*+")
#: How far the items of a reversed list are sought.
_MOST_REVERSED_CHARS = 50_000


@dataclass(slots=True)
class Count:
    """An `ol`: its next item's number, and its first sign, which is empty if it shows none."""

    next: int
    step: int
    style: str

    def take(self, given: Mapping[str, str]) -> str:
        """Return the number beside the next item, which has these attributes."""
        value = _number(given.get("value"))
        number = self.next if value is None else value
        self.next = number + self.step
        style = _style(given, self.style)
        return style and f"{counted(number, style)}."


def count_of(given: Mapping[str, str], html: str, after_tag: int) -> Count:
    """Return the count of the list whose opening tag has these attributes."""
    start, is_reversed = _number(given.get("start")), "reversed" in given
    if start is None:
        start = _items(html, after_tag) if is_reversed else 1
    return Count(start, -1 if is_reversed else 1, _style(given, "1"))


def _style(given: Mapping[str, str], inherited: str) -> str:
    if given.get("data-list", "ordered") != "ordered" or "list-unstyled" in given.get("class", ""):
        return ""  # Quill writes every list as an `ol`.
    style = given.get("style", "")
    # Asciidoctor and Sphinx name the style in a class.
    found = _STYLE.search(style[style.find("list-style") :].partition(";")[0]) if "list-style" in style else None
    if found := found or _STYLE.search(given.get("class", "")):
        name = found[1].lower()
        sign = "" if name == "none" else "i" if name.endswith("roman") else "a"
        return sign.upper() if name.startswith("upper") else sign
    return given["type"] if given.get("type") in ("1", "a", "A", "i", "I") else inherited


def _items(html: str, after_tag: int) -> int:
    count = depth = 0
    for tag in _LIST_TAG.finditer(html, after_tag, after_tag + _MOST_REVERSED_CHARS):
        if tag[2].lower() == "li":
            count += not tag[1] and not depth
        elif (depth := depth + (-1 if tag[1] else 1)) < 0 or depth > 8:
            break
    return count


def _number(value: str | None) -> int | None:
    return int(found[1]) if value and (found := _WHOLE_NUMBER.fullmatch(value)) else None
