"""Count numbered paragraphs as Word does (ECMA-376 part 1, section 17.9)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ranker.sources.docx.elements import VALUE, W, child, is_on, value, whole
from ranker.sources.docx.numerals import numeral
from ranker.sources.docx.styles import Styles
from ranker.sources.office.shapes import BOXES

_DEPTHS = range(9)
_PLACEHOLDER = re.compile(r"%([1-9])")
#: A label is repeated in every paragraph of its list.
_MOST_LABEL_CHARS = 100


class Number(NamedTuple):
    """A paragraph's place in a list."""

    depth: int
    #: Such as `7.2` or `(a)`. Empty for a bullet.
    label: str = ""


@dataclass(frozen=True, slots=True)
class _Level:
    form: str = "bullet"
    pattern: str = ""
    start: int = 0
    #: It starts again after a paragraph that is less deep than this.
    restarts_above: int = len(_DEPTHS)
    #: "Legal" numbering writes the levels above in digits too: Article IV, then 4.1.
    is_legal: bool = False
    style: str | None = None


@dataclass(slots=True)
class _List:
    levels: dict[int, _Level]
    #: The last count at each depth. Lists with one definition share it, and so continue one another.
    counts: dict[int, int]
    #: The depths at which this list's first paragraph starts again.
    restarts: set[int]


class Numbering:
    """One document's lists, and how far each has counted."""

    def __init__(self, numbering: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str, _List] = {}
        if numbering is None:
            return
        definitions = {one.get(f"{W}abstractNumId"): one for one in numbering.iterchildren(f"{W}abstractNum")}
        lists = {one.get(f"{W}numId"): one for one in numbering.iterchildren(f"{W}num")}
        defined_by = {name: value(one, "abstractNumId") for name, one in lists.items()}
        shared: dict[str | None, tuple[dict[int, _Level], dict[int, int]]] = {
            name: (_levels(one.iterchildren(f"{W}lvl")), {}) for name, one in definitions.items()
        }
        # A definition may only name a list style, whose own list has the levels.
        linked = {name: value(one, "numStyleLink") for name, one in definitions.items()}
        for name, style in linked.items():
            if style and (source := defined_by.get(styles.setting(style, "numPr", "numId"))) in shared:
                shared[name] = shared[source]
        for name, one in lists.items():
            self._lists[name] = _overridden(one, *shared.get(defined_by[name], ({}, {})))

    def count(self, paragraph: Any) -> Number | None:
        """Return the number of the next paragraph in the document, if it is in a list."""
        style = self._styles.of(paragraph)
        name = self._styles.paragraph_setting(paragraph, style, "numPr", "numId")
        if name in (None, "0"):
            return None
        own = self._lists.get(name or "") or _List({}, {}, set())
        given = value(paragraph, "pPr", "numPr", "ilvl")
        tied = next((depth for depth, level in own.levels.items() if style and level.style == style), None)
        inherited = whole(self._styles.setting(style, "numPr", "ilvl")) if tied is None else tied
        depth = min(max(whole(given, inherited), 0), _DEPTHS[-1])
        if depth not in own.levels:
            return Number(depth)
        _advance(own, depth)
        return Number(depth, _label(own, depth))


def _levels(elements: Iterable[Any]) -> dict[int, _Level]:
    return {
        depth: _Level(
            form=_form(level),
            pattern=(value(level, "lvlText") or "")[:_MOST_LABEL_CHARS],
            start=whole(value(level, "start")),
            restarts_above=whole(value(level, "lvlRestart"), depth),
            is_legal=(legal := child(level, "isLgl")) is not None and is_on(legal.get(VALUE)),
            style=value(level, "pStyle"),
        )
        for level in elements
        if (depth := whole(level.get(f"{W}ilvl"))) in _DEPTHS
    }


def _form(level: Any) -> str:
    # A custom format stands in a wrapper, before a plain one for older readers.
    found: Any = next(level.iter(f"{W}numFmt"), {})
    return found.get(f"{W}format") or found.get(VALUE) or "decimal"


def _overridden(element: Any, levels: dict[int, _Level], counts: dict[int, int]) -> _List:
    own = _List(dict(levels), counts, set())
    for override in element.iterchildren(f"{W}lvlOverride"):
        own.levels |= _levels(override.iterchildren(f"{W}lvl"))
        depth, start = whole(override.get(f"{W}ilvl")), value(override, "startOverride")
        if start is not None and depth in own.levels:
            own.levels[depth] = replace(own.levels[depth], start=whole(start))
            own.restarts.add(depth)
    return own


def _advance(own: _List, depth: int) -> None:
    if depth in own.restarts:
        own.restarts.remove(depth)
        own.counts.pop(depth, None)
    for other, level in own.levels.items():
        if other < depth:
            # A level that was passed over counts as begun: 1.1.1 is followed by 1.2.
            own.counts.setdefault(other, level.start)
        elif other == depth:
            own.counts[other] = own.counts.get(other, level.start - 1) + 1
        elif depth < level.restarts_above:
            own.counts.pop(other, None)


def _label(own: _List, depth: int) -> str:
    level = own.levels[depth]

    def written(placeholder: re.Match[str]) -> str:
        other = int(placeholder[1]) - 1
        if other > depth or other not in own.levels:
            return ""
        form = own.levels[other].form
        return numeral(own.counts[other], "decimal" if level.is_legal and form != "decimalZero" else form)

    if level.form == "bullet":
        return level.pattern if level.pattern in BOXES else ""
    return " ".join(_PLACEHOLDER.sub(written, level.pattern).split())[:_MOST_LABEL_CHARS]
