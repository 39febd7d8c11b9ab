"""Turn a block into its sentences, from the block alone."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from splitters.block import Block
from splitters.clauses import number_of, run_in_title, with_number
from splitters.errors import SplitError
from splitters.formats.html_looks import masked
from splitters.formats.outline import tail
from splitters.in_force import in_force
from splitters.lines import LINE_END
from splitters.options import SplitOptions
from splitters.sentence.boundaries import may_hold_sentences, sentence_ends
from splitters.sentence.prose import Prose
from splitters.span import Span, Syntax, between, collapsed, stacked, trimmed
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
_checked = lru_cache(maxsize=16)(SplitOptions)


def sentences(block: Block, *, language: str = "en", segmenter: str = "auto") -> list[Block]:
    """Return the block's sentences in reading order. Only white space is left out.

    Offsets count characters in the original document. Code, a row or a heading stays one unit.
    """
    if not isinstance(block, Block):
        raise SplitError(f"sentences takes a Block, not {type(block).__name__}; for text, use split's granularity")
    return sentences_of(block, _checked(language=language, segmenter=segmenter))


def sentences_of(block: Block, options: SplitOptions) -> list[Block]:
    """Return the block's sentences, given options that are already checked."""
    if block.sentence is not None:
        return [block]
    found = []
    text = block.text
    above = 0
    done = 0
    for index, span in enumerate(_sentence_spans(block, options)):
        above += len(LINE_END.findall(text, done, span.start))
        done = span.start
        lines = above, above + len(LINE_END.findall(text, span.start, span.end))
        # The lines of a caller's block are its place in their list.
        line, end_line = (block.line + at for at in lines) if block.fields is None else (block.line, block.end_line)
        sentence = replace(
            block,
            id=f"{block.id}.s{index}",
            text=text[span.start : span.end],
            start=block.start + span.start,
            end=block.start + span.end,
            line=line,
            end_line=end_line,
            plain=span.plain,
            lead=stacked(block.lead, span.lead) or None,
            key=block.key and f"{block.key}.s{index}",
            pointer=block.pointer or span.pointer or not span.plain,
            block=block.id,
            sentence=index,
            sentence_offset=span.start,
            fields=None if block.fields is None else _fields(block.fields, text, span, index, lines),
        )
        found.append(sentence)
    return found


def _sentence_spans(block: Block, options: SplitOptions) -> Iterator[Span]:
    text = block.text
    is_bare = collapsed(block.plain) in (collapsed(text), in_force(text))
    syntax: Syntax = "html" if block.html else "text" if is_bare else "markdown"
    spans = [Span(*whole, block.kind, syntax, block.plain) for whole in between(text, (0, len(text)))]
    if block.kind in GROUPS or (block.fields is not None and block.kind not in _WHOLE and _STRUCTURE.search(text)):
        spans = _inner_spans(text, syntax) or spans
    for span in spans:
        yield from _divided(span, text[span.start : span.end], options) or [span]


def _divided(span: Span, source: str, options: SplitOptions) -> list[Span]:
    """Return the sentences of a span, or nothing if it stays whole."""
    if not span.plain or span.kind in _WHOLE or not may_hold_sentences(source):
        return []
    ends = sentence_ends(source, Prose(source, span.syntax), options.language, options.segmenter)
    ends = ends[1:] if ends and _runs_in(span, source[: ends[0]]) else ends
    before = ""
    parts: list[Span] = []
    title = run_in_title(span.plain)
    for left, right in between(source, [0, *ends, len(source)] if ends else ()):
        plain = _read(source[left:right], span)
        plain = with_number(plain, span.plain) if plain and not parts and span.kind == "item" else plain
        lead = stacked(span.lead, title if parts and title not in before else "", before) if plain else None
        parts.append(Span(span.start + left, span.start + right, span.kind, span.syntax, plain, lead=lead))
        before = tail(f"{before} {plain}".lstrip())
    # Sentences must not say more than their block, which only the document around it may have shown to be struck.
    said = "".join(part.plain for part in parts) if "~~" in source or "<" in source else ""
    return [] if said and len(_LETTERS.findall(said)) > len(_LETTERS.findall(span.plain)) else parts


def _read(source: str, span: Span) -> str:
    return read_slice(masked(source)[0] if span.syntax == "html" else source, span.kind, span.syntax).plain


def _runs_in(span: Span, first: str) -> bool:
    """Say whether the first sentence is only a clause's number, or its title, which says nothing by itself."""
    words = _read(first, span)
    number = number_of(span.plain)
    is_stressed = _STRESSED.fullmatch(first.strip()) and len(words.split()) <= _TITLE_WORDS
    is_clause = words.endswith(".") and (number or len(span.plain.split()) - len(words.split()) >= _CLAUSE_WORDS)
    return bool(is_clause and (is_stressed or run_in_title(span.plain).endswith(words) or number.strip() == words))


def _inner_spans(text: str, syntax: Syntax) -> list[Span]:
    """Return the paragraphs, items and rows of a block that has several, stretched to leave nothing out."""
    spans: list[Span] = []
    for span in Structure(text, 0, syntax).spans:
        # Rows that were cut off from their header parse as one paragraph.
        if span.plain and not span.skip and span.kind == "paragraph" and text.startswith("|", span.start):
            rows = _FILLED_LINE.finditer(text, span.start, span.end)
            spans += (Span(*row.span(), "row", span.syntax, _read(row[0], replace(span, kind="row"))) for row in rows)
        elif span.plain and not span.skip:
            spans.append(span)
    cuts = [0]
    for previous, span in pairwise(spans):
        opening = text.rfind("</", previous.end, span.start) if syntax == "html" else -1
        cuts.append(text.find(">", opening, span.start) + 1 or span.start if opening >= 0 else span.start)
    for span, start, end in zip(spans, cuts, [*cuts[1:], len(text)], strict=False):
        span.start, span.end = trimmed(text, start, end)
    return spans


def _fields(given: Mapping[str, Any], text: str, span: Span, index: int, lines: tuple[int, int]) -> dict[str, Any]:
    """Return the caller's fields for one sentence, with positions moved if they are the block's own."""
    fields = {name: value for name, value in given.items() if name not in _OWN_FIELDS}
    start, end = fields.get("start"), fields.get("end")
    if type(start) is int and type(end) is int and end - start == len(text):
        fields |= {"start": start + span.start, "end": start + span.end}
        first, last = fields.get("line"), fields.get("endLine")
        if type(first) is int and type(last) is int and last - first == len(LINE_END.findall(text)):
            fields |= {"line": first + lines[0], "endLine": first + lines[1]}
        if "context" in given and isinstance(fields.get("key"), str):
            fields["key"] += f".s{index}"
    return fields
