"""Read a file of labelled data, whether it is JSON Lines, JSON or a table, and sample from it."""

import functools
import os
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ranker.base.errors import InputError
from ranker.calibration.log import read_entries
from ranker.sources.formats import FORMATS
from ranker.sources.given import checked_id, checked_text, described
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.row_forms import row_form
from ranker.sources.tables import Columns, table_rows
from ranker.tables.workbooks import DataSheet, fitting, is_workbook, workbook_sheets

T = TypeVar("T")

_SUFFIXES = "|".join(suffix for row in FORMATS.values() for suffix in row.suffixes)
_FILE_NAME = re.compile(rf"[^\n]{{0,300}}\.(?:{_SUFFIXES}|doc)|[\w.~:-]{{0,99}}[/\\]\S{{1,300}}", re.I)


class Row(NamedTuple):
    """A row of labelled data. Whatever is wrong with a field is an InputError that names its place."""

    place: str
    fields: Mapping[str, Any]

    def text(self, field: str) -> str:
        return checked_text(self.fields, self.place, field)

    def wording(self, field: str, noun: str | None = None) -> str:
        """Return the question or the claim."""
        if not (text := self.text(field).strip()):
            raise InputError(f"{self.place} has no {noun or field}; write one, or remove the row")
        return text

    def name(self, field: str) -> str | None:
        """Return an optional field that is text or a number."""
        given = self.fields.get(field)
        return None if given is None else checked_id(given, f'{self.place}, "{field}"').strip() or None

    def path(self, folder: Path) -> Path | None:
        """Return the file that `document` names, or None when that is the text itself."""
        if not (given := self.text("document").strip()):
            raise InputError(f"{self.place} has no document; give a path relative to the file, or the text itself")
        named = f"{self.place}: {given!r:.100}"
        for path in (folder / given, folder / given.replace("\\", "/")):
            if os.path.isdir(path):
                raise InputError(f"{named} is a folder; name the one file that the question is about")
            if os.path.exists(path):
                return path
        # Otherwise a mistyped path would pass as a very short text that answers nothing.
        if _FILE_NAME.fullmatch(given) and "://" not in given.partition(" ")[2]:
            raise InputError(f"{named} does not exist in {folder}; paths are relative to that folder")
        return None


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

    def rows(self, required: Columns) -> Iterator[Row]:
        """Yield the rows. `required` finds a table's header, and names its synonyms."""
        name, depth, opening = self.name, self.read_options.max_json_depth, self.lines[0][1].strip()
        if (form := "table" if self.sheets[0].rows else row_form(name, opening)) in ("table", None):
            for _, row in fitting(self.sheets, lambda s: table_rows(s.lines, s.name, required, self.read_options)):
                if row.fault:
                    raise InputError(row.fault)
                yield Row(row.place, row.cells)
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
            return set(next(self.rows(required), Row("", {})).fields)
        except InputError:
            return set()


def sampled(items: Sequence[T], count: int | None, seed: int) -> list[T]:
    """Return `count` items in their order, or all for None. With one seed, a larger sample holds a smaller."""
    places = list(range(len(items)))
    random.Random(seed).shuffle(places)
    return [items[place] for place in sorted(places[:count])]


def _fields(place: str, item: Any, required: Columns) -> Row:
    if not isinstance(item, dict):
        raise InputError(f"{place} is {described(item)}; give an object with {', '.join(required)}")
    fields = {key.strip().casefold(): value for key, value in item.items()} | item
    for column, synonyms in required.items():
        if column not in fields and (found := next((name for name in synonyms if name in fields), None)):
            fields[column] = fields[found]
    return Row(place, fields)
