"""Give each span its surroundings: the heading path and the lead-in."""

import re
from collections.abc import Sequence

from splitters.clauses import run_in_title
from splitters.formats.anchors import Slugs
from splitters.span import Span

# Whatever is repeated in many blocks is bounded, or one long line could multiply the output.
LABEL_CHARS = 80
_TITLE_CHARS = 300
_SENTENCE_CHARS = 200
_LEAD_CHARS = 320

_SENTENCE_START = re.compile(r"(?<!\b[A-Z][a-z]\.)(?<=[\w)\"”]{2}[.!?])\s++(?=[^a-z])|[。！？](?=.)")
_PROSE = ("paragraph", "quote")


def outline(spans: Sequence[Span]) -> None:
    """Set each span's `headings`, `anchor`, `lead` and `follows`, and mark headings and lead-ins as pointers."""
    open_headings: list[Span] = []
    path: tuple[str, ...] = ()
    slugs, anchor = Slugs(), None
    # For each parent, the span just before among its children, and the lead-in that that one had.
    before: dict[Span | None, tuple[Span, str | None]] = {}
    trails: dict[Span, str] = {}
    for span in spans:
        if span.furniture:
            continue
        if span.level:
            while open_headings and open_headings[-1].level >= span.level:
                open_headings.pop()
        is_body = not span.skip and span.kind not in ("markup", "definition")
        if open_headings and is_body:
            open_headings[-1].pointer = True
        if span.level:
            open_headings.append(span)
            path = tuple(one.plain[:_TITLE_CHARS] for one in open_headings if one.plain)
            anchor = slugs.of(span.shown or span.plain, span.anchor)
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
                trails[parent] = _joined(parent.lead, head(parent.plain))
            span.lead = (_joined(trails[parent], lead_in) if parent else lead_in) or None
            span.follows = span.lead is not None
            if not span.plain:
                span.lead = None
        span.headings, span.anchor = path, anchor


def _lead_in(span: Span, previous: Span, previous_lead_in: str | None) -> str | None:
    if span.kind == previous.kind and span.kind in ("item", "row", "code", "label"):
        return previous_lead_in
    if previous.kind not in _PROSE or previous.pointer or not previous.plain:
        return None
    announces = previous.bold or previous.plain.endswith((":", "："))
    announces = announces or (" " in previous.plain and run_in_title(previous.plain) == previous.plain)
    asks = previous.plain.endswith(("?", "？")) and len(previous.plain) <= _SENTENCE_CHARS
    if span.kind in ("item", "code") or ((announces or asks) and not span.bold):
        return _last_sentence(previous.plain)
    return None


def _only_announces(previous: Span, lead_in: str) -> bool:
    # What it leads is read with all of its words, so nothing is lost when it gives way.
    is_whole = previous.kind in _PROSE and previous.plain == lead_in
    return is_whole and lead_in.endswith((":", "：")) and not _SENTENCE_START.search(lead_in)


def _last_sentence(text: str) -> str:
    text = tail(text, _SENTENCE_CHARS)
    # "For example:" says nothing without the sentence before it.
    starts = [found.end() for found in _SENTENCE_START.finditer(text) if len(text) - found.end() >= 30]
    return text[starts[-1] :] if starts else text


def _joined(first: str | None, second: str | None) -> str:
    return tail("\n".join(part for part in (first, second) if part), _LEAD_CHARS)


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
