"""The one reader of workbooks, for documents and for rows of data. It streams the values that each sheet shows."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from ranker.sources.office.shapes import TRUE, comment_label, is_hidden, shortened
from ranker.sources.office.xlsx_values import Font, Stored, font, formatted, runs, written
from ranker.sources.zipped import Member, Package, attribute
from splitters.formats.outline import LABEL_CHARS
from splitters.in_force import box
from splitters.span import collapsed

KIND = "an XLSX workbook"

_REFERENCE = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d{1,7})")
_READ = ("col", "row", "mergeCell", "filterColumn", "tablePart", "legacyDrawing", "control")
#: A cell's own XML, which has been counted against the size limit, is about this long.
_CELL_BYTES = 50
_ROW_PIXELS = 20
_BOXES = ("checkbox", "radio")
_PLAIN = Font()

Value = str | Stored
T = TypeVar("T")


class Unsaved(str):
    """A formula that has no saved value."""


class Workbook:
    def __init__(self, package: Package, *, with_hidden: bool = False) -> None:
        main = package.main()
        self.with_hidden = with_hidden
        book = main.xml()
        styles = main.related("styles").xml()
        shared = main.related("sharedStrings")
        self.strings = list(map(runs, package.elements(shared.path, "si"))) if shared else []
        faces = {str(at): font(one) for at, one in enumerate(styles.iterfind("{*}fonts/{*}font"))}
        forms = {str(at): one for at, one in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))}
        self.fonts = {style: faces.get(one.get("fontId", "0"), _PLAIN) for style, one in forms.items()}
        #: The styles that show TRUE and FALSE as a tick box.
        self.box_styles = {style for style, one in forms.items() if one.find(".//{*}xfComplement") is not None}
        #: Whether it asks to be worked out when it is opened.
        self.is_stale = any(one.get("fullCalcOnLoad") in TRUE for one in book.iterfind("{*}calcPr"))
        self.sheets: list[Sheet] = []
        #: What is left out, such as `sheet Old` and `2 rows of sheet Rates`.
        self.hidden: list[str] = []
        for listed in (one for one in book.iter("{*}sheet") if attribute(one, "id")):
            title = collapsed(listed.get("name", ""))[:LABEL_CHARS]
            if with_hidden or listed.get("state", "visible") == "visible":
                self.sheets.append(Sheet(self, main.related(attribute(listed, "id")), title))
            else:
                self.hidden.append(f"sheet {title}")
        self.hidden += (what for sheet in self.sheets for what in sheet.hidden())
        cells = (one for sheet in self.sheets for row in sheet.values.values() for one in row.values())
        stored = list({one for one in cells if isinstance(one, Stored)})
        is_1904 = any(one.get("date1904") in TRUE for one in book.iterfind("{*}workbookPr"))
        #: How each value that is not text is shown.
        self.shown = {
            one: written([(text, None)], Font(is_struck=True)) if self.fonts.get(one.style, _PLAIN).is_struck else text
            for one, text in zip(stored, formatted(stored, styles, is_1904, package), strict=True)
        }


class Sheet:
    def __init__(self, book: Workbook, member: Member, title: str) -> None:
        self.member = member
        self.title = title
        self.values: dict[int, dict[int, Value]] = {}
        #: The member with the settings of each form control, by the id of its shape.
        self.controls: dict[str, Member] = {}
        #: The first and the last cell of each merged range, as letters and digits.
        self.merges: list[list[tuple[str, str]]] = []
        self._hidden_rows: set[int] = set()
        self._hidden_columns = bytearray(_column("ZZZ") + 1)
        self._columns_left_out: set[int] = set()
        # Some programs save 0 for every formula. This is None once a formula has shown that this one did not.
        self._zeros: dict[tuple[int, int], Unsaved] | None = {} if book.is_stale else None
        number = 0
        self._legacy = ""
        for element in member.package.elements(member.path, *_READ):
            # A closed group or a filter hides cells only for a while.
            hides = not book.with_hidden and element.get("hidden") in TRUE and element.get("outlineLevel", "0") == "0"
            match element.tag.rpartition("}")[2]:
                case "col" if hides:
                    run = slice(int(element.get("min", 0)), int(element.get("max", 0)) + 1)
                    self._hidden_columns[run] = b"\1" * len(self._hidden_columns[run])
                case "row":
                    number = int(element.get("r") or number + 1)
                    if hides:
                        self._hidden_rows.add(number)
                    if cells := dict(self._cells(book, element, number)):
                        self.values.setdefault(number, {}).update(cells)
                case "mergeCell":
                    corners = _REFERENCE.findall(element.get("ref", ""))
                    if len(corners) == 2:
                        self.merges.append(corners)
                case "filterColumn" | "tablePart":
                    self._hidden_rows.clear()
                case "legacyDrawing":
                    self._legacy = attribute(element, "id")
                case "control":
                    self.controls[element.get("shapeId")] = member.related(attribute(element, "id"))
        for (number, column), formula in (self._zeros or {}).items():
            self.values[number][column] = formula

    def comments(self) -> Iterator[tuple[int, str]]:
        """Yield each comment on a visible cell, with its row."""
        root = self.member.related("comments").xml()
        authors = {str(at): one.text or "" for at, one in enumerate(root.iterfind("{*}authors/{*}author"))}
        for comment in root.iterfind("{*}commentList/{*}comment"):
            cell, author = _REFERENCE.match(comment.get("ref", "")), authors.get(comment.get("authorId"), "")
            text = "".join(written(runs(one), _PLAIN) for one in comment.iterfind("{*}text"))
            if author.startswith("tc="):
                # A thread's copy for older readers opens with a notice.
                author, text = "", text.rpartition("linkid=870924")[2].strip().removeprefix("Comment:")
            text = text.removeprefix(f"{author}:").strip()
            if text and cell and int(cell[2]) not in self._hidden_rows and not self._hidden_columns[_column(cell[1])]:
                yield int(cell[2]), f"{comment_label(author)} {text}"

    def unsaved(self) -> str | None:
        """Return a sentence on the visible rows that hold a formula with no saved value, if there are any."""
        shown = sorted(self.values.keys() - self._hidden_rows)
        rows = [number for number in shown if any(isinstance(one, Unsaved) for one in self.values[number].values())]
        return unsaved_reason(f"{self.member.package.name}, sheet {self.title},", rows) if rows else None

    def hidden(self) -> list[str]:
        """Say how many rows and columns with something in them are hidden."""
        counts = {"row": len(self._hidden_rows & self.values.keys()), "column": len(self._columns_left_out)}
        return [f"{count} {unit}{'s' * (count > 1)} of sheet {self.title}" for unit, count in counts.items() if count]

    def rows(self, shown: Callable[[Value], T], repeated_chars: int = 0) -> Iterator[tuple[int, list[T | str], bool]]:
        """Yield each row's number, its cells in the columns that are used, and whether an empty row is above it.

        It can be done once. A cell that reaches down is repeated in each row, cut to `repeated_chars` if given.
        """
        for (number, column), boxes in self._tick_boxes().items():
            # A cell that only says TRUE is the box's own.
            under = self.values.setdefault(number, {}).get(column, "")
            words = "" if isinstance(under, Stored) and under.kind == "b" else str(shown(under))
            self.values[number][column] = " ".join([words, *boxes] if len(boxes[0]) > 1 else [*boxes, words]).strip()
        rows: dict[int, dict[int, Any]] = {}
        for number in sorted(self.values.keys() - self._hidden_rows):
            cells = {at: cell for at, one in self.values.pop(number).items() if (cell := shown(one)) != ""}
            if cells:
                rows[number] = cells
        numbers = list(rows)
        for (letters, top), (_, bottom) in self.merges:
            if (value := rows.get(int(top), {}).get(column := _column(letters))) is not None:
                value = shortened(value, repeated_chars) if repeated_chars else value
                for number in numbers[bisect_right(numbers, int(top)) : bisect_right(numbers, int(bottom))]:
                    self.member.package.spend(len(str(value)))
                    rows[number][column] = value
        used = sorted({column for cells in rows.values() for column in cells})
        for number, cells in rows.items():
            after_gap = number - 1 not in rows and number - 1 not in self._hidden_rows
            yield number, [cells.get(column, "") for column in used[: bisect_right(used, max(cells))]], after_gap

    def _cells(self, book: Workbook, row: Any, number: int) -> Iterator[tuple[int, Value]]:
        column, space = 0, row.tag.removesuffix("row")
        for cell in row:
            column = _column(found[1]) if (found := _REFERENCE.match(cell.get("r", ""))) else column + 1
            if not len(cell):
                continue
            if self._hidden_columns[column]:
                self._columns_left_out.add(column)
                continue
            parts = {one.tag.removeprefix(space): one for one in cell}
            kind = cell.get("t", "n")
            style = cell.get("s", "0")
            value = (parts["v"].text or "") if "v" in parts else ""
            look = book.fonts.get(style, _PLAIN)
            formula = Unsaved(f"={parts['f'].text or '…'}") if "f" in parts else None
            if formula and value and self._zeros is not None:
                if value == "0" and kind == "n":
                    self._zeros[number, column] = formula
                else:
                    self._zeros = None
            if "is" in parts:
                yield column, written(runs(parts["is"]), look)
            elif not value:
                # A formula may have been worked out to an empty string.
                if formula and (kind != "str" or "v" not in parts):
                    yield column, formula
            elif kind == "s":
                text = written(book.strings[int(value)], look) if int(value) < len(book.strings) else ""
                # One long string can fill every cell.
                self.member.package.spend(max(0, len(text) - _CELL_BYTES))
                yield column, text
            else:
                yield column, written([(value, None)], look) if kind == "str" else Stored(style, kind, value)

    def _tick_boxes(self) -> dict[tuple[int, int], list[str]]:
        """Return the state and caption of each tick box or option button, by the row and column that it lies over."""
        # Excel leaves <br> unclosed here.
        legacy = self.member.package.xml(self.member.related(self._legacy).path, lenient=True)
        boxes = [one for one in legacy.iter("{*}ClientData") if one.get("ObjectType", "").lower() in _BOXES]
        ticks = [(one.findtext("{*}Checked") or "").strip() == "1" for one in boxes]
        # LibreOffice saves a box's state only among the controls' settings.
        settings = (one.xml() for one in self.controls.values() if boxes)
        saved = [one.get("checked") == "Checked" for one in settings if one.get("objectType", "").lower() in _BOXES]
        placed = []
        for data, is_ticked in zip(boxes, ticks if any(ticks) or len(saved) != len(ticks) else saved, strict=True):
            anchor, shape = re.findall(r"-?\d{1,7}", data.findtext("{*}Anchor") or ""), data.getparent()
            if len(anchor) == 8 and not is_hidden(shape):
                column, left, top, down, _, _, bottom, further = map(int, anchor)
                # A box often starts in the row above its own, so its middle counts.
                middle = (top + bottom + (min(down, _ROW_PIXELS - 1) + min(further, _ROW_PIXELS - 1)) / _ROW_PIXELS) / 2
                caption = " ".join(word for one in shape.iterfind("{*}textbox") for word in one.itertext())
                placed.append((int(middle) + 1, column + 1, left, collapsed(f"{box(is_ticked)} {caption}")))
        found: dict[tuple[int, int], list[str]] = {}
        for number, column, _, text in sorted(placed):
            if 0 < column < len(self._hidden_columns) and not self._hidden_columns[column]:
                found.setdefault((number, column), []).append(text)
        return found


def unsaved_reason(sheet: str, rows: Sequence[int]) -> str:
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return f"{sheet} has a formula with no saved value in row {rows[0]}{more}; open and save the workbook to fill it in"


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
