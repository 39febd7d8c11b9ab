"""Find what is bold, italic or code in a block's plain text. The words always stay those that a judge read."""

import re
from collections.abc import Iterator

from splitters.formats.tags import decoded, tokens
from splitters.span import collapsed

#: Plain words, or words with the element that shows them.
Run = str | tuple[str, str]

_MARKDOWN = re.compile(
    r"(?P<ticks>`{1,2})(?P<code>[^`]{1,500})(?P=ticks)"
    r"|(?<![\w\\*])(?P<bold>\*\*|__)(?P<strong>[^\s*_][^*]{0,500}?)(?P=bold)"
    r"|(?<![\w\\*])(?P<slant>[*_])(?P<em>[^\s*_][^*_]{0,500})(?P=slant)(?!\w)"
)
_TAGS = {"b": "strong", "strong": "strong", "i": "em", "em": "em", "code": "code", "kbd": "code", "tt": "code"}
_LINK_MARKS = re.compile(r"\]\([^()\s]{0,2000}\)|[\[\]`]")


def runs(source: str, plain: str, *, html: bool) -> list[Run]:
    """Return `plain` in runs. Markup whose words cannot be found there is passed over."""
    found: list[Run] = []
    done = seen = 0
    for words, style in _html_fragments(source) if html else _markdown_fragments(source, plain):
        if not (words := collapsed(words)) or (start := plain.find(words, seen)) < 0:
            continue
        seen = start + len(words)
        if style:
            found += [plain[done:start], (words, style)]
            done = seen
    return [run for run in (*found, plain[done:]) if run]


def _markdown_fragments(source: str, plain: str) -> Iterator[tuple[str, str | None]]:
    done = 0
    for mark in _MARKDOWN.finditer(source):
        # In a format that is not Markdown, the marks are still among the words.
        if mark[0] not in plain:
            style = next(name for name in ("code", "strong", "em") if mark[name])
            yield _LINK_MARKS.sub("", source[done : mark.start()]), None
            yield mark[style] if style == "code" else _LINK_MARKS.sub("", mark[style]), style
            done = mark.end()


def _html_fragments(source: str) -> Iterator[tuple[str, str | None]]:
    styles: list[str] = []
    for token in tokens(source):
        if token.kind == "text":
            yield decoded(source[token.start : token.end]), styles[-1] if styles else None
        elif token.name in _TAGS:
            styles = [*styles[-8:], _TAGS[token.name]] if token.kind == "open" else styles[:-1]
