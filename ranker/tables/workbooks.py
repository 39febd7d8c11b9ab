"""Read a workbook's first sheet as rows of data: labels, or states to decide on."""

import contextlib
import os
import zipfile
from collections.abc import Iterable
from typing import Any

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.tables.sheets import check_format, csv_line


def is_workbook(path: str) -> bool:
    """Tell whether a path names a file that `workbook_lines` is for."""
    with contextlib.suppress(OSError, ValueError, zipfile.BadZipFile):
        if path.lower().endswith(".xlsx") and os.path.isfile(path):
            with zipfile.ZipFile(path) as archive:
                return {"[Content_Types].xml", "xl/workbook.xml"} <= set(archive.namelist())
    return False


def workbook_lines(path: str, options: ReadOptions) -> list[tuple[int, str]]:
    """Return a workbook's first sheet as numbered lines of CSV."""
    return as_lines(workbook_rows(path, options))


def as_lines(rows: Iterable[tuple[int, list[Any]]]) -> list[tuple[int, str]]:
    """Return the numbered rows that are not empty, as lines of CSV."""
    lines = ((number, csv_line(row).rstrip("\r\n")) for number, row in rows)
    return [(number, line) for number, line in lines if line.strip(",")]


def workbook_rows(path: str, options: ReadOptions) -> list[tuple[int, list[Any]]]:
    """Return the values in a workbook's first sheet, by row from 1."""
    check_format(path)
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > options.max_document_bytes:
            raise options.too_large(path)
    import openpyxl
    from openpyxl.utils.escape import unescape

    try:
        with open(path, "rb") as file:
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets[0]
            rows = [[unescape(v) if isinstance(v, str) else v for v in row] for row in sheet.values]
    except Exception as error:  # Its errors share no base class.
        raise InputError(f"{path} cannot be read as a workbook; save it as .xlsx or CSV") from error
    return list(enumerate(rows, 1))
