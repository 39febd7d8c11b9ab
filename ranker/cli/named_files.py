"""Look at the files that a command line names, before a command reads them."""

import argparse
import contextlib
import glob
import os

from ranker.base.errors import InputError

# The arguments that name a file of text, each with what it should be saved as.
_TEXT_FILES = {
    "config_file": "YAML or JSON",
    "data": "CSV or JSON Lines",
    "qrels": "tab-separated text",
    "questions": "JSON, or as CSV for a batch",
    "request": "JSON",
    "rows": ".xlsx or CSV",
}
# Today's Office and OpenDocument files are ZIP archives, and the older ones are OLE files.
_OFFICE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def expanded(path: str) -> list[str]:
    """Return the paths that `*`, `?` and `**` match, which Windows's shells leave to the program.

    A path that exists, a URL, and a pattern that matches nothing stand for themselves. Brackets are plain text.
    """
    if not ("*" in path or "?" in path) or "://" in path or os.path.lexists(path):
        return [path]
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]


def refuse_workbooks(arguments: argparse.Namespace) -> None:
    """Raise InputError for a workbook in the place of a text file, where it would seem to be badly encoded."""
    of_a_table = "data" in arguments or getattr(arguments, "action", None) == "table"
    takes_xlsx = ("data", "rows", "questions") if of_a_table else ("rows",)
    for argument, formats in _TEXT_FILES.items():
        # A pipe can be read only once. A file that cannot be opened is reported by whatever reads it.
        name = getattr(arguments, argument, None)
        if isinstance(name, str) and os.path.isfile(name):
            with contextlib.suppress(OSError), open(name, "rb") as file:
                if file.read(4) not in _OFFICE_MARKS:
                    continue
                from ranker.tables.workbooks import is_workbook

                if not (argument in takes_xlsx and is_workbook(name)):
                    raise InputError(f"{name} is a workbook, an Office document or an archive; save it as {formats}")
