"""Read the values that a worksheet shows, by row and column, without holding its XML."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ranker.sources.office.xlsx_numbers import Stored
from ranker.sources.symbols import raised
from ranker.sources.zipped import Package
from splitters.span import collapsed

TRUE = ("1", "true")

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_ESCAPED = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
_REPEATED_CHARS = 200
#: A cell's own XML, which has been counted against the size limit, is about this long.
_CELL_BYTES = 50


class Sheet:
    def __init__(self, package: Package, path: str, strings: Sequence[str]) -> None:
        self._package, self._strings = package, strings
        self.values: dict[int, dict[int, str | Stored]] = {}
        #: How many formulas have no saved value.
        self.unworked = 0
        self._merges: list[list[tuple[str, str]]] = []
        self._hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(_column("ZZZ") + 1)
        number = 0
        for element in package.elements(path, "col", "row", "mergeCell", "filterColumn", "tablePart"):
            # A closed group or a filter hides cells only for a while.
            is_hidden = element.get("hidden") in TRUE and element.get("outlineLevel", "0") == "0"
            match element.tag.rpartition("}")[2]:
                case "col" if is_hidden:
                    run = slice(int(element.get("min", 0)), int(element.get("max", 0)) + 1)
                    self._hidden_columns[run] = b"\1" * len(self._hidden_columns[run])
                case "row":
                    number = int(element.get("r") or number + 1)
                    if is_hidden:
                        self._hidden_rows.add(number)
                    if cells := dict(self._cells(element)):
                        self.values.setdefault(number, {}).update(cells)
                case "mergeCell":
                    self._merges.append(_REFERENCE.findall(element.get("ref", "")))
                case "filterColumn" | "tablePart":
                    self._hidden_rows.clear()

    def rows(self, shown: Mapping[Stored, str]) -> Iterator[tuple[int, list[str], bool]]:
        """Yield each row's number, its cells in the columns that are used, and whether an empty row is above it."""
        rows: dict[int, dict[int, str]] = {}
        for number in sorted(self.values.keys() - self._hidden_rows):
            texts = ((at, one if isinstance(one, str) else shown[one]) for at, one in self.values.pop(number).items())
            if cells := {column: text for column, text in texts if text}:
                rows[number] = cells
        self._fill_merged(rows)
        used = sorted({column for cells in rows.values() for column in cells})
        for number, cells in rows.items():
            after_gap = number - 1 not in rows and number - 1 not in self._hidden_rows
            yield number, [cells.get(column, "") for column in used[: bisect_right(used, max(cells))]], after_gap

    def _cells(self, row: Any) -> Iterator[tuple[int, str | Stored]]:
        column, space = 0, row.tag.removesuffix("row")
        for cell in row:
            column = _column(found[1]) if (found := _REFERENCE.match(cell.get("r", ""))) else column + 1
            if not len(cell) or self._hidden_columns[column]:
                continue
            parts, kind = {part.tag.removeprefix(space): part for part in cell}, cell.get("t", "n")
            value = (parts["v"].text or "") if "v" in parts else ""
            if "is" in parts:
                yield column, string(parts["is"])
            elif not value:
                self.unworked += "f" in parts and kind != "str"
            elif kind == "s":
                text = self._strings[int(value)] if int(value) < len(self._strings) else ""
                # One long string can fill every cell.
                self._package.spend(max(0, len(text) - _CELL_BYTES))
                yield column, text
            else:
                yield column, Stored(cell.get("s", "0"), kind, value)

    def _fill_merged(self, rows: dict[int, dict[int, str]]) -> None:
        """Repeat a cell that reaches down in each row that it covers."""
        numbers = list(rows)
        for (letters, top), (_, bottom) in (corners for corners in self._merges if len(corners) == 2):
            if value := rows.get(int(top), {}).get(column := _column(letters), "")[:_REPEATED_CHARS]:
                for number in numbers[bisect_right(numbers, int(top)) : bisect_right(numbers, int(bottom))]:
                    self._package.spend(len(value))
                    rows[number][column] = value


def string(holder: Any) -> str:
    """Return what a shared or inline string says, without its guide to pronunciation."""
    runs = []
    for part in holder:
        if part.tag.endswith("}t"):
            runs.append(part.text or "")
        elif part.tag.endswith("}r"):
            is_raised = part.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
            runs.append((raised if is_raised else str)(part.findtext("{*}t") or ""))
    return collapsed(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), "".join(runs)))


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
