"""Read what Word, Excel and PowerPoint draw alike: shapes with their words, and objects that cannot be read."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from ranker.sources.symbols import as_shown, raised
from ranker.sources.zipped import Package
from splitters.in_force import struck

TRUE = ("1", "true")
#: The bullets that make a list a checklist. The squares of picture fonts are only ornament.
BOXES = ("☐", "☑", "☒")

#: A line that gives only the page's number, which is saved as that of some one page.
PAGE_NUMBER = re.compile(r"(?i)(?:\W|\d{1,3}+(?!\d)|\b(?:p|page|of|seite|von|p[aá]gina|de|di|sur|van)\b|[第页頁共])*+")

#: Where a SmartArt diagram has the words of each shape.
DIAGRAM_TEXTS = "{*}ptLst/{*}pt/{*}t"
EMBEDS_FILES = "has embedded files, which were not read; save each one apart"
_HAS_CONTROLS = "has ActiveX controls, whose words and ticks were not read; type them as text"
_INVISIBLE = re.compile(r"visibility\s*+:\s*+hidden")


def is_hidden(shape: Any) -> bool:
    """Say whether an element is a shape, picture or group that is not shown."""
    if shape.tag.startswith("{urn:schemas-microsoft-com:vml}"):
        return bool(_INVISIBLE.search(shape.get("style", "")))
    names = (one for child in shape for one in (child, *child[:1]) if one.tag.endswith(("}cNvPr", "}docPr")))
    own = (one for one in names if one.getparent() is shape or "}nv" in one.getparent().tag)
    return any(one.get("hidden") in TRUE for one in own)


def drop_hidden(root: Any) -> None:
    """Empty the shapes of a slide or a sheet that are not shown."""
    for name in [one for one in root.iter("{*}cNvPr") if one.get("hidden") in TRUE]:
        if (holder := name.getparent()) is not None and (shape := holder.getparent()) is not None:
            shape.clear()


def shortened(text: str, most_chars: int) -> str:
    """Return the start of a text, in which what was struck still is."""
    start = text[:most_chars].rstrip("~ ") if len(text) > most_chars else text
    return start + "~~" * (start.count("~~") % 2 if start != text else 0)


def marked(pieces: Iterable[tuple[str, bool]]) -> str:
    """Join pieces of text, each given with whether it is struck, and mark those that are."""
    runs = groupby(pieces, key=itemgetter(1))
    return "".join((struck if is_struck else str)("".join(text for text, _ in run)) for is_struck, run in runs)


def lines(holder: Any) -> Iterator[str]:
    """Yield the paragraphs in a shape."""
    for paragraph in holder.iter("{*}p"):
        if words := marked((spelled(one), _is_struck(one)) for one in paragraph.iter("{*}t", "{*}br")).split():
            yield " ".join(words)


def spelled(text: Any) -> str:
    """Return the words of a run's `t` as its font shows them."""
    said: str = " " if text.tag.endswith("}br") else text.text or ""
    if (look := text.getparent().find("{*}rPr")) is None:
        return said
    if (font := look.find("{*}latin")) is not None:
        said = as_shown(said, font.get("typeface", ""))
    if (font := look.find("{*}sym")) is not None:
        # This font is used only for characters of the private area.
        said = "".join(as_shown(char, font.get("typeface", "")) if char >= "\uf000" else char for char in said)
    return raised(said) if look.get("baseline", "0").strip("0%")[:1].isdigit() else said


def comment_label(author: str | None) -> str:
    """Return the words that keep a comment from being taken for the document's own."""
    name = " ".join((author or "")[:100].split())
    return f"Comment by {name}:" if name else "Comment:"


def unread_parts(package: Package) -> list[str]:
    """Return a sentence for each kind of thing in a package that may hold text and is not read."""
    # A chart embeds a workbook too, but is read without it.
    links = b"".join(package.read(path) for path in package.paths if path.endswith(".rels") and "chart" not in path)
    kinds = {b"activeX/": _HAS_CONTROLS, b"embeddings/": EMBEDS_FILES}
    return [f"{package.name} {what}" for folder, what in kinds.items() if folder in links]


def _is_struck(text: Any) -> bool:
    look = text.getparent().find("{*}rPr")
    return look is not None and look.get("strike", "noStrike") != "noStrike"
