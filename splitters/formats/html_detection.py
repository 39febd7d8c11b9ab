"""Tell HTML from Markdown that opens with a tag, where no file name says which it is."""

import re

from splitters.formats.tags import BLOCK_TAGS, Token, tokens

_PAGE = re.compile(
    r"\ufeff?(?:\s++|<\?xml[^<>]*+>|<!--(?:[^-]++|-(?!->))*+-->)*+"
    r"(?:(<!doctype\s++html|<(?:html|head|body)[\s>])|<([a-z][a-z0-9]*+)[\s>])",
    re.I,
)
_MARKDOWN_LINE = re.compile(r"[\r\n](?:#{1,6} |```|[-*] |\|)|\]\(|[\r\n][\r\n]{2}[^\s<]|\n\n[^\s<]|\r\r[^\s<]")


def looks_like_html(text: str) -> bool:
    """Say whether the text is a page or a fragment of one, and not Markdown that opens with a tag."""
    found = _PAGE.match(text)
    if not found or found[1]:
        return bool(found)
    is_structure = found[2].islower() and found[2] in BLOCK_TAGS | {"meta", "link", "script", "style"}
    outside_code = (text[token.start : token.end] for token in _outermost_text(text))
    return is_structure and text.rstrip().endswith(">") and not any(map(_MARKDOWN_LINE.search, outside_code))


def _outermost_text(html: str) -> list[Token]:
    found, depth = [], 0
    for token in tokens(html):
        if token.name in ("pre", "p", "li", "td"):
            depth = max(0, depth + (1 if token.kind == "open" else -1))
        elif token.kind == "text" and not depth:
            found.append(token._replace(end=token.end + 1))
    return found
