"""Turn a block into its sentences, from the block alone."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

from splitters.block import Block
from splitters.clauses import number_of, run_in_title, with_number
from splitters.errors import SplitError
from splitters.formats.outline import tail
from splitters.in_force import in_force
from splitters.lines import LINE_END
from splitters.options import SplitOptions
from splitters.sentence.boundaries import may_hold_sentences, sentence_ends
from splitters.sentence.prose import Prose
from splitters.span import Span, Syntax, collapsed, trimmed
from splitters.structure import GROUPS, Structure, read_slice

_WHOLE = ("code", "data", "definition", "heading", "label", "markup", "row")
_STRUCTURE = re.compile(r"[\r\n][ \t]*+(?:[\r\n#|>]|[-*+•] |\d{1,9}[.)] |```|~~~)|\A\s*+(?:```|~~~)")
_STRESSED = re.compile(r"(?:[\w.()-]{1,12}\s++){0,2}(?:(\*\*?|__?)[^*_]++\1|<(b|strong|u|i|em)>[^<>]++</\2>)\.?")
_TITLE_WORDS = 6
#: "Hello World. My name is Jonas." has no title.
_CLAUSE_WORDS = 7
_LETTERS = re.compile(r"\w")
_FILLED_LINE = re.compile(r"\S[^\r\n]*+")
#: A caller's fields that describe the whole block, and would be wrong for a part of it.
_OWN_FIELDS = ("id", "text", "context", "digest", "plain", "block", "sentence", "sentenceOffset")


def sentences(block: Block, *, language: str = "en", segmenter: str = "auto") -> list[Block]:
    """Return the block's sentences in reading order. Only white space is left out.

    Offsets count characters in the original document. Code, a row or a heading stays one unit.
    """
    if not isinstance(block, Block):
        raise SplitError(f"sentences takes a Block, not {type(block).__name__}; for text, use split's granularity")
    return sentences_of(block, _checked(language, segmenter))


@lru_cache(maxsize=16)
def _checked(language: str, segmenter: str) -> SplitOptions:
    return SplitOptions(language=language, segmenter=segmenter)


def sentences_of(block: Block, options: SplitOptions) -> list[Block]:
    """Return the block's sentences, given options that are already checked."""
    if block.sentence is not None:
        return [block]
    found: list[Block] = []
    text, above, done = block.text, 0, 0
    for index, span in enumerate(_sentence_spans(block, options)):
        source = text[span.start : span.end]
        above += len(LINE_END.findall(text, done, span.start))
        done = span.start
        if block.fields is None:
            fields, line, end_line = None, block.line + above, block.line + above + len(LINE_END.findall(source))
        else:
            # The lines of a caller's block are its place in their list.
            fields, line, end_line = _fields(block.fields, text, span, index, above), block.line, block.end_line
        found.append(
            Block(
                id=f"{block.id}.s{index}",
                text=source,
                start=block.start + span.start,
                end=block.start + span.end,
                line=line,
                end_line=end_line,
                kind=block.kind,
                plain=span.plain,
                heading=block.heading,
                headings=block.headings,
                title=block.title,
                anchor=block.anchor,
                link=block.link,
                lead="\n".join(filter(None, (block.lead, span.lead))) or None,
                url=block.url,
                source=block.source,
                page=block.page,
                place=block.place,
                key=block.key and f"{block.key}.s{index}",
                pointer=block.pointer or span.pointer or not span.plain,
                html=block.html,
                block=block.id,
                sentence=index,
                sentence_offset=span.start,
                metadata=block.metadata,
                fields=fields,
            )
        )
    return found


def _sentence_spans(block: Block, options: SplitOptions) -> Iterator[Span]:
    text = block.text
    is_bare = collapsed(block.plain) in (collapsed(text), in_force(text))
    syntax: Syntax = "html" if block.html else "text" if is_bare else "markdown"
    start, end = trimmed(text, 0, len(text))
    spans = [Span(start, end, block.kind, syntax, block.plain)] if start < end else []
    if block.kind in GROUPS or (block.fields is not None and block.kind not in _WHOLE and _STRUCTURE.search(text)):
        spans = _inner_spans(text, syntax) or spans
    for span in spans:
        source = text[span.start : span.end]
        ends = []
        if span.plain and span.kind not in _WHOLE and may_hold_sentences(source):
            ends = sentence_ends(source, Prose(source, span.syntax), options.language, options.segmenter)
            ends = ends[1:] if ends and _runs_in(span, source[: ends[0]]) else ends
        if not ends:
            yield span
            continue
        before, parts, title = "", list[Span](), ""
        for left, right in zip([0, *ends], [*ends, len(source)], strict=True):
            left, right = trimmed(source, left, right)
            if left < right:
                plain = read_slice(source[left:right], span.kind, span.syntax).plain
                plain = with_number(plain, span.plain) if plain and not parts and span.kind == "item" else plain
                lead = "\n".join(filter(None, (span.lead, "" if title in before else title, before))) if plain else None
                parts.append(Span(span.start + left, span.start + right, span.kind, span.syntax, plain, lead=lead))
                before, title = tail(f"{before} {plain}".lstrip()), run_in_title(span.plain)
        yield from [span] if _revive(parts, span, source) else parts


def _runs_in(span: Span, first: str) -> bool:
    """Say whether the first sentence is only a clause's number, or its title, which says nothing by itself."""
    words, title = read_slice(first, span.kind, span.syntax).plain, run_in_title(span.plain)
    if not words or not words.endswith("."):
        return False
    is_stressed = _STRESSED.fullmatch(first.strip()) and len(words.split()) <= _TITLE_WORDS
    is_clause = number_of(span.plain) or len(span.plain.split()) - len(words.split()) >= _CLAUSE_WORDS
    return bool(is_clause and (is_stressed or title.endswith(words) or number_of(span.plain).strip() == words))


def _revive(parts: list[Span], whole: Span, source: str) -> bool:
    """Say whether the sentences say more than their block, which only the document around it showed to be struck."""
    if "~~" not in source and "<" not in source:
        return False
    return sum(len(_LETTERS.findall(part.plain)) for part in parts) > len(_LETTERS.findall(whole.plain))


def _inner_spans(text: str, syntax: Syntax) -> list[Span]:
    """Return the paragraphs, items and rows of a block that has several, stretched to leave nothing out."""
    found = [span for span in Structure(text, 0, syntax).spans if span.plain and not span.skip]
    spans = [row for span in found for row in _rows(text, span)]
    cuts = [0]
    for previous, span in pairwise(spans):
        opening = text.rfind("</", previous.end, span.start) if syntax == "html" else -1
        cuts.append(text.find(">", opening, span.start) + 1 or span.start if opening >= 0 else span.start)
    for span, start, end in zip(spans, cuts, [*cuts[1:], len(text)], strict=False):
        span.start, span.end = trimmed(text, start, end)
    return spans


def _rows(text: str, span: Span) -> list[Span]:
    """Rows that were cut off from their header parse as one paragraph."""
    if span.kind != "paragraph" or not text.startswith("|", span.start):
        return [span]
    return [
        Span(*row.span(), "row", span.syntax, read_slice(row[0], "row", span.syntax).plain)
        for row in _FILLED_LINE.finditer(text, span.start, span.end)
    ]


def _fields(given: Mapping[str, Any], text: str, span: Span, index: int, lines_above: int) -> dict[str, Any]:
    """Return the caller's fields for one sentence, with positions moved if they are the block's own."""
    fields = {name: value for name, value in given.items() if name not in _OWN_FIELDS}
    start, end = fields.get("start"), fields.get("end")
    if type(start) is int and type(end) is int and end - start == len(text):
        fields |= {"start": start + span.start, "end": start + span.end}
        first, last = fields.get("line"), fields.get("endLine")
        if type(first) is int and type(last) is int and last - first == len(LINE_END.findall(text)):
            first += lines_above
            fields |= {"line": first, "endLine": first + len(LINE_END.findall(text, span.start, span.end))}
        if "context" in given and isinstance(fields.get("key"), str):
            fields["key"] += f".s{index}"
    return fields
