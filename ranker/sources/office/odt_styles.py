"""Resolve what an OpenDocument's styles say about its words, where anydoc overlooks it."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from ranker.sources.symbols import as_shown, raised

_OASIS = "{{urn:oasis:names:tc:opendocument:xmlns:{}:1.0}}"
DRAW, TABLE, TEXT, STYLE, _FO = map(_OASIS.format, ("drawing", "table", "text", "style", "xsl-fo-compatible"))
_SIZE = re.compile(r"(\d{1,3}(?:\.\d++)?)(pt|%)")
_HEADING = re.compile(r"Heading_20_([1-9])")
_MOST_PARENTS = 10


class Style(NamedTuple):
    is_hidden: bool = False
    is_raised: bool = False
    is_bold: bool = False
    font: str = ""
    points: float = 12
    #: The level of a heading's style, which some programs give to an ordinary paragraph.
    level: int = 0
    is_title: bool = False
    #: False for a style that takes a heading out of the chapter numbering.
    is_numbered: bool = True

    def shown(self, text: str) -> str:
        """Return text in this style as it is seen."""
        return "" if self.is_hidden else as_shown(raised(text) if self.is_raised else text, self.font)


class Styles:
    def __init__(self, roots: Iterable[Any]) -> None:
        self._roots = list(roots)
        self._styles = {style.get(f"{STYLE}name"): style for style in self.declared(f"{STYLE}style")}
        self._resolved = cache(self._named)

    def declared(self, tag: str) -> list[Any]:
        """Return the elements with this tag, among the common styles and the document's own."""
        return [one for root in self._roots for one in root.iter(tag)]

    def of(self, element: Any, outer: Style) -> Style:
        """Return the style of an element that stands in one of the `outer` style."""
        if element.tag == f"{TEXT}note":
            return Style(outer.is_hidden)
        if element.tag == f"{TEXT}section" and element.get(f"{TEXT}display") == "none":
            return Style(is_hidden=True)
        name = element.get(f"{TEXT}style-name")
        return outer if name is None else self._resolved(name, outer, _MOST_PARENTS)

    def _named(self, name: str, outer: Style, parents: int) -> Style:
        if (style := self._styles.get(name)) is None or not parents:
            return outer
        found = self._named(style.get(f"{STYLE}parent-style-name", ""), outer, parents - 1)
        if heading := _HEADING.fullmatch(name):
            found = found._replace(level=int(heading[1]))
        elif name == "Title":
            found = found._replace(level=1, is_title=True)
        if (listed := style.get(f"{STYLE}list-style-name")) is not None or heading:
            found = found._replace(is_numbered=listed != "")
        if (own := style.find(f"{STYLE}text-properties")) is None:
            return found
        position, weight = own.get(f"{STYLE}text-position"), own.get(f"{_FO}font-weight")
        if size := _SIZE.fullmatch(own.get(f"{_FO}font-size", "")):
            found = found._replace(points=min(999, float(size[1]) * (1 if size[2] == "pt" else found.points / 100)))
        return found._replace(
            is_hidden=found.is_hidden or own.get(f"{TEXT}display") == "none",
            is_raised=found.is_raised if position is None else not position.startswith(("sub", "-", "0")),
            is_bold=found.is_bold if weight is None else weight in ("bold", "600", "700", "800", "900"),
            # A font that is declared twice gets a number.
            font=own.get(f"{STYLE}font-name", found.font).replace("Symbol1", "Symbol"),
        )
