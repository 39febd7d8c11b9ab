"""Work out a paragraph's and a run's formatting, from their own settings, their styles and the defaults."""

from functools import cache
from typing import Any, NamedTuple

from ranker.sources.docx.elements import VALUE, W, child, is_on, value, whole

#: A paragraph's style and a run's style cancel each other out where both turn one of these on.
_SWITCHES = frozenset(("b", "bCs", "caps", "vanish", "strike", "dstrike", "rtl", "cs"))
_SETTINGS = {W + name: name for name in (*_SWITCHES, "sz", "szCs", "vertAlign", "rFonts", "rStyle")}
_MOST_STYLE_DEPTH = 10

Settings = tuple[tuple[str, str], ...]


class Font(NamedTuple):
    """How a run is set."""

    name: str
    half_points: int
    is_bold: bool
    is_capitals: bool
    is_raised: bool
    is_struck: bool
    is_hidden: bool


class Styles:
    """One document's styles."""

    def __init__(self, styles: Any) -> None:
        every_style = () if styles is None else styles.iterchildren(f"{W}style")
        self._by_id = {style.get(f"{W}styleId"): style for style in every_style}
        self._usual = next((name for name, style in self._by_id.items() if _is_usual(style)), None)
        self._defaults = _run_settings(child(styles, "docDefaults", "rPrDefault"))
        # A document has few styles and fonts, and asks about them for every run.
        self.names, self.setting = cache(self._names), cache(self._setting)
        self._inherited, self._font = cache(self._inherit), cache(self._combine)

    def of(self, paragraph: Any) -> str | None:
        """Return the id of a paragraph's style."""
        name = value(paragraph, "pPr", "pStyle")
        return name if name is not None and name in self._by_id else self._usual

    def paragraph_setting(self, paragraph: Any, style: str | None, *path: str) -> str | None:
        """Return a paragraph's setting: its own, or else that of the nearest of its styles."""
        own = value(paragraph, "pPr", *path)
        return self.setting(style, *path) if own is None else own

    def font(self, run: Any, style: str | None) -> Font:
        """Return the font of a run, or of a paragraph's mark, in a paragraph of this style."""
        return self._font(style, _run_settings(run))

    def _names(self, style: str | None) -> tuple[str, ...]:
        """Return the names of a style and of those that it is based on, in lower case."""
        return tuple((value(one, "name") or "").lower() for one in self._chain(style))

    def _setting(self, style: str | None, *path: str) -> str | None:
        return next((found for one in self._chain(style) if (found := value(one, "pPr", *path)) is not None), None)

    def _chain(self, style: str | None) -> list[Any]:
        chain: list[Any] = []
        # Styles can be based on one another in a circle.
        while style is not None and style in self._by_id and len(chain) < _MOST_STYLE_DEPTH:
            chain.append(self._by_id[style])
            style = value(chain[-1], "basedOn")
        return chain

    def _inherit(self, style: str | None) -> dict[str, str]:
        return {name: given for one in reversed(self._chain(style)) for name, given in _run_settings(one)}

    def _combine(self, style: str | None, own: Settings) -> Font:
        of_paragraph, of_run = self._inherited(style), self._inherited(dict(own).get("rStyle"))
        found = dict(self._defaults) | of_paragraph | of_run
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


def _is_usual(style: Any) -> bool:
    return style.get(f"{W}type") == "paragraph" and is_on(style.get(f"{W}default", "0"))


def _run_settings(owner: Any) -> Settings:
    given, found = child(owner, "rPr"), []
    for element in () if given is None else given:
        name = _SETTINGS.get(element.tag)
        if name in _SWITCHES:
            found.append((name, "on" if is_on(element.get(VALUE)) else "off"))
        elif name == "rFonts":
            # One that names only the font of another script leaves this one as it was.
            if font := element.get(f"{W}asciiTheme") or element.get(f"{W}ascii") or element.get(f"{W}hAnsi"):
                found.append((name, font))
        elif name:
            found.append((name, element.get(VALUE, "")))
    return tuple(found)
