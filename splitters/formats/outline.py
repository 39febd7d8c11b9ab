"""Give each span its surroundings: the document's title, the heading path and the lead-in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from splitters.clauses import run_in_title
from splitters.formats.anchors import anchor_of
from splitters.span import Span, collapsed, stacked

# Whatever is repeated in many blocks is bounded, or one long line could multiply the output.
LABEL_CHARS = 80
_TITLE_CHARS = 300
_SENTENCE_CHARS = 200
_LEAD_CHARS = 320
#: A number and a run-in title have no more, which spares most paragraphs the test for one.
_TITLE_SPACES = 8

_SENTENCE_START = re.compile(r"(?<!\b[A-Z][a-z]\.)(?<=[\w)\"”]{2}[.!?])\s++(?=[^a-z])|[。！？](?=.)")
_PROSE = ("paragraph", "quote")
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
    found = _FILE_NAME.fullmatch(re.split(r"[/\\]", source[-300:])[-1]) if source and not opening else None
    if not found or all(map(_SAYS_NOTHING.fullmatch, _WORD.findall(found[1]))):
        return None
    return head(collapsed(re.sub(r"[-_]", " ", found[1])), LABEL_CHARS)


def outline(spans: Sequence[Span]) -> None:
    """Set each span's `headings`, `anchor`, `lead` and `follows`, and mark headings and lead-ins as pointers."""
    open_headings: list[Span] = []
    path: tuple[str, ...] = ()
    slugs: dict[str, int] = {}
    anchor = None
    # For each parent, the span just before among its children, and the lead-in that that one had.
    before: dict[Span | None, tuple[Span, str | None]] = {}
    trails: dict[Span, str] = {}
    for span in spans:
        if span.furniture:
            continue
        while span.level and open_headings and open_headings[-1].level >= span.level:
            open_headings.pop()
        is_body = not span.skip and span.kind not in ("markup", "definition")
        if open_headings and is_body:
            open_headings[-1].pointer = True
        if span.level:
            open_headings.append(span)
            path = tuple(one.plain[:_TITLE_CHARS] for one in open_headings if one.plain)
            anchor = anchor_of(span.shown or span.plain, span.anchor, slugs)
            before.clear()
        elif is_body:
            parent = span.parent
            if parent and parent.kind == "item" and parent.headings != path:
                parent = None
            lead_in = _lead_in(span, *before[parent]) if parent in before else None
            if lead_in and span.kind in ("item", "row") and _only_announces(before[parent][0], lead_in):
                before[parent][0].pointer = True
            before[parent] = span, lead_in
            if parent and parent not in trails:
                trails[parent] = tail(stacked(parent.lead, head(parent.plain)), _LEAD_CHARS)
            lead = tail(stacked(trails[parent], lead_in), _LEAD_CHARS) if parent else lead_in
            span.lead = lead if lead and span.plain else None
            span.follows = bool(lead)
        span.headings, span.anchor = path, anchor


def _lead_in(span: Span, previous: Span, previous_lead_in: str | None) -> str | None:
    if span.kind == previous.kind and span.kind in ("item", "row", "code", "label"):
        return previous_lead_in
    if previous.kind not in _PROSE or previous.pointer or not previous.plain:
        return None
    said = previous.plain
    is_title = 0 < said.count(" ") <= _TITLE_SPACES and run_in_title(said) == said
    announces = previous.bold or said.endswith((":", "：")) or is_title
    asks = said.endswith(("?", "？")) and len(said) <= _SENTENCE_CHARS
    if span.kind not in ("item", "code") and (span.bold or not (announces or asks)):
        return None
    text = tail(said)
    # The lead-in is the last sentence, but "For example:" says nothing without the one before it.
    starts = [found.end() for found in _SENTENCE_START.finditer(text) if len(text) - found.end() >= 30]
    return text[starts[-1] :] if starts else text


def _only_announces(previous: Span, lead_in: str) -> bool:
    # What it leads is read with all of its words, so nothing is lost when it gives way.
    is_whole = previous.kind in _PROSE and previous.plain == lead_in
    return is_whole and lead_in.endswith((":", "：")) and not _SENTENCE_START.search(lead_in)


def head(text: str, most_chars: int = _SENTENCE_CHARS) -> str:
    """Return the start of the text, in whole words where it has any."""
    if len(text) <= most_chars:
        return text
    return text[: most_chars + 1].rpartition(" ")[0] or text[:most_chars]


def tail(text: str, most_chars: int = _SENTENCE_CHARS) -> str:
    """Return the end of the text, in whole words where it has any."""
    if len(text) <= most_chars:
        return text
    return text[-most_chars - 1 :].partition(" ")[2] or text[-most_chars:]
