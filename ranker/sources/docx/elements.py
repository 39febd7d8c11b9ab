"""Find things in WordprocessingML."""

from collections.abc import Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VALUE = f"{W}val"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
RELATION = f"{R}id"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
#: Deleted text, formatting, ruby readings, and the second copy of a drawing that is kept for old readers.
UNSEEN = frozenset((_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))))


def outermost(parent: Any, *names: str) -> Iterator[Any]:
    """Yield the outermost descendants with one of the names, through wrappers such as content controls."""
    tags = [W + name for name in names]
    for element in parent:
        if element.tag in tags:
            yield element
        elif len(element) and element.tag not in UNSEEN:
            yield from outermost(element, *names)


def child(element: Any, *path: str) -> Any:
    """Return the first element along the path, or None. lxml's `find` takes several times as long."""
    for name in path:
        if element is None:
            break
        element = next(element.iterchildren(W + name), None)
    return element


def value(element: Any, *path: str) -> str | None:
    """Return the value of the element at the path."""
    found = child(element, *path)
    return None if found is None else found.get(VALUE)


def has(settings: Any, name: str) -> bool:
    """Say whether the settings have a switch, and it is on."""
    return (switch := child(settings, name)) is not None and is_on(switch.get(VALUE))


def whole(text: str | None, default: int = 0) -> int:
    """Return a setting as a number. Word passes over one that is no number, and so do we."""
    return int(text) if text and len(text) < 10 and text.removeprefix("-").isdecimal() else default


def is_on(setting: str | None) -> bool:
    """Say whether a switch is on. One that is present without a value is."""
    return setting not in ("0", "false", "off")
