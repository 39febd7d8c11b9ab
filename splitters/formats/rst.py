"""Read reStructuredText, Sphinx's included, by line rules that keep exact offsets."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from splitters.formats.by_lines import LineSpans
from splitters.formats.delimited import delimited_rows
from splitters.formats.grid import GridRow, headed_rows
from splitters.formats.inline import bare_url
from splitters.in_force import spelled, with_boxes
from splitters.span import Reading, Span, collapsed

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1++")
_ITEM = re.compile(r"(?:[-*+•]|\(?(?:\d{1,4}|#|[A-Za-z]|[ivx]{2,4})[.)])(?:\s++|\Z)|(?=:[^:`\s][^:`]{0,80}+:(?:\s|\Z))")
_DIRECTIVE = re.compile(r"\.\.\s++(?:\|[^|]{1,100}\|\s++)?([\w.+-]++(?::[\w.+-]++)*+) ?::(?:\s++|\Z)")
_NOTE = re.compile(r"\.\.\s++\[[^\]\s]++\](?:\s++|\Z)")
_OPTION = re.compile(r":([\w-][\w -]*+):(?:\s++|\Z)(.*)")
_GRID_RULE = re.compile(r"\+[-=][-=+]++")
_GRID_WALL = re.compile(r"\|(?:(?<=\s\|)(?=\s|\Z)|(?<=\A\|)|\Z)|\+[-=+]{2,}+\|?")
_SIMPLE_RULE = re.compile(r"=++(?: ++=++)++")
_CODE = re.compile(r"code(?:-block|-cell)?|sourcecode|parsed-literal|doctest|test\w+|math|productionlist|ipython|raw")
# These show nothing of their own in this file.
_UNSEEN = re.compile(
    r"toctree|(?:literal)?include|index|highlight|contents|meta|(?:current)?module|sectnum|(?:default-)?role"
    r"|rst-class|tabularcolumns|image|replace|unicode|default-domain"
)
_ADMONITION = re.compile(r"note|warning|tip|hint|important|caution|attention|danger|error|seealso|todo")
_VERSIONS = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_INLINE = re.compile(
    r"``(?P<literal>(?:[^`]++|`(?!`)){1,20}+)``"
    r"|(?P<role>:[\w.+-]{1,30}+(?::[\w.+-]{1,30}+)?:)?`(?P<text>[^`]++)`(?P<link>__?)?"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<strong>[^\s*][^*]*+)(?<!\s)(?P=stars)(?!\w)"
    r"|\\(?P<escaped>.)|\s?\[(?:\d++|[#*]\w*+)\]_|(?<![^\s(])(?P<name>[^\W_]++)__?(?![^\s.,;:)])",
    re.S,
)


def read_rst(source: str) -> Reading:
    """Read running text without its roles, emphasis and link targets."""
    urls: list[str] = []

    def shown(mark: re.Match[str]) -> str:
        if (words := mark["text"]) is None:
            return mark["literal"] or mark["strong"] or (mark["escaped"] or "").strip() or mark["name"] or ""
        label, _, target = words.rpartition("<") if words.endswith(">") else (words, "", "")
        if mark["link"] and target and not target.endswith("_>"):
            urls.append("".join(target[:-1].split()))
        role = (mark["role"] or "").strip(":")
        if role in ("del", "strike", "strikethrough"):
            return ""
        before = {"sup": "^", "superscript": "^", "pep": "PEP ", "rfc": "RFC "}.get(role, "")
        return before + (label.strip() or target[:-1]).lstrip("~!" if role else "")

    plain = spelled(collapsed(_INLINE.sub(shown, with_boxes(source))))
    return Reading(plain, urls[0] if urls else bare_url(plain))


class RstSpans(LineSpans):
    """A text's titles, paragraphs, items, rows and code. Nothing that the file includes is opened."""

    def __init__(self, text: str, start: int) -> None:
        super().__init__(text, start)
        #: A title's level is the order in which its style first appeared.
        self._styles: dict[tuple[str, bool], int] = {}
        #: The items, terms and directives that are open, with their indents.
        self._holders: list[tuple[int, Span]] = []
        #: The outermost of them that the present line ended, and for each indent the last numbered item.
        self._ended: Span | None = None
        self._counts: dict[int, tuple[int, Span | None]] = {}

    def read(self, line: int) -> int:
        words = self.words(line)
        self._ended = None
        while self._holders and self._holders[-1][0] >= self.indents[line]:
            self._ended = self._holders.pop()[1]
        if after := self._title(line):
            return after
        if words == ".." or words.startswith((".. ", "..\t", "__ ")):
            return self._explicit(line)
        if _GRID_RULE.fullmatch(words):
            return self._grid_table(line)
        if _SIMPLE_RULE.fullmatch(words):
            return self._simple_table(line)
        if words.startswith(">>>"):
            return self._code(line, line, self.until(line + 1, lambda n: self.after_gap[n]))
        if len(words) > 3 and _ADORNMENT.fullmatch(words):
            return line + 1
        return self._prose(line)

    def _title(self, line: int) -> int | None:
        over = _ADORNMENT.fullmatch(self.words(line)) is not None
        under = line + 1 + over
        rule = self.words(under)
        words = self.words(under - 1)
        if not _ADORNMENT.fullmatch(rule) or self.indents[line] or self.indents[under]:
            return None
        if any(self.after_gap[line + 1 : under + 1]) or (over and self.words(line)[0] != rule[0]):
            return None
        if len(rule) < min(4, len(words)) or (rule == "::" and len(words) > 2):
            return None
        span = self._add(line, under + 1, "heading", words)
        span.level = self._styles.setdefault((rule[0], over), len(self._styles) + 1)
        return under + 1

    def _prose(self, line: int) -> int:
        indent = self.indents[line]
        item = _ITEM.match(self.words(line))
        # "A. Smith wrote" goes on at the margin, where an item would be indented.
        runs_on = not self.after_gap[line + 1] and self.indents[line + 1] == indent
        if item and item[0][:1].isalnum() and runs_on and not _ITEM.match(self.words(line + 1)):
            item = None
        if item:
            after = self.until_gap(line, lambda n: self.indents[n] < indent or _ITEM.match(self.words(n)))
        else:
            after = self.until_gap(line, lambda n: self.indents[n] != indent)
        source = self.source(line, after)[item.end() if item else 0 :]
        is_term = not item and after == line + 1 and not self.after_gap[after] and self.indents[after] > indent
        if source != "::":
            if source.startswith("| "):
                source = re.sub(r"(?<![^\r\n]) *+\|(?!\S)", "", source)
            span = self._add(line, after, "item" if item else "paragraph", source.lstrip(":") if item else source)
            if item and span.plain and item[0].rstrip().endswith((".", ")")):
                self._number(span, item[0].strip(), indent)
            if item or is_term:
                self._holders.append((indent, span))
            if is_term and not source.endswith("::"):
                span.kind, span.pointer = "label", True
        return self._literal(after, source)

    def _number(self, item: Span, mark: str, indent: int) -> None:
        """Put an item's number before its words. `#` stands for the one after that of the item before."""
        last, holder = self._counts.get(indent, (0, None))
        follows = holder is not None and holder is self._ended
        number = int(sign) if (sign := mark.strip("(.)")).isdecimal() else last + 1 if follows else 1
        self._counts[indent] = number, item
        item.plain = f"{mark.replace('#', str(number))} {item.plain}"

    def _literal(self, after: int, source: str) -> int:
        """Read the code that a paragraph announces by ending in two colons."""
        if not source.endswith("::"):
            return after
        if source != "::":
            self.spans[-1].plain = self.spans[-1].plain.removesuffix(":")
        margin = self.indents[after - 1]
        if item := _ITEM.match(self.words(after - 1)):
            margin += item.end()
        end = self._indented(after, margin)
        return self._code(after, after, end) if end > after else after

    def _explicit(self, line: int) -> int:
        indent = self.indents[line]
        words = self.words(line)
        head = self.until_gap(line, lambda n: self.indents[n] <= indent)
        if note := _NOTE.match(words):
            self._holders.append((indent, self._add(line, head, "paragraph", self.source(line, head)[note.end() :])))
            return head
        directive = _DIRECTIVE.match(words)
        if not directive:
            if words.startswith((".. _", "__ ")):
                return head
            end = line + 1 if words == ".." and self.after_gap[line + 1] else self._indented(line + 1, indent)
            return self.comment(line, end)
        name = directive[1].lower()
        body = self.until(line + 1, lambda n: n >= head or _OPTION.match(self.words(n)))
        options = {found[1]: found[2] for n in range(body, head) if (found := _OPTION.match(self.words(n)))}
        if _CODE.fullmatch(name):
            after = self._code(line, head if options else line + 1, self._indented(head, indent))
            self.spans[-1].plain = self.spans[-1].plain or words[directive.end() :]
            return after
        if _UNSEEN.fullmatch(name):
            return head if name.endswith("module") else self._indented(head, indent)
        said = self.source(line, body)[directive.end() :].strip()
        is_prose = bool(said) and (name in _VERSIONS or _ADMONITION.fullmatch(name) is not None)
        if name in _VERSIONS:
            said = f"{_VERSIONS[name]} version {said}"
        elif _ADMONITION.fullmatch(name):
            said = f"{name.replace('seealso', 'see also').capitalize()}: {said}"
        elif name in ("figure", "only", "container"):
            said = options.get("alt", "")
        if said:
            span = self._add(line, head, "paragraph" if is_prose else "label", said)
            span.pointer = not is_prose
            self._holders.append((indent, span))
        if name in ("list-table", "csv-table"):
            return self._listed_table(head, self._indented(head, indent), options, is_csv=name == "csv-table")
        return self._literal(head, said) if is_prose else head

    def _grid_table(self, line: int) -> int:
        end = self.until_gap(line, lambda n: self.words(n)[0] not in "+|")
        rules = [n for n in range(line, end) if _GRID_RULE.fullmatch(self.words(n))]
        rows = []
        for top, bottom in pairwise([*rules, end]):
            if top + 1 < bottom:
                parts = (_GRID_WALL.split(self.words(n))[1:] for n in range(top + 1, bottom))
                rows.append(self._row(top + 1, bottom, _by_column(parts)))
        self._add_rows(rows, (), next((at for at, n in enumerate(rules) if at and "=" in self.words(n)), 0))
        return end

    def _simple_table(self, line: int) -> int:
        margin = self.indents[line]
        edges = [margin + column.start() for column in re.finditer("=+", self.words(line))]
        # For each row, the parts of its lines, by their numbers.
        found: list[dict[int, list[str]]] = []
        end, rules = line + 1, 1
        while end < len(self.starts) and self.indents[end] >= margin:
            words = " " * self.indents[end] + self.words(end)
            end += 1
            if not words.strip("=- "):
                rules += "=" in words
                if "=" in words and (self.after_gap[end] or rules == 3):
                    break
                continue
            parts = [words[left:right] for left, right in pairwise([*edges[: bisect_left(edges, len(words))], None])]
            if not found or end - 2 not in found[-1] or parts[0].strip():
                found.append({})
            found[-1][end - 1] = parts
        self._add_rows([self._row(min(row), max(row) + 1, _by_column(row.values())) for row in found], (), rules == 3)
        return end

    def _listed_table(self, first: int, end: int, options: dict[str, str], *, is_csv: bool) -> int:
        if first >= end:
            return end
        rows: list[GridRow] = []
        if is_csv:
            start, stop = self.extent(first, end)
            start = max(self.text.rfind(mark, self.ends[first - 1], start) for mark in "\r\n") + 1
            for row in delimited_rows(self.text, start, stop, ","):
                rows.append(row._replace(cells=[read_rst(cell).plain for cell in row.cells]))
        else:
            tops = [n for n in range(first, end) if self.indents[n] <= self.indents[first]]
            for top, bottom in pairwise([*tops, end]):
                cells = [[self.words(top)[1:].strip().removeprefix("-")]]
                for n in range(top + 1, bottom):
                    if self.words(n)[:2].strip() in ("-", "*") and self.indents[n] <= self.indents[top + 1]:
                        if self.words(top)[1:] or n > top + 1:
                            cells.append([self.words(n)[1:]])
                        cells[-1] = [self.words(n)[1:]]
                    else:
                        cells[-1].append(self.words(n))
                rows.append(self._row(top, bottom, cells))
        named, count = options.get("header", ""), options.get("header-rows", "0").strip()[:2]
        columns = next((row.cells for row in delimited_rows(named, 0, len(named), ",")), ())
        self._add_rows(rows, columns, int(count) if count.isdecimal() else 0)
        return end

    def _row(self, first: int, after: int, cells: list[list[str]]) -> GridRow:
        return GridRow(*self.extent(first, after), [read_rst(" ".join(cell)).plain for cell in cells])

    def _add_rows(self, rows: list[GridRow], columns: Sequence[str], head_rows: int) -> None:
        for span in headed_rows(rows, head_rows, columns):
            # The cells of a row of several lines do not stand one after another.
            span.columns, span.parent = (), self._holders[-1][1] if self._holders else None
            span.is_wide = span.is_wide or (bool(span.alone) and self.text[span.start : span.end].count("|") == 2)
            self.spans.append(span)

    def _indented(self, line: int, margin: int) -> int:
        return self.until(line, lambda n: self.indents[n] <= margin)

    def _code(self, line: int, first: int, after: int) -> int:
        self._add(line, after, "code", "").plain = self.source(first, after)
        return after

    def _add(self, first: int, after: int, kind: str, source: str) -> Span:
        plain, url, _ = read_rst(source)
        parent = self._holders[-1][1] if self._holders else None
        span = Span(*self.extent(first, after), kind, "text", plain, url, parent)
        self.spans.append(span)
        return span


def _by_column(lines: Iterable[list[str]]) -> list[list[str]]:
    """Return each cell's lines, given each line's cells."""
    cells: dict[int, list[str]] = {}
    for parts in lines:
        for column, part in enumerate(parts):
            cells.setdefault(column, []).append(part)
    return list(cells.values())
