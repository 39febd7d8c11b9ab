"""Read inline Markdown as a person sees it: the words, and the first link."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from splitters.formats.html_looks import look_of
from splitters.formats.tags import BLOCK_TAGS, attributes, box_of, tokens
from splitters.in_force import CODE_OR_STRUCK, CODE_SPAN, left_standing, spelled, with_boxes
from splitters.span import Reading, collapsed

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

References = Mapping[str, Any]

#: A pattern for Obsidian's comment within one paragraph. It does not look for code spans.
#: Other text has those signs too, as in `100%%`, `%%time` and `%%NAME%%`, so whatever is doubtful is kept.
COMMENT = (
    r"%%(?<![\d%\\]%%)(?!%|[A-Z][A-Z\d_]*+%%|[.,;:)\"'”’])(?:[^%`]++|`[^`]*+`|`|%(?!%)){1,100}+"
    r"%%(?<!\\%%)(?!%|(?<=\s%%)\w)"
)
_CODE_OR_COMMENT = re.compile(f"{CODE_SPAN}|{COMMENT}")
# markdown-it's inline rules cost as much as all the rest of splitting. These forms mean the same
# wherever they stand, and make up most real markup. Any other mark sends the text to the parser.
_SIMPLE = re.compile(
    r"`(?P<code>[^`]++)`(?!`)"
    r"|\[(?<!!\[)(?P<label>(?:[^\[\]\\<&*_~`{]|`[^`\[\]]++`(?!`))++)\]\((?P<url>[^\s()<>\\&\x00-\x1f\x7f]++)\)"
    r"|\*(?<![^\s(]\*)(?P<stars>\*?)(?P<starred>(?!\s)[^\[\\<&*_~`{]++)(?<!\s)\*(?P=stars)(?![^\s.,:;)'!?])"
    r"|_(?<![^\s(]_)(?P<scored>(?!\s)[^\[\\<&*_~`{]++)(?<!\s)_(?![^\s.,:;)'!?])"
    r"|<(?P<address>https?://[\w./?=#%:-]++)>|\\(?P<escaped>[-.*_#+)\]])"
    r"|`|\[|\*|<|\\|&(?=#?\w+;)|~~|\{(?:[%#:/]|\{[<%])|_(?:(?<![^\W_]_)|(?![^\W_]))"
)
_BARE_URL = re.compile(r"https?://[^\s<>\"`|]++")
# Dialect marks that CommonMark would show as words. Code spans are matched only to be left alone.
_DIALECT = re.compile(
    r"(`[^`]++`)|\[\^[^\s\[\]]++\]:?|\{[#:][^{}]*+\}|\{/\*[^{}]*\*/\}|\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}"
    r"""|<[A-Z][\w.]*+\s(?:[^<>{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+>"""
)
_TITLE = re.compile(r"""\b(?:title|label|header|summary|caption|description|alt)=(?:"([^"]*+)"|'([^']*+)')""")
_NAME = re.compile(r"""\s(?:value|name|path|query|body)=(?:"([^"]*+)"|'([^']*+)')""")
_TIMES = re.compile(r"(`[^`]++`)|\*(?<=\d\*)(?=\d)")
_FULL_REFERENCE = re.compile(r"(`[^`]++`)|(?<![\w\]])\[([^\[\]]++)\]\[[^\[\]]*+\]")
_OPENING_MARKS = re.compile(r"(?:[ \t]*+(?:>|(?:[-*+]|\d{1,3}[.)]|#{1,6})(?:[ \t]|$)))*+")
_QUOTE_MARKS = re.compile(r"[\r\n][ \t]*+>[ \t>]*+")
_CALLOUT = re.compile(r"\[!(\w+)\](?:\s|$)")
_LONE_EMPHASIS = re.compile(r"^[*_]{1,3}(?=\w)(?!\w*_\b)|(?<=[.!?])[*_]{1,3}$")
_KNOWN_TAGS = BLOCK_TAGS.union("b br code del em i ins kbd mark q s small span strong sub sup u wbr".split())  # noqa: SIM905
_LETTER = re.compile(r"[^\W\d_]")
# Several inline rules are quadratic in the length of one call.
_PARSED_CHARS = 4000


def read_inline(content: str, references: References | None = None) -> Reading:
    """Read the inside of a paragraph, heading or cell.

    Without `references` the definitions are out of sight, and `[label][name]` is taken to be a link.
    """
    content = without_comments(content)
    if callout := _CALLOUT.match(content):
        content = f"{callout[1].capitalize()}: {content[callout.end() :]}"
    content = with_boxes(content)
    reading = _read_simple(content) or read_parsed(content, references)
    return reading if reading.plain.isascii() else reading._replace(plain=spelled(reading.plain))


def read_fragment(text: str, references: References | None = None) -> Reading:
    """Read a slice of a document, which may hold list and quote marks or half of an emphasis."""
    opening = _OPENING_MARKS.match(text)
    content = _QUOTE_MARKS.sub("\n", text[opening.end() if opening else 0 :]).strip()
    plain, url, only_links = read_inline(content, references)
    if content[:1] in "*_" or content[-1:] in "*_":
        plain = _LONE_EMPHASIS.sub("", plain)
    return Reading(plain, url, only_links)


def without_comments(content: str) -> str:
    """Return inline Markdown without its comments."""
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", content).strip() if "%%" in content else content


def text_nodes(content: str, references: References) -> str:
    """Return the words that rendering would leave outside tags, with their own white space."""
    found = _inline_tokens(_DIALECT.sub(lambda mark: mark[1] or "", content[:_PARSED_CHARS]), references)
    return "".join(token.content for token in found if token.type in ("text", "text_special", "code_inline"))


def bare_url(text: str) -> str | None:
    """Return the first web address in running text, without the punctuation that follows it."""
    if "://" not in text or not (found := _BARE_URL.search(text)):
        return None
    url = found[0].rstrip(".,:;!?'*_")
    return url[:-1].rstrip(".") if url.endswith(")") and url.count(")") > url.count("(") else url


def component_title(tag: str) -> str:
    """Return the words that a JSX tag shows above its content."""
    return ". ".join(double or single for double, single in _TITLE.findall(tag) or _NAME.findall(tag)[:1])


def _read_simple(content: str) -> Reading | None:
    parts: list[str] = []
    url, done, linked, unlinked = None, 0, False, False
    for found in _SIMPLE.finditer(content):
        if (form := found.lastgroup) is None:
            return None
        before, done = content[done : found.start()], found.end()
        words = found["label" if form == "url" else form]
        url = url or bare_url(before)
        if form == "url":
            if "` " in words or " `" in words:
                words = (_read_simple(words) or Reading(words)).plain.join(" " * words[at].isspace() for at in (0, -1))
            url, linked, words = url or found["url"], True, words.replace("`", "")
            unlinked = unlinked or bool(_LETTER.search(before))
        else:
            unlinked = unlinked or bool(_LETTER.search(before + words))
            if form != "code":
                url = url or (words if form == "address" else bare_url(words))
            elif words[0] in " \n" and words[-1] in " \n" and words.strip():
                words = words[1:-1]
        parts += before, words
    rest = content[done:]
    only_links = linked and not unlinked and not _LETTER.search(rest)
    return Reading(collapsed("".join(parts) + rest), url or bare_url(rest), only_links)


def read_parsed(source: str, references: References | None) -> Reading:
    """Read inline Markdown with the full parser."""
    # CommonMark would not close `~~9.00~~6.50` or `~~(a)~~(b)`, which word processors and people write.
    content = CODE_OR_STRUCK.sub(lambda one: one[1] or f"<del>{one[0][2:-2].replace('~~~~', '')}</del>", source)
    content = _DIALECT.sub(_shown, content)
    # CommonMark would read 5*3*2 as 532, with the 3 in italics.
    content = _TIMES.sub(lambda found: found[1] or "\\*", content)
    if references is None:
        content = _FULL_REFERENCE.sub(lambda found: found[1] or found[2], content)
    parts: list[str] = []
    url, in_link, linked, unlinked = None, False, False, False
    found = list(_inline_tokens(content, references or {}))
    standing = _standing(found) if "</" in content else found
    for token in standing:
        kind, words = token.type, token.content
        if kind == "link_open":
            url, in_link = url or str(token.attrs["href"]), token.markup != "autolink"
            linked = linked or in_link
        elif kind == "link_close":
            in_link = False
        elif kind == "html_inline":
            tag = next(tokens(words))
            words = " " if tag.name == "br" or tag.name in BLOCK_TAGS else ""
            if tag.name == "a":
                target = attributes(tag.attributes).get("href")
                url, in_link, linked = url or target, bool(target), linked or bool(target)
            elif tag.name == "img":
                words = attributes(tag.attributes).get("alt", "")
            elif tag.name == "input":
                words = box_of(tag.attributes)
            elif tag.kind == "open" and not tag.attributes and tag.name not in _KNOWN_TAGS:
                # A browser would hide the `<T>` of `List<T>`, or a `<your-key>`.
                is_placeholder = len(content) > _PARSED_CHARS or f"</{token.content[1:]}" not in content
                words = token.content if tag.name and is_placeholder else ""
        elif kind == "image":
            words = "".join(child.content or " " * child.type.endswith("break") for child in token.children or ())
        elif kind.endswith("break"):
            words = " "
        elif kind == "text":
            url = url or bare_url(words)
        unlinked = unlinked or (not in_link and bool(_LETTER.search(words)))
        parts.append(words)
    plain = collapsed("".join(parts))
    if len(standing) < len(found):
        plain = left_standing(plain, content.partition("<")[0].replace("\\", ""), len(source))
    return Reading(plain, url or None, linked and not unlinked)


def _standing(found: list["Token"]) -> list["Token"]:
    """Leave out what lies between a tag that strikes or hides and its end tag."""
    kept: list[Token] = []
    opened: dict[str, list[int | None]] = {}
    for token in found:
        if token.type == "html_inline":
            tag = next(tokens(token.content))
            if tag.kind == "open":
                look = look_of(tag.name, attributes(tag.attributes))
                opened.setdefault(tag.name, []).append(len(kept) if look else None)
            elif opened.get(tag.name) and (start := opened[tag.name].pop()) is not None:
                del kept[start:]
                continue
        kept.append(token)
    return kept


def _shown(mark: re.Match[str]) -> str:
    """Return what a dialect's mark leaves: code, or the title of a component that starts a line."""
    opens_line = mark[0][0] == "<" and mark.string[mark.start() - 1 : mark.start()] in "\r\n"
    title = component_title(mark[0]) if opens_line and not mark[0].endswith("/>") else ""
    return f"{title}{':' * title[-1].isalnum()} " if title else mark[1] or ""


def _inline_tokens(content: str, references: References) -> Iterator["Token"]:
    start = 0
    parser = _parser()
    while start < len(content):
        end = start + _PARSED_CHARS
        if end < len(content):
            end = content.rfind(". ", end - 1000, end) + 1 or end
        yield from parser.inline.parse(content[start:end].replace("\r", "\n"), parser, {"references": references}, [])
        start = end


@cache
def _parser() -> "MarkdownIt":
    shared = new_parser().enable("strikethrough")
    # The rule chains are built on first use, which two threads must not do at once.
    shared.parseInline("*a*")
    return shared


def new_parser() -> "MarkdownIt":
    """Return a CommonMark parser that keeps every link, with its target as written."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark")
    vars(parser).update(normalizeLink=str, normalizeLinkText=str, validateLink=lambda url: True)
    return parser
