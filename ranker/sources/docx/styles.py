"""Read WordprocessingML's settings, and work out a paragraph's or a run's from its own, its styles and the defaults."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
#: Deleted text, formatting, ruby readings, and the second copy of a drawing that is kept for old readers.
UNSEEN = frozenset((_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))))

#: A paragraph's style and a run's style cancel each other out where both turn one of these on.
_SWITCHES = frozenset(("b", "bCs", "caps", "vanish", "strike", "dstrike", "rtl", "cs"))
_VALUES = {W + name: name for name in ("sz", "szCs", "vertAlign", "rStyle", "jc", "outlineLvl", "numId", "ilvl")}
_FONT_NAMES = (f"{W}asciiTheme", f"{W}ascii", f"{W}hAnsi")
_MOST_STYLE_DEPTH = 10


class Font(NamedTuple):
    """How a run is set."""

    name: str
    half_points: int
    is_bold: bool
    is_capitals: bool
    is_raised: bool
    is_struck: bool
    is_hidden: bool


class Style(NamedTuple):
    id: str | None
    #: Its name and those of the styles that it is based on, in lower case.
    names: list[str]
    settings: dict[str, str]


class Styles:
    """One document's styles."""

    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(f"{W}styleId", ""): style for style in styles.iterchildren(f"{W}style")}
        usual = (one for one in styles.iterfind(f"*[@{W}type='paragraph']") if is_on(one.get(f"{W}default", "0")))
        self._usual = next((one.get(f"{W}styleId") for one in usual), None)
        self._defaults = dict(settings(child(styles, "docDefaults", "rPrDefault", "rPr")))
        # A document has few styles and fonts, and asks about them for every run.
        self.named = cache(self._inherited)
        self._font = cache(self._combined)

    def of(self, paragraph: Any) -> Style:
        name = value(paragraph, "pPr", "pStyle")
        return self.named(name if name in self._by_id else self._usual)

    def font(self, run: Any, style: Style) -> Font:
        """Return the font of a run, or of a paragraph's mark, in a paragraph of this style."""
        return self._font(style.id, tuple(settings(child(run, "rPr"))))

    def _inherited(self, name: str | None, depth: int = 0) -> Style:
        # Styles can be based on one another in a circle.
        if (style := self._by_id.get(name)) is None or depth == _MOST_STYLE_DEPTH:
            return Style(name, [], {})
        base = self._inherited(value(style, "basedOn"), depth + 1)
        own = dict(settings(child(style, "pPr"))) | dict(settings(child(style, "rPr")))
        return Style(name, [(value(style, "name") or "").lower(), *base.names], base.settings | own)

    def _combined(self, style: str | None, own: tuple[tuple[str, str], ...]) -> Font:
        of_paragraph = self.named(style).settings
        of_run = self.named(dict(own).get("rStyle")).settings
        found = self._defaults | of_paragraph | of_run
        for name in _SWITCHES & of_paragraph.keys() & of_run.keys():
            found[name] = "on" if of_paragraph[name] != of_run[name] else "off"
        found |= own
        # Arabic, Hebrew and Thai have a size and a weight of their own.
        script = "Cs" if "on" in (found.get("rtl"), found.get("cs")) else ""
        return Font(
            name=found.get("rFonts", ""),
            half_points=whole(found.get(f"sz{script}", "").partition(".")[0], 20),
            is_bold=found.get(f"b{script}") == "on",
            is_capitals=found.get("caps") == "on",
            is_raised=found.get("vertAlign") == "superscript",
            is_struck="on" in (found.get("strike"), found.get("dstrike")),
            is_hidden=found.get("vanish") == "on",
        )


def settings(holder: Any) -> Iterator[tuple[str, str]]:
    """Yield the settings in a `pPr` or an `rPr` that bear on what is read."""
    if holder is None:
        return
    for element in holder.iterchildren(f"{W}*"):
        if (tag := element.tag) in _VALUES:
            yield _VALUES[tag], element.get(VALUE, "")
        elif (name := tag.removeprefix(W)) in _SWITCHES:
            yield name, "on" if is_on(element.get(VALUE)) else "off"
        elif name == "numPr":
            yield from settings(element)
        # One that names only the font of another script leaves this one as it was.
        elif name == "rFonts" and (font := next(filter(None, map(element.get, _FONT_NAMES)), None)):
            yield name, font


def outermost(parent: Any, *names: str) -> Iterator[Any]:
    """Yield the outermost descendants with one of the names, through wrappers such as content controls."""
    for element in parent.iterchildren("*"):
        if element.tag.removeprefix(W) in names:
            yield element
        elif len(element) and element.tag not in UNSEEN:
            yield from outermost(element, *names)


def child(element: Any, *path: str) -> Any:
    """Return the first element along the path, or None. lxml's `find` takes several times as long."""
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return element


def value(element: Any, *path: str) -> str | None:
    """Return the value of the element at the path."""
    found = child(element, *path)
    return None if found is None else found.get(VALUE)


def has(element: Any, *path: str) -> bool:
    """Say whether there is a switch at the path, and it is on."""
    switch = child(element, *path)
    return switch is not None and is_on(switch.get(VALUE))


def whole(text: str | None, default: int = 0) -> int:
    """Return a setting as a number. Word passes over one that is no number, and so do we."""
    return int(text) if text and len(text) < 10 and text.removeprefix("-").isdecimal() else default


def is_on(setting: str | None) -> bool:
    """Say whether a switch is on. One that is present without a value is."""
    return setting not in ("0", "false", "off")
