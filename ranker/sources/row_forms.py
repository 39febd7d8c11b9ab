"""Tell how a file of questions or labelled rows is written."""

import re
from typing import Literal

from splitters.assemble import SUFFIXES, suffix

# Narrow, since a plain question may start with a bracket too.
_STRING = r'"(?:[^"\\]|\\.)*+"'
_OBJECT = re.compile(rf"\s*\{{\s*{_STRING}\s*:")
_WHOLE = re.compile(rf"\s*(?:\[\s*(?:\{{|{_STRING}\s*,|(?:{_STRING})?\s*\]?\s*$)|\{{\s*$)")


def row_form(name: str, first_line: str) -> Literal["json lines", "json", "table"] | None:
    """Go by the suffix and the first line that is not blank. None means that neither tells."""
    if suffix(name) in ("jsonl", "ndjson") or _OBJECT.match(first_line):
        return "json lines"
    if suffix(name) in (*SUFFIXES["csv"], *SUFFIXES["tsv"]):
        return "table"
    return "json" if suffix(name) == "json" or _WHOLE.match(first_line) else None
