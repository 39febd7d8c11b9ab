"""Find the questions in a file as people save it: a list, a spreadsheet with or without a header, YAML or JSON."""

import csv
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ranker.base.errors import InputError
from ranker.pipeline.claims import is_claim
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.row_forms import row_form
from ranker.sources.tables import plain_heading, table_rows
from ranker.tables.workbooks import is_workbook, workbook_sheets
from splitters.assemble import suffix
from splitters.formats.delimited import NO_DELIMITER, sniffed
from splitters.yaml_values import YamlError, YamlReader

#: The headings and keys under which a question stands.
QUESTION = ("question", "questions", "query", "claim")

_Lines = Sequence[tuple[int, str]]
#: Each question's place, and its text or its fields.
_Entries = Iterator[tuple[str, Any]]

_HEADING = re.compile(rf"""(?:^|[,;\t|])[ "]{{0,9}}(?:{"|".join(QUESTION)})[ "]{{0,9}}(?:$|[,;\t|])""", re.IGNORECASE)
_LABEL = r"(?:(?:[Qq](?:uestion)?\ ?|[A-Z]\.?)?\d{1,4}(?:\.\d{1,3})*[a-z]?|[A-Za-z]|[ivx]{2,6}|[IVX]{2,6})"
_MARK = re.compile(
    rf"""(?:(?:[-*+•◦▪‣·–—☐☑☒□]|\[[ xX]?\]|[(\[]{_LABEL}[)\]]\.?|{_LABEL}(?:\.?\)|[.:]|\ [-–]))\s+
    # With no stop after it, a number may be the question's own: "1.5 million is the cap."
    |(?:Q\d{{1,4}}|\d{{1,3}}(?:\.\d{{1,3}})+)\s+(?=[^\W\d_a-z]|.*\?$)
    |\(?\d{{1,3}}[.)](?=[A-Z][a-z ])){{1,3}}""",
    re.VERBOSE,
)
# Prose has a space after a comma or a semicolon, or else a digit on both sides.
_PROSE = r';(?= [a-z])|(?<=\d),(?=\d|$)|(?<!["?]),(?= (?!"{}))'
_YAML_ENTRY = re.compile(r"(?:[^:{]+: \{|- |\s+)question: ")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_TYPES = {"verdict", "yes/no", "answer", "text", "number", "money", "duration", "date"}

_log = logging.getLogger("ranker")


def entries(name: str, options: ReadOptions) -> _Entries:
    """Yield the questions of a file in its order, or raise InputError naming the place of a fault."""
    if not is_workbook(name):
        yield from in_lines(list(read_lines(name, options)), name, options)
        return
    sheets = workbook_sheets(name, options)
    grids = [[(number, [str(cell).strip() for cell in row]) for number, row in sheet.rows.items()] for sheet in sheets]
    asking = [any(_asks(cell) or _HEADING.match(cell) for _, row in grid for cell in row) for grid in grids]
    for sheet, grid, asks in zip(sheets, grids, asking, strict=True):
        if any(asking) and not asks:
            _log.warning("%s is left out, since it holds no question", sheet.name)
        else:
            yield from _tabulated(sheet.lines, sheet.name, options) or _unheaded(grid, sheet.name)


def in_lines(lines: _Lines, name: str, options: ReadOptions) -> _Entries:
    """Like `entries`, for the numbered lines that are not blank."""
    if not lines:
        return iter(())
    form = row_form(name, lines[0][1])
    if form == "json lines" and (suffix(name) in ("jsonl", "ndjson") or lines[0][1].rstrip().endswith("}")):
        places = [f"{name}, line {number}" for number, _ in lines]
        values = [parse_line(line, place, 20) for place, (_, line) in zip(places, lines, strict=True)]
        is_whole = len(values) == 1 and _is_a_set(values[0])
        return _named(values[0], name) if is_whole else zip(places, values, strict=True)
    is_yaml = suffix(name) in ("yaml", "yml") or any(_YAML_ENTRY.match(line) for _, line in lines)
    if is_yaml or form in ("json", "json lines"):
        return _structured(lines, name)
    if found := _tabulated(lines, name, options):
        return found
    if (delimiter := _delimiter(lines, is_table=form == "table")) != NO_DELIMITER:
        return _unheaded(_grid(lines, delimiter), name)
    # A spreadsheet puts quotation marks around a cell that holds a comma or a line break.
    return _listed([(at, "".join(cells)) for at, cells in _grid(lines, delimiter)] if form == "table" else lines, name)


def _asks(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))


def _is_worded(text: str) -> bool:
    """Tell a question, a statement or a request from a name, a heading or a bare topic."""
    return _asks(text) or (text.endswith(".") and " " in text) or is_claim(_unmarked(text))


def _unmarked(text: str) -> str:
    return text[mark.end() :] if (mark := _MARK.match(text)) else text


def _listed(lines: _Lines, name: str) -> _Entries:
    kept = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
    is_marked = 2 * sum(bool(_MARK.match(line.strip())) for _, line in kept) > len(kept)
    items: list[tuple[int, str]] = []
    for number, line in kept:
        text = line.strip()
        if items and line[0].isspace() and not _MARK.match(text) and text[0].islower() and not _asks(items[-1][1]):
            items[-1] = items[-1][0], f"{items[-1][1]} {text}"
        elif is_marked and not _MARK.match(text) and not _is_worded(text):
            _log.warning("%s, line %d, is taken for a title; to ask it, give it a list mark", name, number)
        else:
            items.append((number, _unmarked(text)))
    return ((f"{name}, line {number}", text) for number, text in items)


def _tabulated(lines: _Lines, name: str, options: ReadOptions) -> _Entries | None:
    """Return the rows under a header that says which column asks, or None if there is no such header."""

    def rows() -> _Entries:
        for row in table_rows(lines, name, {"question": QUESTION[1:]}, options):
            if row.fault:
                raise InputError(row.fault)
            yield row.place, {**row.cells, "question": _unmarked(row.cells["question"])}

    for _, line in lines:
        if "?" in line:
            break
        if _HEADING.search(line):
            return rows()
    return None


def _delimiter(lines: _Lines, *, is_table: bool) -> str:
    """Return what parts the cells of most lines that ask something."""
    asking = [line for _, line in lines if "?" in line] or [line for _, line in lines]
    # Typed by hand, a CSV file has a space before a cell too.
    prose = re.compile(_PROSE.format("|[A-Z][a-z]" if is_table else ""))
    bare = [prose.sub("", _QUOTED.sub('"a"', line.lstrip().rstrip(" "))) for line in asking]
    # A question may hold a comma, but hardly a bar, and never a tab.
    surest = "\t" if any("\t" in line for line in bare) else "|"
    _, found = sniffed("\n".join(bare), is_header=lambda cells: surest not in "".join(cells))
    return found if 2 * sum(found in line for line in bare) > len(bare) else NO_DELIMITER


def _grid(lines: _Lines, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader((f"{line}\n" for _, line in lines), delimiter=delimiter, skipinitialspace=True)
    grid, start = [], 0
    for cells in reader:
        grid.append((lines[start][0], [cell.strip() for cell in cells]))
        start = reader.line_num
    return grid


def _unheaded(grid: Sequence[tuple[int, list[str]]], name: str) -> _Entries:
    """Tell a table's columns by what they hold."""
    width = max(len(cells) for _, cells in grid)
    rows = [(number, cells + [""] * (width - len(cells))) for number, cells in grid if any(map(plain_heading, cells))]
    used = [at for at in range(width) if any(cells[at] for _, cells in rows)]
    if len(used) < 2:
        yield from _listed([(number, "".join(cells)) for number, cells in rows], name)
        return
    worded = {at: sum(_asks(cells[at]) + _is_worded(cells[at]) for _, cells in rows) for at in used}
    asked, other = sorted(used, key=lambda at: -worded[at])[:2]
    if worded[asked] == worded[other]:
        raise InputError(f"{name} does not show which column holds the questions; write question above that one")
    # Titles and a header stand above the first row that asks, and a section's title has one cell.
    first = next(at for at, (_, cells) in enumerate(rows) if _is_worded(cells[asked]))
    for number, _ in rows[:first]:
        _log.warning("%s, line %d, is taken for a heading; to ask it, add a header with question", name, number)
    rows = [(n, cells) for n, cells in rows[first:] if cells[asked] or sum(map(bool, cells)) > 1]
    fields = {"question": asked}
    for at in (at for at in used if at != asked):
        given = [cells[at] for _, cells in rows if cells[at]]
        is_words = all(re.search(r"[^\W\d]", _unmarked(f"{one} ")) and not _is_worded(one) for one in given)
        if given and {one.casefold() for one in given} <= _TYPES:
            fields.setdefault("type", at)
        elif is_words and len(set(given)) == len(rows):
            fields.setdefault("name", at)
    for number, cells in rows:
        entry = {field: cells[at] for field, at in fields.items()}
        yield f"{name}, line {number}", entry | {"question": _unmarked(cells[asked])}


def _structured(lines: _Lines, name: str) -> _Entries:
    # Blank lines are put back, so that a fault's line number is the file's.
    numbered = dict(lines)
    text = "\n".join(numbered.get(number, "") for number in range(1, max(numbered) + 1))
    try:
        return _named(YamlReader(typed=str, max_depth=20, max_values=200_000, refuses_repeats=True).read(text), name)
    except YamlError as error:
        raise InputError(f"{name} {error}") from None


def _is_a_set(value: Any) -> bool:
    return isinstance(value, Mapping) and not any(isinstance(value[k], str) for k in value if k.casefold() in QUESTION)


def _named(content: Any, name: str) -> _Entries:
    if isinstance(content, Mapping) and isinstance(content.get("questions"), Mapping | list):
        content = content["questions"]
    if isinstance(content, Mapping):
        content = [{heading: entry} for heading, entry in content.items()]
    if not isinstance(content, list):
        raise InputError(f"{name} holds no list of questions; give a list, or a mapping from each name to its question")
    for number, entry in enumerate(content, 1):
        if _is_a_set(entry) and len(entry) == 1:
            [(heading, value)] = entry.items()
            entry = {"name": heading, **(value if isinstance(value, Mapping) else {"question": value})}
        yield f"{name}, question {number}", entry
