"""Put the stages together: read, set machine data apart, divide, cut, merge, number."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any

from splitters.block import Block, Document, Skipped, joined_path
from splitters.clauses import with_number
from splitters.declared import declared
from splitters.errors import SplitError
from splitters.formats.by_lines import READERS
from splitters.formats.front_matter import read_front_matter
from splitters.formats.html import looks_like_html
from splitters.formats.inline import read_fragment
from splitters.formats.outline import title_of
from splitters.in_force import STRUCK
from splitters.limits import Limit
from splitters.lines import LINE_END, line_starts, with_line_feeds
from splitters.links import check_link_base, linked
from splitters.merging import Passages
from splitters.modes import units
from splitters.options import SplitOptions
from splitters.sentence import segmenters
from splitters.sentence.units import sentences_of
from splitters.span import STATEMENT, Span, stacked, trimmed
from splitters.structure import Structure

#: The suffixes of each format that is split as it stands.
SUFFIXES: dict[str, tuple[str, ...]] = {"markdown": ("md", "mdx", "markdown"), "html": ("html", "htm", "xhtml")}
SUFFIXES |= {name: suffixes for name, (suffixes, *_) in READERS.items()}
_STRUCK_OUT = re.compile(rf"{STRUCK}|</(?:del|s|strike)>|line-through", re.I)
_BY_SUFFIX = {one: name for name, suffixes in SUFFIXES.items() for one in suffixes}


def split(
    text: str, *, source: str | os.PathLike[str] | None = None, link_base: str | None = None, **options: Any
) -> list[Block]:
    """Return the text's blocks in reading order, without machine data. Each is an exact slice.

    The options are the flags of `ranker split`, in snake case. `source` names the text in each block, and
    its suffix tells the format. Raises SplitError for an option that cannot be used.
    """
    if unknown := [name for name in options if name not in declared(SplitOptions)]:
        raise SplitError(f"split has no option {unknown[0]!r}; choose from {', '.join(declared(SplitOptions))}")
    if not isinstance(source, str | os.PathLike | None):
        raise SplitError(f"source must be text or a path, not {type(source).__name__}; convert it with str()")
    check_link_base(link_base)
    blocks = split_document(text, SplitOptions(**options), source=None if source is None else os.fspath(source)).blocks
    return list(blocks) if link_base is None else [linked(block, link_base) for block in blocks]


def split_document(
    text: str, options: SplitOptions, *, source: str | None = None, composed: Iterable[Span] | None = None
) -> Document:
    """Return the text's blocks or sentences, the spans that were left out, and its front matter.

    A reader that put the text together gives its spans as `composed`, and the text is then not parsed.
    """
    if not isinstance(text, str):
        raise SplitError(f"the text to split must be a str, not {type(text).__name__}; decode it first")
    segmenters.chosen(options.segmenter, options.language)
    start = int(text.startswith("\ufeff"))
    syntax = syntax_of(text, options, source)
    body, metadata = read_front_matter(text, start) if syntax == "markdown" else (start, {})
    structure = Structure(text, body, syntax, mdx=suffix(source) == "mdx", spans=composed)
    if metadata is None:
        structure.spans.insert(0, Span(*trimmed(text, start, body), "data", "markdown", skip="unreadable front matter"))
    if options.keep_machine_data:
        for span in structure.spans:
            if span.skip:
                span.plain = text[span.start : span.end]
                span.skip = None
    spans: Iterable[Span] = filter(structure.shows, units(structure, options))
    title = title_of(structure.spans, metadata, source)
    if limit := Limit(options, title) if options.merge else None:
        spans = Passages(structure, options, limit).merged(spans)
    blocks, skipped = _numbered(text, spans, source, title, metadata or None)
    if options.granularity == "sentence":
        blocks = [sentence for block in blocks for sentence in sentences_of(block, options)]
    return Document(tuple(map(limit.held, blocks) if limit else blocks), tuple(skipped), metadata or {})


def syntax_of(text: str, options: SplitOptions, source: str | None) -> str:
    """Return how the text is read: as the options say, or else by its suffix, or else by its content."""
    named = options.input_format
    if named == "auto":
        return _BY_SUFFIX.get(suffix(source)) or ("html" if looks_like_html(text) else "markdown")
    if named != "text" and named not in SUFFIXES:
        raise SplitError(f"--inputFormat {named} is for files; text is read as {', '.join(SUFFIXES)} or text")
    return named


def suffix(source: str | None) -> str:
    """Return a file name's suffix in lower case, without its dot and looking past `.gz`."""
    # In fsspec's `zip://a.md::all.zip`, the archive that holds the file comes after it.
    name = re.sub(r"(?<=\w)::.*", "", source) if source and "://" in source else source or ""
    name = name.lower().removesuffix(".gz")
    # Sphinx publishes each page's source under such a name.
    return "rst" if name.endswith(".rst.txt") else os.path.splitext(name)[1][1:]


def _numbered(
    text: str, spans: Iterable[Span], source: str | None, title: str | None, metadata: Mapping[str, Any] | None
) -> tuple[list[Block], list[Skipped]]:
    blocks, skipped = [], []
    starts = line_starts(text)
    seen: dict[str, int] = {}
    for number, span in enumerate(spans):
        start, end, name = span.start, span.end, f"b{number}"
        line, end_line = bisect_right(starts, start), bisect_right(starts, end - 1)
        if span.skip:
            skipped.append(
                Skipped(id=name, reason=span.skip, start=start, end=end, line=line, end_line=end_line, source=source)
            )
            continue
        words = text[start:end]
        heading = joined_path(span.headings)
        # The text is hashed under its heading path, so that a copy in another section cannot renumber it.
        content = f"{heading or ''}\n{with_line_feeds(words)}".encode(errors="surrogatepass")
        key = blake2b(content, digest_size=8).hexdigest()
        seen[key] = count = seen.get(key, 0) + 1
        block = Block(
            id=name,
            text=words,
            start=start,
            end=end,
            line=line,
            end_line=end_line,
            kind=span.kind,
            plain=span.plain,
            heading=heading,
            headings=span.headings,
            title=title,
            anchor=span.anchor,
            lead=span.lead,
            place=span.place,
            url=span.url,
            source=source,
            key=key if count == 1 else f"{key}-{count}",
            pointer=span.pointer or not span.plain,
            html=span.syntax == "html",
            metadata=metadata,
        )
        blocks.append(block)
    return blocks, skipped


def given_block(text: str, *, id: str, fields: Mapping[str, Any]) -> Block:
    """Return a block for a caller's own text, which is neither trimmed nor cut.

    A record that `ranker split` wrote is read as it was there, through its `kind`, `plain` and `context`.
    """
    heading, anchor, kind, plain, context = (
        value if isinstance(value := fields.get(name), str) else None
        for name in ("heading", "anchor", "kind", "plain", "context")
    )
    # A caller's `context` or `plain` may mean anything, so they count only beside our other fields.
    is_ours = kind is not None and all(name in fields for name in ("offset", "start", "end", "endLine"))
    html = (is_ours and plain is not None) or looks_like_html(text)
    if not is_ours or kind is None:
        kind, plain, context = "paragraph", None, None
    title = lead = None
    pointer = kind in ("heading", "label", "definition", "markup")
    if plain is None:
        plain, only_links = _read_given(text, html)
        pointer = pointer or (is_ours and only_links)
    if context and heading and (path := context.partition("\n")[0]).endswith(f" > {heading}"):
        title = path.removesuffix(f" > {heading}")
        context = context.removeprefix(f"{title} > ")
    if is_ours and isinstance(fields.get("pointer"), bool):
        pointer = fields["pointer"]
    if context is not None and context != heading:
        rest = context.removeprefix(f"{heading}\n") if heading else context
        if rest == plain or rest.endswith(f"\n{plain}"):
            lead = rest[: -len(plain) - 1] if plain else rest
        elif kind in ("code", "section", "passage", "list", "table"):
            plain = rest
        else:
            lead, _, plain = rest.rpartition("\n")
    return Block(
        id=id,
        text=text,
        start=0,
        end=len(text),
        line=1,
        end_line=1 + len(LINE_END.findall(text)),
        kind=kind,
        plain=plain,
        heading=heading or None,
        title=title,
        anchor=anchor,
        lead=lead or None,
        pointer=pointer or (not plain and bool(text.strip())),
        html=html,
        fields=dict(fields),
    )


def _read_given(text: str, html: bool) -> tuple[str, bool]:
    """Return a caller's text without markup, and whether it is only links."""
    if not html and not LINE_END.search(text):
        plain, _, only_links = read_fragment(text)
        plain = plain and with_number(plain, text.lstrip())
    else:
        spans = Structure(text, 0, "html" if html else "markdown").spans
        # In a caller's block, an import is more likely the code that they want found than a page's plumbing.
        plain = stacked(*(text[span.start : span.end] if span.skip == STATEMENT else span.plain for span in spans))
        only_links = all(span.pointer for span in spans)
    # Text that is all markup is read as it stands, unless it is struck out.
    return plain or ("" if _STRUCK_OUT.search(text) else text.strip()), only_links
