"""Read HTML into spans whose offsets point into the HTML itself."""

import re
from collections import Counter

from splitters.clauses import number_of
from splitters.formats.anchors import html_id
from splitters.formats.html_elements import HEADINGS, Count, Element, is_tab, role
from splitters.formats.html_looks import HIDDEN, masked
from splitters.formats.html_marks import are_line_numbers
from splitters.formats.html_tables import Table
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.tags import BLOCK_TAGS, MAY_BE_BOX, STRUCK_OUT, Token, attributes, box_of, read_html, tokens
from splitters.span import Span, has_words, trimmed

_PAGE = re.compile(
    r"\ufeff?(?:\s++|<\?xml[^<>]*+>|<!--(?:[^-]++|-(?!->))*+-->)*+"
    r"(?:(<!doctype\s++html|<(?:html|head|body)[\s>])|<([a-z][a-z0-9]*+)[\s>])",
    re.I,
)
_MARKDOWN_LINE = re.compile(r"[\r\n](?:#{1,6} |```|[-*] |\|)|\]\(|[\r\n][\r\n]{2}[^\s<]|\n\n[^\s<]|\r\r[^\s<]")
_WRAPPERS = ("div", "button")
_MAY_BE_BLOCK = re.compile("heading|tab|pill")
_PERMALINK = re.compile(r"^[#¶§🔗]\s|\s?(?:\[ ?edit ?\]|[¶🔗\u200b])$|\s#$")
_ANCHOR_SIGN = re.compile(r">\s*+#\s*+</a>")
_BOLD = re.compile(r"<(b|strong)>[^<>]{1,100}</\1>:?", re.I)
_PICTURES = re.compile(r"(?:<[^<>]*+>\s*+)++")
#: Shorter alternative text names a picture ("logo") and does not describe it.
_CAPTION_CHARS = 40
#: An end tag may be left out before these, so opening the key closes an open value.
_CLOSES = {"li": ("li",), "dt": ("dt", "dd"), "dd": ("dt", "dd"), "body": ("head",)}
_CLOSES |= {"tr": ("td", "th", "tr"), "td": ("td", "th"), "th": ("td", "th")}
_CLOSES |= {"tbody": ("td", "th", "tr", "thead", "caption")}
#: An icon or comment up to this size may stay inside a block's text.
_MOST_HIDDEN_CHARS = 1000


def looks_like_html(text: str) -> bool:
    """Say whether the text is a page or a fragment of one, and not Markdown that opens with a tag."""
    found = _PAGE.match(text)
    if not found or found[1]:
        return bool(found)
    if found[2] not in BLOCK_TAGS | {"meta", "link", "script", "style"} or not text.rstrip().endswith(">"):
        return False
    depth = 0
    for token in tokens(text):
        if token.name in ("pre", "p", "li", "td"):
            depth = max(0, depth + (1 if token.kind == "open" else -1))
        elif token.kind == "text" and not depth and _MARKDOWN_LINE.search(text, token.start, token.end + 1):
            return False
    return True


def html_spans(html: str, start: int = 0) -> list[Span]:
    """Return a span for each run of text between block tags, each table row, and each script or style."""
    reader = _Reader(*masked(html))
    for token in tokens(reader.html):
        if token.kind == "text":
            reader.add_text(max(start, token.start), token.end)
        elif token.kind == "opaque":
            reader.add_opaque(token)
        elif token.name in BLOCK_TAGS or reader.acts_as_block(token):
            reader.add_block_tag(token)
        else:
            reader.add_inline_tag(token)
    reader.flush()
    for table in reader.tables:
        table.finish()
    return reader.spans


class _Reader:
    """Collects the run of text that the next block tag will end."""

    def __init__(self, html: str, hidden_starts: frozenset[int]) -> None:
        self.html, self.hidden_starts = html, hidden_starts
        self.tables: list[Table] = []
        self.spans: list[Span] = []
        self.stack = [Element()]
        self.open_names: Counter[str] = Counter()
        self.start: int | None = None
        self.end = 0
        self.has_words = self.after_break = self.in_row = False
        #: Icons and comments since the last words, which are skipped unless more words follow.
        self.hidden: list[Token] = []

    def acts_as_block(self, token: Token) -> bool:
        """Say whether an inline tag opens or closes a heading, a tab or its panel."""
        top = self.stack[-1]
        if token.name and token.name == top.name:
            return not top.is_namesake(token)
        if token.kind == "close":
            return top.name == "p" and self.stack[-2].name == token.name != ""
        if self.in_row or top.level or not (token.name == "label" or _MAY_BE_BLOCK.search(token.attributes.lower())):
            return False
        given = attributes(token.attributes)
        is_empty = token.name in ("img", "input") or token.attributes.endswith("/")
        return not is_empty and (role(given) in ("heading", "tabpanel") or is_tab(token.name, given, top.classes))

    def add_text(self, start: int, end: int) -> None:
        start, end = trimmed(self.html, start, end)
        if start < end:
            self._extend(start, end)
            self.has_words, self.after_break = True, False
            self.hidden.clear()

    def add_inline_tag(self, token: Token) -> None:
        if token.name == "br":
            if self.after_break and not self.in_row and self.stack[-1].kind in ("paragraph", "quote"):
                self.flush()
            self.after_break = True
        elif token.name == "img" and attributes(token.attributes).get("alt"):
            self.add_text(token.start, token.end)
        elif token.name == "input" and box_of(token.attributes):
            self._extend(token.start, token.end)
            self.has_words = self.has_words or self.in_row
            self.hidden.clear()
        elif token.name in ("", "meta", "link") or self.hidden:
            return
        elif token.kind == "open" and not self.has_words:
            self._extend(token.start, token.end)
        elif token.kind == "close" and self.has_words:
            self.end = token.end
        elif token.kind == "close" and not self.in_row and not self._has_box():
            self.start = None

    def _has_box(self) -> bool:
        tags = "" if self.start is None else self.html[self.start : min(self.end, self.start + 500)]
        return bool(MAY_BE_BOX.search(tags)) and any(box_of(tag.attributes) for tag in tokens(tags))

    def add_opaque(self, token: Token) -> None:
        is_small = token.name in ("comment", "inline SVG") and token.end - token.start <= _MOST_HIDDEN_CHARS
        # Keeping the start of a link or row matters more than reporting an icon inside it.
        if self.start is None or not (is_small or token.start in self.hidden_starts):
            self.hidden.append(token)
            self.flush()
        elif self.has_words:
            self.hidden.append(token)

    def add_block_tag(self, token: Token) -> None:
        name, opens, top = token.name, token.kind == "open", self.stack[-1]
        if self.in_row and top.table:
            if opens and name == "table" and top.table.holds_data:
                top.table.is_divided = True
            elif opens and (name in ("table", "pre", "nav", "main", "article") or name in HEADINGS):
                top.table.is_layout = True
            elif name not in ("tr", "table", "thead", "tbody", "tfoot"):
                if name in ("td", "th"):
                    top.table.opened += opens
                    if not self.hidden and (opens or self.start is not None):
                        self._extend(token.start, token.end)
                return
        elif top.kind in ("code", "heading") and name in _WRAPPERS and (top.name != name or top.is_namesake(token)):
            return
        # Editors put an item's box and its words in elements of their own.
        if self.has_words or not (top.item and name in ("div", "p") and self._has_box()):
            self.flush()
        self.in_row = False
        if not opens:
            if name in HEADINGS and top.kind == "heading":
                name = top.name
            while self.open_names[name] and self._pop() != name:
                pass
            row = self.stack[-1]
            if name == "table" and row.name == "tr" and row.table and not row.table.is_layout:
                self.in_row, row.table.passed = True, row.table.opened
            return
        # Any tag but a paragraph's ends a heading.
        while (name != "p") if self.stack[-1].level else (self.stack[-1].name in ("p", *_CLOSES.get(name, ()))):
            self._pop()
        if name != "hr":
            self._push(token)
            if name in ("li", "div") and MAY_BE_BOX.search(token.attributes) and box_of(token.attributes):
                self._extend(token.start, token.end)

    def _push(self, token: Token) -> None:
        name = token.name
        outer = self.stack[-1]
        given = attributes(token.attributes)
        element = outer.inner(token, given)
        if name in ("ol", "ul", "menu"):
            element.count = Count(given, self.html, token.end) if name == "ol" else None
            if outer.name in ("ol", "ul") and self.spans and self.spans[-1].kind == "item":
                element.parent = self.spans[-1]  # Editors put a nested list beside its item.
        elif name == "table":
            element.parent = (outer.table.opening if outer.name == "tr" and outer.table else None) or element.parent
            element.table = Table()
            self.tables.append(element.table)
        elif name == "tr" and element.table:
            element.table.start_row()
        elif name == "h1" and self.open_names["header"] and not self.open_names["nav"]:
            element.furniture = False
        elif element.table and name in ("thead", "tbody", "tfoot"):
            element.table.in_head = name == "thead"
        self.in_row = name == "tr" and element.table is not None and not element.table.is_layout
        self.stack.append(element)
        self.open_names[name] += 1

    def _pop(self) -> str:
        element = self.stack.pop()
        self.open_names[element.name] -= 1
        if element.name == "thead" and element.table:
            element.table.in_head = False
        return element.name

    def _extend(self, start: int, end: int) -> None:
        self.start, self.end = start if self.start is None else self.start, end

    def flush(self) -> None:
        """End the run of text, if there is one, and skip what is hidden after it."""
        if self.has_words and self.start is not None:
            self._add_span(self.start, self.end)
        for token in self.hidden:
            skip = HIDDEN if token.start in self.hidden_starts else token.name
            if skip != "comment" or has_words(self.html[token.start : token.end]):
                self.spans.append(Span(*trimmed(self.html, token.start, token.end), "data", "html", skip=skip))
        self.hidden.clear()
        self.start, self.has_words, self.after_break = None, False, False

    def _add_span(self, start: int, end: int) -> None:
        element, source = self.stack[-1], self.html[start:end]
        plain, url, pointer = read_html(source, code=element.kind == "code")
        if not plain.strip("\u200b\ufeff") and STRUCK_OUT not in source:
            return
        # A button that holds a question or a heading opens an answer. Any other is a control.
        is_control = self.open_names["button"] > 0 and element.kind != "heading" and not plain.endswith(("?", "？"))
        tab = element.tab if element.kind != "heading" and len(plain) <= LABEL_CHARS else None
        furniture = element.furniture or (is_control and not tab)
        span = Span(start, end, element.kind, "html", plain, url, element.parent, furniture=furniture)
        span.is_struck = STRUCK_OUT in source
        if self.in_row and element.table and not element.table.is_layout:
            element.table.read_row(span, source)
            pointer = span.pointer
        elif span.kind == "heading":
            span.plain = _PERMALINK.sub("", plain.strip("#") if _ANCHOR_SIGN.search(source) else plain).strip()
            span.level, pointer = 0 if span.furniture else element.level, False
            if span.level and element.heading_tag:
                span.anchor = html_id(self.html, element.heading_tag)
        elif tab and not tab.label:
            span.kind, tab.label = "label", span
        elif span.kind == "code" and self.spans and (column := self.spans[-1]).plain[:1].isdigit():
            # Like a list's numbers, a column of them before the code is only layout.
            tags = self.html[self.spans[-2].end if len(self.spans) > 1 else 0 : column.start]
            if are_line_numbers(column.plain, tags, plain, self.html[column.end : start]):
                self.spans.pop()
        elif span.kind == "item" and (item := element.item):
            if item.kind == "item":
                item.kind, item.parent, element.parent = "paragraph", span, span
                if item.number and plain and not furniture and not number_of(plain):
                    span.plain = f"{item.number} {plain}"
            else:
                span.kind, span.parent = "paragraph", item.parent
        elif element.name == "caption" and element.table:
            element.table.caption = span
        elif element.name in ("summary", "dt", "legend"):
            span.parent, self.stack[-2].parent = self.stack[-3:][0].parent, span
        is_picture = _PICTURES.fullmatch(source) is not None and len(plain) < _CAPTION_CHARS
        span.pointer = pointer or is_picture or span.furniture or span.kind == "label"
        span.alone = "" if is_picture else span.alone
        span.bold = _BOLD.fullmatch(source) is not None
        self.spans.append(span)
