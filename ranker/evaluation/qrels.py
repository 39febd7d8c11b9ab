"""Read relevance judgements in BEIR's three columns or TREC's four."""

import re
from pathlib import Path

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines

#: Where the query, the document and the relevance stand in a line.
_Layout = tuple[int, ...]

_BEIR, _TREC = (0, 1, 2), (0, 2, 3)
_HEADINGS = (
    re.compile(r"(?:q|query|topic|question)[ _-]?(?:id)?", re.IGNORECASE),
    re.compile(r"(?:[dp]|doc|document|corpus|passage)[ _-]?(?:id|no)?", re.IGNORECASE),
    re.compile(r"score|rel|relevance|relevancy|gain|grade|label|judge?ment", re.IGNORECASE),
)
_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,9}(?:\.0)?")
# TREC's second column is 0 or Q0, or else the number of a round or a subtopic.
_ITERATION = re.compile(r"Q0|\d+(?:\.\d+)?")
_WANTED = "a query id, a document id and a whole number"


def read_judgments(path: Path, read_options: ReadOptions) -> dict[str, dict[str, int]]:
    """Return the relevance of each judged document, by query. A header's names say which column is which."""
    rows = [
        (number, [field.strip() for field in line.strip().split("\t" if "\t" in line else None)])
        for number, line in read_lines(path, read_options)
    ]
    named = _named_layout(rows[0][1]) if rows else None
    if named or (rows and len(rows[0][1]) in (3, 4) and not any(map(str.isdigit, "".join(rows[0][1][2:])))):
        del rows[0]
    of_four = named or _layout_of_four([fields for _, fields in rows if len(fields) == 4], path)
    judgments: dict[str, dict[str, int]] = {}
    for number, fields in rows:
        layout = named or {3: _BEIR, 4: of_four}.get(len(fields))
        if not layout or max(layout) >= len(fields) or not _WHOLE_NUMBER.fullmatch(fields[layout[2]]):
            raise InputError(f"{path}, line {number}, is not a judgement; give {_WANTED}")
        query, document, gain = (fields[column] for column in layout)
        judgments.setdefault(query, {})[document] = int(gain.removesuffix(".0"))
    if not judgments:
        raise InputError(f"{path} holds no judgements; add lines with {_WANTED}")
    return judgments


def _named_layout(header: list[str]) -> _Layout | None:
    found = [[column for column, name in enumerate(header) if heading.fullmatch(name)] for heading in _HEADINGS]
    return tuple(columns[0] for columns in found) if all(found) else None


def _layout_of_four(rows: list[list[str]], path: Path) -> _Layout:
    """Tell TREC's layout from BEIR's with a column added, such as a note or the number of whoever judged."""
    seconds = {fields[1] for fields in rows}
    if seconds <= {"0", "Q0"} or not all(_WHOLE_NUMBER.fullmatch(fields[2]) for fields in rows):
        return _TREC
    if not all(map(_ITERATION.fullmatch, seconds)) or not all(_WHOLE_NUMBER.fullmatch(fields[3]) for fields in rows):
        return _BEIR
    # Read as BEIR's, a repeated pair would be one document judged twice.
    if len(seconds) == 1 and len({fields[0] for fields in rows}) < len(rows):
        return _TREC
    raise InputError(
        f"in {path}, the documents could be in the second column or the third; "
        "add a header row that names the columns query-id, corpus-id and score"
    )
