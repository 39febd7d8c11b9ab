"""Read a workbook's sheets as rows of data: labels, questions, or states to decide on."""

import contextlib
import logging
import math
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TypeVar

from ranker.base.errors import InputError, missing_extra
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes
from ranker.tables.sheets import csv_line

T = TypeVar("T")

# Dates, times, and codes such as 00501 or (555) 010-0199, which their stored number does not give.
_NO_QUANTITY = re.compile(r"^[^\d.]*+0\d|\d[-:/) ]++\d")

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True)
class DataSheet:
    """The rows of a visible sheet, or the lines of a file of text that stands in a workbook's place."""

    #: What messages call it: the file, with the sheet's title if there are several.
    name: str
    #: The rows that are not empty, with their numbers, as lines of CSV.
    lines: Sequence[tuple[int, str]]
    title: str = ""
    #: The same rows, all equally wide. A quantity is a number, and anything else the text that is shown.
    rows: Mapping[int, Sequence[str | float]] = field(default_factory=dict)


def is_workbook(path: str) -> bool:
    """Tell whether a path names a file that `workbook_sheets` is for."""
    with contextlib.suppress(OSError, ValueError, zipfile.BadZipFile):
        if os.path.isfile(path):
            with zipfile.ZipFile(path) as archive:
                return {"[Content_Types].xml", "xl/workbook.xml"} <= set(archive.namelist())
    return False


def workbook_sheets(
    path: str, options: ReadOptions, *, keep_unsaved: bool = False, with_hidden: bool = False
) -> list[DataSheet]:
    """Return the visible sheets that are not empty, having warned of whatever is hidden or struck.

    A formula with no saved value raises InputError or, with `keep_unsaved`, is given as an `Unsaved` string.
    `with_hidden` reads hidden sheets, rows and columns like the rest.
    """
    try:
        from ranker.sources.office.xlsx_book import KIND, Value, Workbook
        from ranker.sources.office.xlsx_values import Struck
        from ranker.sources.zipped import opened
    except ModuleNotFoundError as error:
        raise missing_extra(f"reading {path}", "documents", error.name) from error

    def typed(value: Value) -> str | float:
        text = value if isinstance(value, str) else book.shown[value]
        if isinstance(text, Struck):
            struck.append(text)
            return text.live
        if isinstance(value, str) or not text or (value.kind == "n" and _NO_QUANTITY.search(text)):
            return text
        with contextlib.suppress(ValueError):
            if value.kind == "n" and math.isfinite(number := float(value.value)):
                return int(value.value) if value.value.lstrip("-").isdigit() else number
        return text == "TRUE" if value.kind == "b" else text

    found: list[DataSheet] = []
    struck: list[str] = []
    with opened(file_bytes(path, options), path, KIND, options) as package:
        book = Workbook(package, with_hidden=with_hidden)
        for sheet in book.sheets:
            if reason := sheet.unsaved():
                if not keep_unsaved:
                    raise InputError(reason)
                _log.warning("%s", reason)
            if rows := {number: cells for number, cells, _ in sheet.rows(typed)}:
                width = max(map(len, rows.values()))
                package.spend(width * len(rows))
                rows = {number: cells + [""] * (width - len(cells)) for number, cells in rows.items()}
                lines = [(number, csv_line(cells).rstrip("\r\n")) for number, cells in rows.items()]
                found.append(DataSheet(f"{path}, sheet {sheet.title}", lines, sheet.title, rows))
    if hidden := ", ".join(book.hidden):
        _log.warning("%s: what is hidden is left out: %.300s; unhide it to have it read", path, hidden)
    if struck:
        _log.warning("%s: struck text is left out of %d cells, such as %.80r", path, len(struck), struck[0])
    return found if len(found) > 1 else [replace(sheet, name=path) for sheet in found]


def fitting(sheets: Iterable[DataSheet], read: Callable[[DataSheet], Iterator[T]]) -> Iterator[tuple[DataSheet, T]]:
    """Yield the rows that `read` finds in each sheet.

    A sheet in which it finds no header, such as one of notes, gets a warning. If that is every sheet, it is an error.
    """
    faults, is_read = [], False
    for sheet in sheets:
        try:
            first = list(islice(rows := read(sheet), 1))
        except InputError as error:
            faults.append(error)
        else:
            is_read = True
            yield from ((sheet, row) for row in chain(first, rows))
    if faults and not is_read:
        raise faults[0]
    for fault in faults:
        _log.warning("a sheet is left out: %s", fault)
