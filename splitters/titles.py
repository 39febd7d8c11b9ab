"""Name a document, so that each of its blocks is read as a part of it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from splitters.formats.outline import LABEL_CHARS, head
from splitters.span import Span, collapsed

# Only the last part of a path, so that a file is read the same way wherever it lies and however it is reached.
_FILE_NAME = re.compile(r"(.+?)\.[a-z][a-z0-9]{1,7}(?:\.gz)?", re.IGNORECASE)
# Two letters make a word in Chinese or Japanese, but seldom in ASCII.
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\x7f]{2}")
_SAYS_NOTHING = re.compile(
    "copy|data|default|docs?|document|download|example|file|final|index|input|main|new|notes?|out|output|page|readme"
    "|sample|scan|temp|test|text|tmp|untitled",
    re.IGNORECASE,
)


def title_of(spans: Sequence[Span], metadata: Mapping[str, Any] | None, source: str | None) -> str | None:
    """Return the front matter's title, or else the file's name. None if the first heading names the document."""
    first = next((span for span in spans if span.plain and not span.skip and not span.furniture), None)
    opening = first.plain if first and first.level == 1 else None
    given = next((value for name, value in (metadata or {}).items() if name.lower() == "title"), None)
    if isinstance(given, str) and (title := collapsed(given)):
        return None if opening and title.casefold() in opening.casefold() else head(title, 2 * LABEL_CHARS)
    return None if opening or source is None else _file_name(source)


def _file_name(source: str) -> str | None:
    found = _FILE_NAME.fullmatch(re.split(r"[/\\]", source[-300:])[-1])
    if not found or all(map(_SAYS_NOTHING.fullmatch, _WORD.findall(found[1]))):
        return None
    return head(collapsed(re.sub(r"[-_]", " ", found[1])), LABEL_CHARS)
