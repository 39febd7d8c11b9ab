"""Find what a page strikes out or hides, by its tags and the plain rules of its own style sheets."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import count

from splitters.formats.tags import BLOCK_TAGS, STRUCK_OUT, Token, attributes, tokens

HIDDEN = "hidden text"
_NONE = "display:none"

#: Whatever strikes or hides holds one of these. Most pages have few, and need no second pass after the last.
_SIGN = re.compile(r"<(?:del|s\b)|strike|line-through|hidden(?<!aria-hidden)|display\s*+:\s*+none|font-size\s*+:\s*+0")
_STRIKES = re.compile(r"text-decoration(?:-line)?\s*+:[^;]{0,80}line-through", re.I)
_HIDES = re.compile(r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)", re.I)
_HAS_NO_SIZE = re.compile(r"font-size\s*+:\s*+0(?:px|pt|em|rem|%)?+(?![\w.])", re.I)
_STRIKING_CLASSES = frozenset(("line-through", "text-decoration-line-through", "strike", "strikethrough"))
_SHEET = re.compile(r"<style\b([^<>]*+)>([^<]*+(?:<!--[^<]*+)?)", re.I)
_BRACE = re.compile(r"([^{}]*+)([{}]|\Z)")
_SELECTOR = re.compile(r"([a-z][a-z0-9]*+)?\.((?:[\w-]|\\.)++)", re.I)
# What a click or scrolling shows is part of the page: a tab, the answer under a question, the rest of a paragraph.
_OPENS = re.compile(
    r"\btab(?!le)|pane|collaps|accordion|answer|faq|toggle|spoiler|more|expand|slide|dialog|modal|region|until-found"
    r"|data-state|aria-labelledby|[xv]-show|x-cloak|ng-(?:show|hide)"
    r"|animat|fade-?in|reveal|\bwow\b|elementor-invisible|carousel",
    re.I,
)
_OPENER = re.compile(r"aria-expanded|onclick|toggle|accordion|collapsible|faq|</button>\s*+\Z", re.I)
_OPENER_CHARS = 400
_QUESTION = re.compile(r"(?:[?？]\s*+(?:</\w++>\s*+)++|</dt>\s*+)\Z", re.I)
_NEXT_QUESTION = re.compile(r"\s*+(?:</|<(?:h[1-6]|dt|script)\b|(?:<[^<>]*+>\s*+){1,3}[^<>?？]{1,200}+[?？]|\Z)", re.I)
_SELECTED_CLASS = re.compile(r"""(?:\(\s*+["']\w*+\.|ByClassName\(\s*+["'])([\w-]++)["']""")
_QUOTED_NAME = re.compile(r"""["'#]([\w:-]++)(?=["'])""")
_WHOLE_PAGE = re.compile(r"<(?:h1|main|body)\b", re.I)
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905
#: An end tag may be left out before these.
_ENDED_BY = {"p": BLOCK_TAGS - {"button", "select"}, "li": {"li"}, "tr": {"tr", "tbody", "tfoot"}, "option": {"option"}}
_ENDED_BY |= dict.fromkeys(("td", "th"), frozenset(("td", "th", "tr"))) | {"dt": {"dt", "dd"}, "dd": {"dt", "dd"}}
_NESTS = ("ul", "ol", "dl", "table")


def look_of(name: str, given: Mapping[str, str], styles: str = "") -> str | None:
    """Return `struck` or HIDDEN for an element that is so by its tag, or by these further declarations."""
    styles = f"{styles};{given.get('style', '')}"
    if _HIDES.search(styles) or given.get("hidden", "until-found") != "until-found":
        return HIDDEN
    is_named_so = name in ("del", "s", "strike") or not _STRIKING_CLASSES.isdisjoint(given.get("class", "").split())
    return "struck" if is_named_so or _STRIKES.search(styles) else None


@lru_cache(maxsize=1)  # A page is masked to be read, and again to be cut.
def masked(html: str) -> tuple[str, frozenset[int]]:
    """Return a copy of the same length, and where its hidden elements start.

    Each of those has become an empty comment, and each struck character has become STRUCK_OUT.
    """
    last_sign = max(map(re.Match.end, _SIGN.finditer(html.lower())), default=0)
    unread = list(_Page(html).unread(last_sign)) if last_sign else []
    parts, done = list[str](), 0
    for start, end, is_hidden in unread:
        parts += html[done:start], f"<!--{' ' * (end - start - 7)}-->" if is_hidden else STRUCK_OUT * (end - start)
        done = end
    return "".join(parts) + html[done:], frozenset(start for start, _, is_hidden in unread if is_hidden)


class _Page:
    def __init__(self, html: str) -> None:
        self._html = html
        self._rules, self._overruled = _class_rules(html)

    def unread(self, last_sign: int) -> Iterator[tuple[int, int, bool]]:
        """Yield the range of each hidden element and each struck text, and whether it is hidden."""
        opening: Token | None = None
        look, texts, inside = "", list[Token](), Counter[str]()
        for token in tokens(self._html):
            if opening and token.name and token.kind != "opaque":
                is_own_end = token.kind == "close" and token.name == opening.name and not inside[token.name]
                if is_own_end or _ends(opening.name, token, inside):
                    yield from self._ranges(opening, token.end if is_own_end else token.start, look, texts)
                    opening = None
                elif token.kind == "open" or inside[token.name]:
                    inside[token.name] += 1 if token.kind == "open" else -1
            if opening:
                if token.kind == "text" or token.name in ("img", "input"):
                    texts.append(token)
            elif token.start > last_sign and not self._rules:
                return
            elif token.kind == "open" and (found := self._look(token)):
                if token.name not in _VOID and not token.attributes.endswith("/"):
                    opening, look, texts, inside = token, found, [], Counter()
                elif found == HIDDEN and token.name == "img":
                    yield token.start, token.end, True
        # A tag that is never closed would cost the rest of the page, unless that is all that it could hold.
        if opening and not any(map(inside.__contains__, BLOCK_TAGS)):
            yield from self._ranges(opening, len(self._html), look, texts)

    def _ranges(self, opening: Token, end: int, look: str, texts: list[Token]) -> Iterator[tuple[int, int, bool]]:
        if look == "struck":
            for text in texts:
                words = self._html[text.start : text.end]
                if words.strip():
                    yield text.end - len(words.lstrip()), text.start + len(words.rstrip()), False
        elif any(self._html[text.start : text.end].strip() for text in texts):
            # Mail sets a size of 0 on a wrapper, and another on each part inside.
            is_resized = look != HIDDEN and self._html.find("font-size", opening.end, end) >= 0
            # A hidden answer that is all there is under its question is opened by it.
            is_asked = _QUESTION.search(self._html, max(0, opening.start - _OPENER_CHARS), opening.start)
            is_answer = is_asked and opening.name in BLOCK_TAGS and _NEXT_QUESTION.match(self._html, end)
            if not is_resized and not is_answer and not _WHOLE_PAGE.search(self._html, opening.start, end):
                yield opening.start, end, True

    def _look(self, token: Token) -> str | None:
        tag = f"<{token.name} {token.attributes.lower()}"
        if not ((self._rules and "class" in token.attributes) or _SIGN.search(tag)) or token.name in ("html", "body"):
            return None
        given = attributes(token.attributes)
        classes = given.get("class", "").split()
        # A later rule outweighs an earlier one, as in `hidden md:block`.
        shown_at = max((self._overruled.get(name, 0) for name in classes), default=0)
        rules = filter(None, (self._rules.get((kind, name)) for name in classes for kind in ("", token.name)))
        look = look_of(token.name, given, ";".join(style for at, style in rules if at > shown_at or style != _NONE))
        if look == HIDDEN:
            before = self._html[max(0, token.start - _OPENER_CHARS) : token.start]
            is_referred_to = "id" in given and self._quoted_names[given["id"]] > 1
            return None if is_referred_to or _OPENS.search(token.attributes) or _OPENER.search(before) else look
        is_run = token.name in ("span", "p", "font")
        return look or ("tiny" if is_run and _HAS_NO_SIZE.search(given.get("style", "")) else None)

    @cached_property
    def _quoted_names(self) -> Counter[str]:
        return Counter(found[1] for found in _QUOTED_NAME.finditer(self._html))


def _ends(name: str, token: Token, inside: Counter[str]) -> bool:
    """Say whether a tag ends an open element that lacks its own end tag."""
    if token.kind == "close":
        return token.name in BLOCK_TAGS and not inside[token.name]
    return token.name in _ENDED_BY.get(name, ()) and not any(inside[one] for one in _NESTS)


def _class_rules(html: str) -> tuple[dict[tuple[str, str], tuple[int, str]], dict[str, int]]:
    """Return, by tag and class, what strikes or hides an element always; and by class, the last rule that shows one.

    Rules are numbered from 1. A class that another rule shows, or that a script selects, hides nothing.
    """
    rules: dict[tuple[str, str], tuple[int, str]] = {}
    shown: dict[str, int] = {}
    numbers = count(1)
    for sheet in _SHEET.finditer(html):
        opened: list[str] = []
        for words, brace in _BRACE.findall(sheet[2]):
            if brace == "{":
                opened.append(words.rpartition("*/")[2].rpartition(";")[2].replace("<!--", ""))
            elif opened:
                selectors = opened.pop()
                look = look_of("", {}, words)
                if look and not opened and "print" not in sheet[1]:
                    for found in filter(None, (_SELECTOR.fullmatch(one.strip()) for one in selectors.split(","))):
                        declared = _NONE if look == HIDDEN else "text-decoration:line-through"
                        rules[(found[1] or "").lower(), found[2]] = next(numbers), declared
                elif not look and ("display" in words or "visibility" in words):
                    shown |= {name.replace("\\", ""): next(numbers) for _, name in _SELECTOR.findall(selectors)}
    opened_by = {*shown, *_SELECTED_CLASS.findall(html)} if rules else set()
    return {key: rule for key, rule in rules.items() if key[1] not in opened_by or rule[1] != _NONE}, shown
