"""Read the values that a worksheet shows, by row and column, without holding its XML."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from ranker.sources.office.xlsx_numbers import Stored
from ranker.sources.symbols import raised
from ranker.sources.zipped import Package

TRUE = ("1", "true")

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_ESCAPED = re.compile(r"_x((?![dD][89a-fA-F])[0-9a-fA-F]{4})_")
#: A cell's own XML, which has been counted against the size limit, is about this long.
_CELL_BYTES = 50


class Unsaved(str):
    """A formula that has no saved value."""


Value = str | Stored
T = TypeVar("T")


class Sheet:
    def __init__(self, package: Package, path: str, strings: Sequence[str], is_stale: bool) -> None:
        """`is_stale` says that the workbook asks to be worked out when it is opened."""
        self._package, self._strings = package, strings
        self.values: dict[int, dict[int, Value]] = {}
        self._merges: list[list[tuple[str, str]]] = []
        self._hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(_column("ZZZ") + 1)
        self._columns_left_out: set[int] = set()
        # Some programs save 0 for every formula. This is None once a formula has shown that this one did not.
        self._zeros: dict[tuple[int, int], Unsaved] | None = {} if is_stale else None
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
                    if cells := dict(self._cells(element, number)):
                        self.values.setdefault(number, {}).update(cells)
                case "mergeCell":
                    self._merges.append(_REFERENCE.findall(element.get("ref", "")))
                case "filterColumn" | "tablePart":
                    self._hidden_rows.clear()
        for (number, column), formula in (self._zeros or {}).items():
            self.values[number][column] = formula

    def unsaved(self) -> list[int]:
        """Return the visible rows that hold a formula with no saved value."""
        numbers = sorted(self.values.keys() - self._hidden_rows)
        return [number for number in numbers if any(isinstance(one, Unsaved) for one in self.values[number].values())]

    def hidden(self) -> list[str]:
        """Say how many rows and columns with something in them are hidden."""
        counts = {"row": len(self._hidden_rows & self.values.keys()), "column": len(self._columns_left_out)}
        return [f"{count} {unit}{'s' * (count > 1)}" for unit, count in counts.items() if count]

    def rows(
        self, shown: Callable[[Value], T], repeated_chars: int | None = None
    ) -> Iterator[tuple[int, list[T | str], bool]]:
        """Yield each row's number, its cells in the columns that are used, and whether an empty row is above it.

        It can be done once. Of a cell that reaches down, `repeated_chars` are repeated in each row.
        """
        rows: dict[int, dict[int, T | str]] = {}
        for number in sorted(self.values.keys() - self._hidden_rows):
            if cells := {at: cell for at, one in self.values.pop(number).items() if (cell := shown(one)) != ""}:
                rows[number] = cells
        self._fill_merged(rows, repeated_chars)
        used = sorted({column for cells in rows.values() for column in cells})
        for number, cells in rows.items():
            after_gap = number - 1 not in rows and number - 1 not in self._hidden_rows
            yield number, [cells.get(column, "") for column in used[: bisect_right(used, max(cells))]], after_gap

    def _cells(self, row: Any, number: int) -> Iterator[tuple[int, Value]]:
        column, space = 0, row.tag.removesuffix("row")
        for cell in row:
            column = _column(found[1]) if (found := _REFERENCE.match(cell.get("r", ""))) else column + 1
            if not len(cell):
                continue
            if self._hidden_columns[column]:
                self._columns_left_out.add(column)
                continue
            parts, kind = {part.tag.removeprefix(space): part for part in cell}, cell.get("t", "n")
            value = (parts["v"].text or "") if "v" in parts else ""
            formula = Unsaved(f"={parts['f'].text or '…'}") if "f" in parts else None
            if formula and value and self._zeros is not None:
                if value == "0" and kind == "n":
                    self._zeros[number, column] = formula
                else:
                    self._zeros = None
            if "is" in parts:
                yield column, string(parts["is"])
            elif not value:
                # A formula may have been worked out to an empty string.
                if formula and (kind != "str" or "v" not in parts):
                    yield column, formula
            elif kind == "s":
                text = self._strings[int(value)] if int(value) < len(self._strings) else ""
                # One long string can fill every cell.
                self._package.spend(max(0, len(text) - _CELL_BYTES))
                yield column, text
            else:
                yield column, Stored(cell.get("s", "0"), kind, value)

    def _fill_merged(self, rows: dict[int, dict[int, Any]], repeated_chars: int | None) -> None:
        """Repeat a cell that reaches down in each row that it covers."""
        numbers = list(rows)
        for (letters, top), (_, bottom) in (corners for corners in self._merges if len(corners) == 2):
            if (value := rows.get(int(top), {}).get(column := _column(letters))) is not None:
                value = value[:repeated_chars] if repeated_chars else value
                for number in numbers[bisect_right(numbers, int(top)) : bisect_right(numbers, int(bottom))]:
                    self._package.spend(len(str(value)))
                    rows[number][column] = value


def unsaved_reason(sheet: str, rows: Sequence[int]) -> str:
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return f"{sheet} has a formula with no saved value in row {rows[0]}{more}; open and save the workbook to fill it in"


def string(holder: Any) -> str:
    """Return what a shared or inline string says, without its guide to pronunciation."""
    runs = []
    for part in holder:
        if part.tag.endswith("}t"):
            runs.append(part.text or "")
        elif part.tag.endswith("}r"):
            is_raised = part.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None
            runs.append((raised if is_raised else str)(part.findtext("{*}t") or ""))
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), "".join(runs)) if "".join(runs).strip() else ""


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
