"""Read a cell's words as its fonts show them."""

import re
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from ranker.sources.office.shapes import TRUE
from ranker.sources.symbols import as_shown, raised
from splitters.in_force import struck

_ESCAPED = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")


class Font(NamedTuple):
    name: str = ""
    is_struck: bool = False
    is_raised: bool = False


#: A string's pieces, each with its font, or with None for that of its cell.
Runs = tuple[tuple[str, Font | None], ...]


class Struck(str):
    """Text with struck words, which are marked. `live` is the rest."""

    live = ""


def font(element: Any) -> Font:
    """Return the font that a style or a run describes."""
    given = {one.tag.rpartition("}")[2]: one.get("val", "1") for one in element}
    name = given.get("name") or given.get("rFont", "")
    return Font(name, given.get("strike") in TRUE, given.get("vertAlign") == "superscript")


def runs(holder: Any) -> Runs:
    """Return the pieces of a shared or inline string, without its guide to pronunciation."""
    found: list[tuple[str, Font | None]] = []
    for part in holder:
        if part.tag.endswith("}t"):
            found.append((part.text or "", None))
        elif part.tag.endswith("}r"):
            own = part.find("{*}rPr")
            found.append((part.findtext("{*}t") or "", None if own is None else font(own)))
    return tuple(one for one in found if one[0])


def written(pieces: Runs, usual: Font) -> str:
    """Return the pieces as a cell in the `usual` font shows them. Nothing but white space is empty."""
    if len(pieces) == 1 and not (pieces[0][1] or usual.is_struck or "_x" in pieces[0][0]):
        return "" if pieces[0][0].isspace() else as_shown(pieces[0][0], usual.name)
    shown = []
    for stored, own in pieces:
        text, look = _ESCAPED.sub(lambda one: chr(int(one[1], 16)), stored), own or usual
        shown.append((as_shown(raised(text) if own and own.is_raised else text, look.name), look.is_struck))
    live = "".join(text for text, is_struck in shown if not is_struck)
    if not any(is_struck and text.strip() for text, is_struck in shown):
        return live if live.strip() else ""
    groups = ((is_struck, "".join(map(itemgetter(0), run))) for is_struck, run in groupby(shown, key=itemgetter(1)))
    marked = Struck("".join(struck(text) if is_struck else text for is_struck, text in groups))
    marked.live = live.strip()
    return marked
