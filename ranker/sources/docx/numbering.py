"""Count numbered paragraphs as Word does (ECMA-376 part 1, section 17.9)."""

import re
from typing import Any, NamedTuple

from ranker.sources.docx.numerals import numeral
from ranker.sources.docx.styles import VALUE, Style, Styles, W, has, value, whole
from ranker.sources.office.shapes import BOXES

_DEPTHS = range(9)
#: A label is repeated in every paragraph of its list.
_MOST_LABEL_CHARS = 100


class Number(NamedTuple):
    """A paragraph's place in a list."""

    depth: int
    #: Such as `7.2` or `(a)`. Empty for a bullet.
    label: str = ""


class _Level(NamedTuple):
    form: str
    pattern: str
    start: int
    #: It starts again after a paragraph that is less deep than this.
    restarts_above: int
    #: "Legal" numbering writes the levels above in digits too: Article IV, then 4.1.
    is_legal: bool
    style: str | None


class Numbering:
    """One document's lists, and how far each has counted."""

    def __init__(self, numbering: Any, styles: Styles) -> None:
        definitions = {one.get(f"{W}abstractNumId", ""): one for one in numbering.iterchildren(f"{W}abstractNum")}
        lists = {one.get(f"{W}numId", ""): one for one in numbering.iterchildren(f"{W}num")}
        defined_by = {name: value(one, "abstractNumId") for name, one in lists.items()}
        shared = {name: _List(_levels(one), {}, set()) for name, one in definitions.items()}
        # A definition may only name a list style, whose own list has the levels.
        for name, one in definitions.items():
            source = defined_by.get(styles.named(value(one, "numStyleLink")).settings.get("numId"))
            shared[name] = shared.get(source, shared[name])
        self._lists = {name: shared[of].overridden(lists[name]) for name, of in defined_by.items() if of in shared}

    def count(self, style: Style, own: dict[str, str]) -> Number | None:
        """Return the number of the next paragraph, which has this style and its `own` settings, if it is in a list."""
        if (name := own.get("numId", style.settings.get("numId", "0"))) == "0":
            return None
        listed = self._lists.get(name) or _List({}, {}, set())
        tied = (depth for depth, level in listed.levels.items() if style.id and level.style == style.id)
        depth = min(max(whole(own.get("ilvl"), next(tied, whole(style.settings.get("ilvl")))), 0), _DEPTHS[-1])
        return Number(depth, listed.next_label(depth) if depth in listed.levels else "")


class _List(NamedTuple):
    levels: dict[int, _Level]
    #: The last count at each depth. Lists with one definition share it, and so continue one another.
    counts: dict[int, int]
    #: The depths at which this list's first paragraph starts again.
    restarts: set[int]

    def overridden(self, element: Any) -> "_List":
        levels = dict(self.levels)
        restarts = set()
        for override in element.iterchildren(f"{W}lvlOverride"):
            levels |= _levels(override)
            depth, start = whole(override.get(f"{W}ilvl")), value(override, "startOverride")
            if start is not None and depth in levels:
                levels[depth] = levels[depth]._replace(start=whole(start))
                restarts.add(depth)
        return _List(levels, self.counts, restarts)

    def next_label(self, depth: int) -> str:
        own = self.levels[depth]
        counts = self.counts
        shown = {}
        counts[depth] = own.start if depth in self.restarts else counts.get(depth, own.start - 1) + 1
        self.restarts.discard(depth)
        for other, level in self.levels.items():
            if other <= depth:
                # A level that was passed over counts as begun: 1.1.1 is followed by 1.2.
                form = "decimal" if own.is_legal and level.form != "decimalZero" else level.form
                shown[f"%{other + 1}"] = numeral(counts.setdefault(other, level.start), form)
            elif depth < level.restarts_above:
                counts.pop(other, None)
        if own.form == "bullet":
            return own.pattern if own.pattern in BOXES else ""
        return " ".join(re.sub("%[1-9]", lambda one: shown.get(one[0], ""), own.pattern).split())[:_MOST_LABEL_CHARS]


def _levels(holder: Any) -> dict[int, _Level]:
    levels = {}
    for level in holder.iterchildren(f"{W}lvl"):
        if (depth := whole(level.get(f"{W}ilvl"))) in _DEPTHS:
            # A custom format stands in a wrapper, before a plain one for older readers.
            form: Any = next(level.iter(f"{W}numFmt"), {})
            levels[depth] = _Level(
                form=form.get(f"{W}format") or form.get(VALUE) or "decimal",
                pattern=(value(level, "lvlText") or "")[:_MOST_LABEL_CHARS],
                start=whole(value(level, "start")),
                restarts_above=whole(value(level, "lvlRestart"), depth),
                is_legal=has(level, "isLgl"),
                style=value(level, "pStyle"),
            )
    return levels
