"""Read a file of labelled data, whether it is JSON Lines, JSON or a table, and sample from it."""

import functools
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ranker.base.errors import InputError
from ranker.calibration.outcomes import read_entries
from ranker.sources.given import described
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.row_forms import row_form
from ranker.sources.tables import Columns, table_rows
from ranker.tables.workbooks import DataSheet, fitting, is_workbook, workbook_sheets

T = TypeVar("T")


class DataFile:
    """A file's lines, read once, so that its form can be told before its rows are asked for."""

    def __init__(self, path: str | os.PathLike[str], read_options: ReadOptions) -> None:
        self.name, self.read_options = os.fspath(path), read_options
        if is_workbook(self.name):
            self.sheets = workbook_sheets(self.name, read_options)
        else:
            self.sheets = [DataSheet(self.name, list(read_lines(self.name, read_options)))]
        self.lines = [line for sheet in self.sheets for line in sheet.lines]
        if not self.lines:
            raise InputError(f"{self.name} is empty; give a file with labelled rows")

    @functools.cached_property
    def entries(self) -> list[tuple[str, dict[str, Any]]]:
        """For a log: each entry with its place, and with the outcome that it was given last."""
        return read_entries(self.lines, self.name, self.read_options.max_json_depth)

    def rows(self, required: Columns) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """Yield each row's place and fields. `required` finds a table's header, and names its synonyms."""
        name, depth, opening = self.name, self.read_options.max_json_depth, self.lines[0][1].strip()
        if (form := "table" if self.sheets[0].rows else row_form(name, opening)) in ("table", None):
            for _, row in fitting(self.sheets, lambda s: table_rows(s.lines, s.name, required, self.read_options)):
                if row.fault:
                    raise InputError(row.fault)
                yield row.place, row.cells
        # A row is never an array, so one is the whole file whatever its name says.
        elif form == "json" or opening == "{" or opening.startswith("["):
            whole = parse_line("\n".join(line for _, line in self.lines), name, depth)
            for number, item in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield _fields(f"{name}, item {number}", item, required)
        else:
            for number, line in self.lines:
                place = f"{name}, line {number}"
                yield _fields(place, parse_line(line, place, depth), required)

    def columns(self, required: Columns) -> set[str]:
        """Return the names of the first row's fields, or none if it cannot be read this way."""
        try:
            return set(next(self.rows(required), ("", ()))[1])
        except InputError:
            return set()


def sampled(items: Sequence[T], count: int | None, seed: int) -> list[T]:
    """Return `count` items in their order, or all for None. With one seed, a larger sample holds a smaller."""
    places = list(range(len(items)))
    random.Random(seed).shuffle(places)
    return [items[place] for place in sorted(places[:count])]


def _fields(place: str, item: Any, required: Columns) -> tuple[str, Mapping[str, Any]]:
    if not isinstance(item, dict):
        raise InputError(f"{place} is {described(item)}; give an object with {', '.join(required)}")
    fields = {key.strip().casefold(): value for key, value in item.items()} | item
    for column, synonyms in required.items():
        if column not in fields and (found := next((name for name in synonyms if name in fields), None)):
            fields[column] = fields[found]
    return place, fields
