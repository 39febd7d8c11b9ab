"""Find what stands around a Word document's body: its page headers and footers."""

from collections.abc import Iterator
from typing import Any

from ranker.sources.docx.elements import RELATION, W, has
from ranker.sources.docx.members import Member


def margins(document: Any, main: Member) -> Iterator[Member]:
    """Yield the headers, then the footers, that some page shows."""
    settings = main.of_kind("settings")
    shown = {"default": True, "even": settings is not None and has(settings.xml(), "evenAndOddHeaders")}
    sections = [one for one in document.iter(f"{W}sectPr") if one.getparent().tag != f"{W}sectPrChange"]
    for kind in ("header", "footer"):
        # A section has those of the one before, unless it names its own.
        current: dict[str, str] = {}
        used: dict[str, None] = {}
        for section in sections:
            for one in section.iterchildren(f"{W}{kind}Reference"):
                current[one.get(f"{W}type", "default")] = one.get(RELATION, "")
            shown["first"] = has(section, "titlePg")
            used |= {current[page]: None for page, is_shown in shown.items() if is_shown and page in current}
        yield from filter(None, map(main.related, used))
