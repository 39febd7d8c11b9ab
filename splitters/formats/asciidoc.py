"""Read AsciiDoc by line rules that keep exact offsets."""

import re
from collections.abc import Mapping

from splitters.clauses import counted
from splitters.formats.by_lines import LineSpans
from splitters.formats.delimited import delimited_rows
from splitters.formats.grid import GridRow, headed_rows
from splitters.formats.inline import bare_url
from splitters.in_force import box, left_standing, spelled, with_boxes
from splitters.span import Reading, Span, collapsed, trimmed

_HEADING = re.compile(r"(={1,6}|#{1,6})\s++(\S.*)")
_UNDERLINES = "=-~^+"
_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|\+{4,}+|/{4,}+|```\w*+")
_COMPOUND = re.compile(r"={4,}+|\*{4,}+|_{4,}+|--")
_TABLE = re.compile(r"[|,!]={3,}+")
_ATTRIBUTE = re.compile(r":(!?[\w-]++!?):(?:\s++(.*))?")
_ID = re.compile(r"\[(?:\[|\w*+#)([\w:-]++)")
_SETTINGS = re.compile(r"\[(?:[\w.#%,\"'{\[].*)?\]")
_UNSEEN = re.compile(r"[a-z][\w-]*+::(?!\s)[^\[]*+\[.*\]|'{3,}+|<<<|-{3}|\*{3}")
_TITLE = re.compile(r"\.[^\s.].*")
_ITEM = re.compile(r"(\*{1,5}|-|\.{1,5}|\d{1,4}\.|<(?:\d++|\.)>)\s++(?:\[([ x*])\]\s)?")
_TERM = re.compile(r"(.{1,200}?)(?<![\s:;])(:{2,4}|;;)(?:\s++|\Z)")
_CELL = re.compile(r"(?:(?<!\S)(?:(\d{0,3})(?:\.(\d{1,3}))?([+*]))?[<^>]?(?:\.[<^>])?[adehlms]?)?(?<!\\)\|")
_COLUMNS = re.compile(r'cols=(?:"([^"]*+)"|([^,\]]*+))')
_INLINE = re.compile(
    r"`\+?(?P<code>[^`]+?)\+?`"
    r"|(?P<macro>\b(?:link|xref|mailto|image|kbd|btn|menu|footnote|pass|linkgit):(?!:)|\bhttps?://)"
    r"(?P<target>[^\s\[]{0,500}+)\[(?P<label>[^\]]{0,1000}+)\]"
    r"|<<(?P<id>[^,<>]{1,200}+)(?:,(?P<title>[^<>]{0,300}+))?>>|\[\[[\w:., -]{1,200}+\]\]|(?<!\S)\+(?![^\r\n])"
    r"|(?<![\w*])(?:\[\.?[\w.-]{1,40}+\])?(?P<mark>\*\*?|__?|##?)(?P<marked>[^\s*_#][^*#]{0,300}?)(?<!\s)(?P=mark)(?!\w)"
)
_STRUCK = re.compile(r"\[\.?(?:line-through|del|strike)\](##?)[^#]++\1")
_START = re.compile(r"start=([0-9]{1,6})")
#: The first sign of a list's numbers, by the name of its style and in the order in which they nest.
_STYLES = {"arabic": "1", "loweralpha": "a", "lowerroman": "i", "upperalpha": "A", "upperroman": "I"}
_REFERENCE = re.compile(r"\{([\w-]++)\}")
_BUILT_IN = {"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "plus": "+", "deg": "°", "vbar": "|", "amp": "&"}
#: Every use of an attribute repeats its value.
_VALUE_CHARS = 200


def read_asciidoc(source: str, attributes: Mapping[str, str] = _BUILT_IN) -> Reading:
    """Read running text without its emphasis and link targets, and with its attributes' values."""
    urls: list[str] = []

    def shown(mark: re.Match[str]) -> str:
        macro, target, label = mark.group("macro", "target", "label")
        if not macro:
            return mark["code"] or mark["marked"] or mark["title"] or mark["id"] or ""
        if macro.startswith(("http", "link:")):
            urls.append(target := macro.removeprefix("link:") + target)
        if macro in ("menu:", "linkgit:", "footnote:"):
            return f"{target} ({label})" if label else target
        return label.removesuffix("^") or target

    source, struck = _STRUCK.subn("", _REFERENCE.sub(lambda found: attributes.get(found[1], found[0]), source))
    plain = spelled(collapsed(_INLINE.sub(shown, with_boxes(left_standing(source) if struck else source))))
    return Reading(plain, urls[0] if urls else bare_url(plain))


class AsciiDocSpans(LineSpans):
    """A text's headings, paragraphs, items, rows and code. Nothing that the file includes is opened."""

    def __init__(self, text: str, start: int) -> None:
        super().__init__(text, start)
        self._attributes = dict(_BUILT_IN)
        #: The line in brackets, and the title, that stand above the next block.
        self._settings = ""
        self._title: Span | None = None
        #: The delimiters of the examples, sidebars and quotations that are open, with what holds their content.
        self._blocks: list[tuple[str, Span | None]] = []
        #: The open items and terms, by their marks.
        self._items: dict[str, Span] = {}
        #: For each mark of an ordered list, its next number and its style.
        self._counts: dict[str, tuple[int, str]] = {}
        self._attached = False

    def read(self, line: int) -> int:
        words = self.words(line)
        if self.indents[line] and not (_ITEM.match(words) or _TERM.match(words)):
            return self._paragraph(line)
        if words == "+":
            self._attached = True
        elif attribute := _ATTRIBUTE.fullmatch(words):
            value = _REFERENCE.sub(lambda found: self._attributes.get(found[1], found[0]), attribute[2] or "")
            self._attributes[attribute[1]] = value[:_VALUE_CHARS]
            return self.until(line, lambda n: not self.words(n).endswith(" \\")) + 1
        elif _SETTINGS.fullmatch(words):
            self._settings += words[:500] if len(self._settings) < 1000 else ""
        elif _VERBATIM.fullmatch(words) or _TABLE.fullmatch(words):
            return self._delimited(line)
        elif words.startswith("//"):
            after = self.until(line + 1, lambda n: self.words(n)[:2] != "//" or _VERBATIM.fullmatch(self.words(n)))
            return self.comment(line, after)
        elif _COMPOUND.fullmatch(words):
            self._compound(words)
        elif _TITLE.fullmatch(words):
            title = self._add(line, line + 1, "label", words[1:], keep_settings=True)
            title.pointer, self._title = True, title
        elif not _UNSEEN.fullmatch(words):
            return self._heading(line) or self._paragraph(line)
        return line + 1

    def _heading(self, line: int) -> int | None:
        words = self.words(line)
        rule = self.words(line + 1)
        if self._blocks:
            return None
        if found := _HEADING.fullmatch(words):
            after, level, words = line + 1, len(found[1]), found[2].removesuffix(f" {found[1]}")
        # The older form is told from the start of a listing only by the length of its underline.
        elif len(rule) > 1 and not rule.strip(rule[0]) and rule[0] in _UNDERLINES and abs(len(rule) - len(words)) <= 2:
            if self.after_gap[line + 1] or words.endswith(":") or _ITEM.match(words):
                return None
            after, level = line + 2, _UNDERLINES.index(rule[0]) + 1
        else:
            return None
        self._items.clear()
        self._title = None
        named = _ID.search(self._settings)
        span = self._add(line, after, "heading", words)
        span.level, span.anchor = level, named[1] if named else None
        return after

    def _paragraph(self, line: int) -> int:
        words = self.words(line)
        item = _ITEM.match(words)
        term = None if item else _TERM.match(words)
        is_attached = self._attached or (self._items and not self.after_gap[line])
        is_definition = self._items and self.indents[line] and self.spans[-1].kind == "label"
        in_list = bool(item or term or is_attached or is_definition)
        after = self.until_gap(line, lambda n: self._interrupts(n, in_list))
        if not self.after_gap[line] and self.spans and self.spans[-1].level == 1:
            # Under the title, the author's and the revision's lines come before the attributes with no gap.
            after = self.until(line + 1, lambda n: n == after or _ATTRIBUTE.fullmatch(self.words(n)))
        if "[comment" in self._settings:
            return self.comment(line, after)
        if term and term.end() == len(words):
            after = line + 1
        source = self.source(line, after)
        if found := item or term:
            mark = re.sub(r"\d+", "1", item[1]) if item else found[2]
            number = self._number(mark, found[1]) if item and mark.endswith(".") else ""
            while mark in self._items:
                self._items.popitem()
            said = source[found.end() :] if item else f"{found[1]}: {source[found.end() :]}".removesuffix(": ")
            if item and item[2]:
                said = f"{box(item[2] != ' ')} {said}"
            self._attached = True
            span = self._items[mark] = self._add(line, after, "item", said)
            span.plain = span.plain and number + span.plain
            if term and term.end() == len(source):
                span.kind, span.pointer = "label", True
        elif re.search(r"\[(?:source|listing|literal)", self._settings) or (self.indents[line] and not in_list):
            self._add(line, after, "code", "").plain = source
        else:
            self._attached = in_list
            self._add(line, after, "quote" if self._blocks and self._blocks[-1][0][0] == "_" else "paragraph", source)
        return after

    def _number(self, mark: str, typed: str) -> str:
        """Return what is shown before an item of an ordered list."""
        if mark in self._items:
            number, style = self._counts[mark]
        else:
            start = _START.search(self._settings)
            number = int(start[1] if start else typed.strip(".") or 1)
            nested = list(_STYLES.values())[mark.count(".") - 1]
            style = next((sign for name, sign in _STYLES.items() if name in self._settings), nested)
        self._counts[mark] = number + 1, style
        return f"{counted(number, style)}. "

    def _interrupts(self, line: int, in_list: bool) -> bool:
        words = self.words(line)
        if in_list and (words == "+" or _ITEM.match(words) or _TERM.match(words)):
            return True
        starts = (_VERBATIM, _COMPOUND, _TABLE, _SETTINGS, _UNSEEN)
        return not self.indents[line] and (words.startswith("//") or any(start.fullmatch(words) for start in starts))

    def _compound(self, delimiter: str) -> None:
        if self._blocks and self._blocks[-1][0] == delimiter:
            self._blocks.pop()
        else:
            self._blocks.append((delimiter, self._holder()))
        self._items.clear()
        self._settings, self._title, self._attached = "", None, False

    def _delimited(self, line: int) -> int:
        opening = "```" if self.words(line).startswith("```") else self.words(line)
        last = self.until(line + 1, lambda n: self.words(n) == opening and not self.indents[n])
        after = min(last + 1, len(self.starts))
        if opening[0] == "/":
            return self.comment(line, after)
        if not _TABLE.fullmatch(opening):
            self._add(line, after, "code", "").plain = self.source(line + 1, last)
        elif line + 1 < last:
            rows = self._rows(line + 1, last, opening[0])
            stands_apart = not self.after_gap[line + 1] and bool(self.after_gap[line + 2])
            has_header = "noheader" not in self._settings and ("header" in self._settings or stands_apart)
            for span in headed_rows(rows, has_header):
                span.parent = self._holder()
                self.spans.append(span)
            self._settings, self._title = "", None
        return after

    def _rows(self, first: int, after: int, wall: str) -> list[GridRow]:
        """Return a table's rows. Cells fill them in order, whatever lines they stand on."""
        text = self.text
        start, end = self.extent(first, after)
        walls = list(_CELL.finditer(text, start, end))
        if wall == "," or "format=csv" in self._settings or not walls or walls[0].start() > start:
            return list(delimited_rows(text, start, end, ","))
        width = self._width() or sum(_repeats(one) for one in walls if one.start() < self.ends[first])
        rows: list[GridRow] = []
        cells: list[str] = []
        # For each column, a cell from above that still covers it, and for how many more rows.
        covering: dict[int, tuple[str, int]] = {}
        for one, stop in zip(walls, [*(one.start() for one in walls[1:]), end], strict=True):
            _fill(cells, covering)
            words = read_asciidoc(text[one.end() : stop], self._attributes).plain
            if one[2]:
                covering[len(cells)] = words[:_VALUE_CHARS], int(one[2]) - 1
            cells += [words, *[""] * (min(_repeats(one), width) - 1)]
            _fill(cells, covering)
            if len(cells) >= width or stop == end:
                rows.append(GridRow(*trimmed(text, start, stop), cells, is_wide=_repeats(one) >= width))
                cells, start = [], stop
        return rows

    def _width(self) -> int:
        if not (found := _COLUMNS.search(self._settings)):
            return 0
        columns = re.split("[,;]", found[1] or found[2] or "")
        if len(columns) == 1 and re.fullmatch(r"[0-9]{1,3}", columns[0]):
            return int(columns[0])
        return sum(int(times[1]) if (times := re.match(r"\s*([0-9]{1,3})\*", one)) else 1 for one in columns)

    def comment(self, line: int, after: int) -> int:
        self._settings = self._settings.replace("[comment", "")
        return super().comment(line, after)

    def _holder(self) -> Span | None:
        item = next(reversed(self._items.values()), None) if self._attached else None
        return self._title or item or (self._blocks[-1][1] if self._blocks else None)

    def _add(self, first: int, after: int, kind: str, source: str, *, keep_settings: bool = False) -> Span:
        plain, url, _ = read_asciidoc(source, self._attributes)
        span = Span(*self.extent(first, after), kind, "text", plain, url, self._holder())
        self.spans.append(span)
        if not keep_settings:
            if not self._attached:
                self._items.clear()
            self._settings, self._title, self._attached = "", None, False
        return span


def _repeats(wall: re.Match[str]) -> int:
    return max(1, int(wall[1] or 1))


def _fill(cells: list[str], covering: dict[int, tuple[str, int]]) -> None:
    """Add the cells from above that cover the next columns."""
    while (above := covering.pop(len(cells), None)) and above[1] > 0:
        covering[len(cells)] = above[0], above[1] - 1
        cells.append(above[0])
