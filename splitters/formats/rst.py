"""Read reStructuredText, Sphinx's included, by line rules that keep exact offsets."""

import re
from collections.abc import Sequence
from itertools import pairwise

from splitters.formats.delimited import delimited_rows
from splitters.formats.filled_lines import FilledLines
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


def rst_spans(text: str, start: int = 0) -> list[Span]:
    """Return the titles, paragraphs, items, rows and code. Nothing that the file includes is opened."""
    reader = _Reader(FilledLines(text, start))
    line = 0
    while line < len(reader.lines):
        line = reader.read(line)
    return reader.spans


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


class _Reader:
    """Each method reads from a line, and returns the first line that it left."""

    def __init__(self, lines: FilledLines) -> None:
        self.lines = lines
        self.spans: list[Span] = []
        #: A title's level is the order in which its style first appeared.
        self._styles: dict[tuple[str, bool], int] = {}
        #: The items, terms and directives that are open, with their indents.
        self._holders: list[tuple[int, Span]] = []
        #: The outermost of them that the present line ended, and for each indent the last numbered item.
        self._ended: Span | None = None
        self._counts: dict[int, tuple[int, Span | None]] = {}

    def read(self, line: int) -> int:
        lines, words = self.lines, self.lines[line]
        self._ended = None
        while self._holders and self._holders[-1][0] >= lines.indents[line]:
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
            return self._code(line, line, lines.until(line + 1, lambda n: lines.after_gap[n]))
        if len(words) > 3 and _ADORNMENT.fullmatch(words):
            return line + 1
        return self._prose(line)

    def _title(self, line: int) -> int | None:
        lines = self.lines
        over = _ADORNMENT.fullmatch(lines[line]) is not None
        under = line + 1 + over
        rule, words = lines[under], lines[under - 1]
        if not _ADORNMENT.fullmatch(rule) or lines.indents[line] or lines.indents[under]:
            return None
        if any(lines.after_gap[line + 1 : under + 1]) or (over and lines[line][0] != rule[0]):
            return None
        if len(rule) < min(4, len(words)) or (rule == "::" and len(words) > 2):
            return None
        span = self._add(line, under + 1, "heading", words)
        span.level = self._styles.setdefault((rule[0], over), len(self._styles) + 1)
        return under + 1

    def _prose(self, line: int) -> int:
        lines, indent = self.lines, self.lines.indents[line]
        item = _ITEM.match(lines[line])
        # "A. Smith wrote" goes on at the margin, where an item would be indented.
        runs_on = not lines.after_gap[line + 1] and lines.indents[line + 1] == indent
        if item and item[0][:1].isalnum() and runs_on and not _ITEM.match(lines[line + 1]):
            item = None
        if item:
            after = lines.until(
                line + 1, lambda n: lines.after_gap[n] or lines.indents[n] < indent or _ITEM.match(lines[n])
            )
        else:
            after = lines.until(line + 1, lambda n: lines.after_gap[n] or lines.indents[n] != indent)
        source = lines.source(line, after)[item.end() if item else 0 :]
        is_term = not item and after == line + 1 and not lines.after_gap[after] and lines.indents[after] > indent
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
        lines = self.lines
        if not source.endswith("::"):
            return after
        if source != "::":
            self.spans[-1].plain = self.spans[-1].plain.removesuffix(":")
        margin = lines.indents[after - 1]
        if item := _ITEM.match(lines[after - 1]):
            margin += item.end()
        end = self._indented(after, margin)
        return self._code(after, after, end) if end > after else after

    def _explicit(self, line: int) -> int:
        lines, indent, words = self.lines, self.lines.indents[line], self.lines[line]
        head = lines.until(line + 1, lambda n: lines.after_gap[n] or lines.indents[n] <= indent)
        if note := _NOTE.match(words):
            self._holders.append((indent, self._add(line, head, "paragraph", lines.source(line, head)[note.end() :])))
            return head
        directive = _DIRECTIVE.match(words)
        if not directive:
            if words.startswith((".. _", "__ ")):
                return head
            end = line + 1 if words == ".." and lines.after_gap[line + 1] else self._indented(line + 1, indent)
            self.spans.append(Span(*lines.range(line, end), "data", "text", skip="comment"))
            return end
        name = directive[1].lower()
        body = lines.until(line + 1, lambda n: n >= head or _OPTION.match(lines[n]))
        options = {found[1]: found[2] for n in range(body, head) if (found := _OPTION.match(lines[n]))}
        if _CODE.fullmatch(name):
            first = line + 1 if not options else head
            after = self._code(line, first, self._indented(head, indent))
            self.spans[-1].plain = self.spans[-1].plain or words[directive.end() :]
            return after
        if _UNSEEN.fullmatch(name):
            return head if name.endswith("module") else self._indented(head, indent)
        said = lines.source(line, body)[directive.end() :].strip()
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
        lines = self.lines
        end = lines.until(line + 1, lambda n: lines.after_gap[n] or lines[n][0] not in "+|")
        rules = [n for n in range(line, end) if _GRID_RULE.fullmatch(lines[n])]
        rows = []
        for top, bottom in pairwise([*rules, end]):
            if top + 1 < bottom:
                cells: list[list[str]] = []
                for n in range(top + 1, bottom):
                    parts = re.split(r"\|(?:(?<=\s\|)(?=\s|\Z)|(?<=\A\|)|\Z)|\+[-=+]{2,}+\|?", lines[n])[1:]
                    cells += ([] for _ in range(len(parts) - len(cells)))
                    for cell, part in zip(cells, parts, strict=False):
                        cell.append(part)
                rows.append(self._row(top + 1, bottom, cells))
        self._add_rows(rows, (), next((at for at, n in enumerate(rules) if at and "=" in lines[n]), 0))
        return end

    def _simple_table(self, line: int) -> int:
        lines, margin = self.lines, self.lines.indents[line]
        edges = [margin + column.start() for column in re.finditer("=+", lines[line])]
        found: list[tuple[int, int, list[list[str]]]] = []
        end, rules = line + 1, 1
        while end < len(lines) and lines.indents[end] >= margin:
            words, end = " " * lines.indents[end] + lines[end], end + 1
            if not words.strip("=- "):
                rules += "=" in words
                if "=" in words and (lines.after_gap[end] or rules == 3):
                    break
                continue
            parts = [words[left:right] for left, right in pairwise([*edges, len(words)]) if left < len(words)]
            if found and found[-1][1] == end - 1 and not parts[0].strip():
                first, _, cells = found.pop()
            else:
                first, cells = end - 1, []
            cells += ([] for _ in range(len(parts) - len(cells)))
            for cell, part in zip(cells, parts, strict=False):
                cell.append(part)
            found.append((first, end, cells))
        self._add_rows([self._row(*row) for row in found], (), rules == 3)
        return end

    def _listed_table(self, first: int, end: int, options: dict[str, str], *, is_csv: bool) -> int:
        lines, rows = self.lines, list[GridRow]()
        if first >= end:
            return end
        if is_csv:
            start, stop = lines.range(first, end)
            start = max(lines.text.rfind(mark, lines.ends[first - 1], start) for mark in "\r\n") + 1
            for row in delimited_rows(lines.text, start, stop, ","):
                rows.append(row._replace(cells=[read_rst(cell).plain for cell in row.cells]))
        else:
            tops = [n for n in range(first, end) if lines.indents[n] <= lines.indents[first]]
            for top, bottom in pairwise([*tops, end]):
                cells = [[lines[top][1:].strip().removeprefix("-")]]
                for n in range(top + 1, bottom):
                    if lines[n][:2].strip() in ("-", "*") and lines.indents[n] <= lines.indents[top + 1]:
                        cells += [[lines[n][1:]]] if lines[top][1:] or n > top + 1 else []
                        cells[-1] = [lines[n][1:]]
                    else:
                        cells[-1].append(lines[n])
                rows.append(self._row(top, bottom, cells))
        named, count = options.get("header", ""), options.get("header-rows", "0").strip()[:2]
        columns = next((row.cells for row in delimited_rows(named, 0, len(named), ",")), ())
        self._add_rows(rows, columns, int(count) if count.isdecimal() else 0)
        return end

    def _row(self, first: int, after: int, cells: list[list[str]]) -> GridRow:
        return GridRow(*self.lines.range(first, after), [read_rst(" ".join(cell)).plain for cell in cells])

    def _add_rows(self, rows: list[GridRow], columns: Sequence[str], head_rows: int) -> None:
        for span in headed_rows(rows, head_rows, columns):
            # The cells of a row of several lines do not stand one after another.
            span.columns, span.parent = (), self._holders[-1][1] if self._holders else None
            span.is_wide = span.is_wide or (bool(span.alone) and self.lines.text[span.start : span.end].count("|") == 2)
            self.spans.append(span)

    def _indented(self, line: int, margin: int) -> int:
        return self.lines.until(line, lambda n: self.lines.indents[n] <= margin)

    def _code(self, line: int, first: int, after: int) -> int:
        self._add(line, after, "code", "").plain = self.lines.source(first, after)
        return after

    def _add(self, first: int, after: int, kind: str, source: str) -> Span:
        plain, url, _ = read_rst(source)
        parent = self._holders[-1][1] if self._holders else None
        self.spans.append(span := Span(*self.lines.range(first, after), kind, "text", plain, url, parent))
        return span
