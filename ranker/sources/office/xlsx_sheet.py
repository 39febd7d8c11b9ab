"""Read the values that a worksheet shows, by row and column, without holding its XML."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from ranker.sources.office.converting import link_id, related
from ranker.sources.office.shapes import TRUE, comment_label, shortened
from ranker.sources.office.xlsx_drawings import tick_boxes
from ranker.sources.office.xlsx_numbers import Stored
from ranker.sources.office.xlsx_strings import Font, Runs, runs, written
from ranker.sources.zipped import Package

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
#: A cell's own XML, which has been counted against the size limit, is about this long.
_CELL_BYTES = 50
_PLAIN = Font()


class Unsaved(str):
    """A formula that has no saved value."""


Value = str | Stored
T = TypeVar("T")


class Sheet:
    def __init__(
        self,
        package: Package,
        path: str,
        strings: Sequence[Runs],
        fonts: Mapping[str, Font],
        is_stale: bool,
        with_hidden: bool,
    ) -> None:
        """`fonts` are by style. `is_stale` says that the workbook asks to be worked out when it is opened."""
        self._package, self._strings, self._fonts = package, strings, fonts
        #: The members that it links to, as `related` gives them.
        self.links = related(package, path)
        self.values: dict[int, dict[int, Value]] = {}
        #: The tick boxes that lie over each cell.
        self._boxes: dict[int, dict[int, list[str]]] = {}
        self._merges: list[list[tuple[str, str]]] = []
        self._hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(_column("ZZZ") + 1)
        self._columns_left_out: set[int] = set()
        # Some programs save 0 for every formula. This is None once a formula has shown that this one did not.
        self._zeros: dict[tuple[int, int], Unsaved] | None = {} if is_stale else None
        #: The member with the settings of each form control, by the id of its shape.
        self.controls: dict[str, str] = {}
        number, legacy = 0, ""
        for element in package.elements(
            path, "col", "row", "mergeCell", "filterColumn", "tablePart", "legacyDrawing", "control"
        ):
            # A closed group or a filter hides cells only for a while.
            is_hidden = not with_hidden and element.get("hidden") in TRUE and element.get("outlineLevel", "0") == "0"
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
                case "legacyDrawing":
                    legacy = self.links.get(link_id(element), "")
                case "control":
                    self.controls[element.get("shapeId")] = self.links.get(link_id(element), "")
        for (number, column), formula in (self._zeros or {}).items():
            self.values[number][column] = formula
        for number, column, box in tick_boxes(package, legacy, self.controls.values()) if legacy in package else ():
            if 0 < column < len(self._hidden_columns) and not self._hidden_columns[column]:
                self._boxes.setdefault(number, {}).setdefault(column, []).append(box)

    def comments(self) -> Iterator[tuple[int, str]]:
        """Yield each comment on a visible cell, with its row."""
        if (path := self.links.get("comments", "")) not in self._package:
            return
        root = self._package.xml(path)
        authors = {str(at): one.text or "" for at, one in enumerate(root.iterfind("{*}authors/{*}author"))}
        for comment in root.iterfind("{*}commentList/{*}comment"):
            cell, author = _REFERENCE.match(comment.get("ref", "")), authors.get(comment.get("authorId"), "")
            text = "".join(written(runs(one), Font()) for one in comment.iterfind("{*}text"))
            if author.startswith("tc="):
                # A thread's copy for older readers opens with a notice.
                author, text = "", text.rpartition("linkid=870924")[2].strip().removeprefix("Comment:")
            text = text.removeprefix(f"{author}:").strip()
            if text and cell and int(cell[2]) not in self._hidden_rows and not self._hidden_columns[_column(cell[1])]:
                yield int(cell[2]), f"{comment_label(author)} {text}"

    def unsaved(self) -> list[int]:
        """Return the visible rows that hold a formula with no saved value."""
        numbers = sorted(self.values.keys() - self._hidden_rows)
        return [number for number in numbers if any(isinstance(one, Unsaved) for one in self.values[number].values())]

    def merged_across(self) -> set[int]:
        """Return the rows in which a cell is merged over several columns."""
        return {int(one[0][1]) for one in self._merges if len(one) == 2 and one[0][0] != one[1][0]}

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
        for number in sorted((self.values.keys() | self._boxes.keys()) - self._hidden_rows):
            values = self.values.pop(number, {})
            for at, boxes in self._boxes.get(number, {}).items():
                # A cell that only says TRUE is the box's own.
                under = values.get(at, "")
                words = "" if isinstance(under, Stored) and under.kind == "b" else str(shown(under))
                values[at] = " ".join([words, *boxes] if len(boxes[0]) > 1 else [*boxes, words]).strip()
            cells: dict[int, T | str] = {at: cell for at, one in values.items() if (cell := shown(one)) != ""}
            if cells:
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
            font = self._fonts.get(cell.get("s", "0"), _PLAIN)
            if "is" in parts:
                yield column, written(runs(parts["is"]), font)
            elif not value:
                # A formula may have been worked out to an empty string.
                if formula and (kind != "str" or "v" not in parts):
                    yield column, formula
            elif kind == "s":
                text = written(self._strings[int(value)], font) if int(value) < len(self._strings) else ""
                # One long string can fill every cell.
                self._package.spend(max(0, len(text) - _CELL_BYTES))
                yield column, text
            elif kind == "str":
                yield column, written(((value, None),), font)
            else:
                yield column, Stored(cell.get("s", "0"), kind, value)

    def _fill_merged(self, rows: dict[int, dict[int, Any]], repeated_chars: int | None) -> None:
        """Repeat a cell that reaches down in each row that it covers."""
        numbers = list(rows)
        for (letters, top), (_, bottom) in (corners for corners in self._merges if len(corners) == 2):
            if (value := rows.get(int(top), {}).get(column := _column(letters))) is not None:
                value = shortened(value, repeated_chars) if repeated_chars else value
                for number in numbers[bisect_right(numbers, int(top)) : bisect_right(numbers, int(bottom))]:
                    self._package.spend(len(str(value)))
                    rows[number][column] = value


def unsaved_reason(sheet: str, rows: Sequence[int]) -> str:
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return f"{sheet} has a formula with no saved value in row {rows[0]}{more}; open and save the workbook to fill it in"


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
