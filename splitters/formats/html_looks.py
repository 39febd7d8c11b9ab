"""Know from its tag whether an element is struck out or hidden, and whether a box is ticked."""

import re

from splitters.formats.tags import attributes
from splitters.in_force import box

_STRIKES = re.compile(r"text-decoration(?:-line)?\s*+:[^;]{0,80}line-through", re.I)


def look_of(name: str, source: str) -> str | None:
    """Return `struck` for an element that a browser draws a line through."""
    return "struck" if name in ("del", "s", "strike") or _STRIKES.search(source) else None


def box_of(source: str) -> str:
    """Return the box that an `input` with these attributes shows, if any."""
    given = attributes(source)
    return f" {box('checked' in given)} " if given.get("type", "").lower() in ("checkbox", "radio") else ""
