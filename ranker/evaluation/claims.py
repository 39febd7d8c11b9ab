"""Claims with their right verdicts, read from rows or from a table that a person has corrected."""

import contextlib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ranker.base.errors import InputError
from ranker.base.judgment import Outcome
from ranker.evaluation.quotes import Span, given_quotes
from ranker.evaluation.rows import DataFile, Row
from ranker.sources.tables import typed_rows
from ranker.tables.columns import Column, read_columns
from ranker.tables.layout import DETAILS, NEEDS_REVIEW
from ranker.tables.saved import SavedCell, digest_marks, in_sheets, is_evidence, json_cells
from ranker.tables.sheets import unguarded
from ranker.tables.workbooks import DataSheet

_DOCUMENT = ("doc", "file", "path", "source", "premise", "text")
_COLUMNS = {
    "claim": ("statement", "hypothesis", "question"),
    "document": _DOCUMENT,
    "verdict": ("label", "expected"),
}
_WORDS: dict[Outcome, tuple[str, ...]] = {
    "yes": ("yes", "y", "true", "entailment", "supported", "supports"),
    "no": ("no", "n", "false", "contradiction", "contradicted", "refuted", "refutes"),
    "unstated": ("unstated", "notstated", "notmentioned", "neutral", "silent", "notenoughinfo"),
}
_LABELS = {word: outcome for outcome, words in _WORDS.items() for word in words}
_DETAIL = re.compile(rf".*\((?:{'|'.join(DETAILS)})\)", re.IGNORECASE | re.DOTALL)

_log = logging.getLogger("ranker")


class LabelledClaim(NamedTuple):
    """A claim about one document, which is a file or else the text itself."""

    place: str
    claim: str
    document: Path | str
    verdict: Outcome
    #: What settles it, as quotes or as spans of the text. None may have been given.
    quotes: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()


def holds_claims(file: DataFile) -> bool:
    """Tell verdict labels from the other kinds of labelled data."""
    fields = file.columns({"document": _DOCUMENT})
    if "state" in fields or "questions" in fields:
        return False
    if {"source", "cells"} <= fields or any(is_evidence(sheet) or _table_headings(sheet) for sheet in file.sheets):
        return True
    if "verdict" in fields:
        # A set of questions with quotes may have a column of that name for its own ends.
        rows = file.rows({"document": _DOCUMENT})
        return "claim" in fields or any(_outcome(row.get("verdict")) for _, row in rows)
    return "document" in fields and bool(fields & {"claim", "hypothesis"})


def read_claims(file: DataFile, questions: str | None) -> list[LabelledClaim]:
    """Return the claims that have a label. `questions` is the file that a table's named columns came from."""
    named = {} if questions is None else {c.name: c for c in read_columns(questions, file.read_options)}
    rows = list(_rows(file, named))
    folder = Path(file.name).parent
    labelled = (row for row in rows if row.fields.get("verdict") is not None and str(row.fields["verdict"]).strip())
    claims = [_claim(row, folder) for row in labelled]
    if not claims:
        raise InputError(f"{file.name} holds no verdicts; label some yes/no questions yes, no or not stated")
    if unlabelled := len(rows) - len(claims):
        _log.warning("%d claims are left out for want of a verdict", unlabelled)
    return claims


def _rows(file: DataFile, named: Mapping[str, Column]) -> Iterator[Row]:
    if any(map(is_evidence, file.sheets)):
        for saved in in_sheets(file.sheets, ()):
            kinds = {name: named[name].kind if name in named else cell.kind for name, cell in saved.cells.items()}
            yield from (
                _from_cell(cell, saved.source) for name, cell in saved.cells.items() if kinds[name] == "verdict"
            )
    elif any(map(_table_headings, file.sheets)):
        for sheet in file.sheets:
            if _table_headings(sheet):
                yield from _from_sheet(sheet, named)
            else:
                _log.warning("%s is left out, since it has no documents and questions", sheet.name)
    elif "cells" in file.columns({}):
        for place, row in file.rows({}):
            yield from (
                _from_cell(cell, row.get("source")) for cell in json_cells(row, place) if cell.kind == "verdict"
            )
    else:
        yield from file.rows(_COLUMNS)


def _outcome(label: Any) -> Outcome | None:
    return _LABELS.get(re.sub(r"[\W_]+", "", str(label).casefold()))


def _claim(row: Row, folder: Path) -> LabelledClaim:
    place, fields = row
    if (verdict := _outcome(fields["verdict"])) is None:
        raise InputError(f"{place}: {fields['verdict']!r:.60} is not a verdict; give yes, no or unstated")
    # Beside a path, a field called text can only be the claim.
    is_text = "claim" not in fields and fields.get("text") not in (None, fields.get("document"))
    claim = LabelledClaim(place, row.wording("text" if is_text else "claim", "claim"), _document(row, folder), verdict)
    evidence = fields.get("quote", fields.get("evidence"))
    if isinstance(evidence, list) and all(isinstance(s, list) and [*map(type, s)] == [int, int] for s in evidence):
        return claim._replace(spans=tuple(map(tuple, evidence)))
    return claim._replace(quotes=given_quotes(evidence, place))


def _document(row: Row, folder: Path) -> Path | str:
    given = row.text("document")
    is_table = row.fields.get("is_file")
    try:
        path = row.path(folder)
    except InputError:
        # A table names its documents as its command did, which need not have run in the table's folder.
        # Its row may be a folder.
        found = filter(Path.exists if is_table else Path.is_file, (folder / given.strip(), Path(given.strip())))
        if not given.strip() or not (path := next(found, None)):
            raise
    if path is None and is_table and not (path := Path(given)).exists():
        raise InputError(
            f"{row.place}: {given!r:.100} is no file here or in {folder}; run this where the table was made"
        )
    return path or given


def _table_headings(file: DataSheet) -> Sequence[str]:
    """Return the headings as typed if the file is laid out as `ranker table` writes it, and else none."""
    with contextlib.suppress(InputError):
        if not file.lines[0][1].lstrip().startswith(("{", "[")):
            headings = typed_rows(file.lines, file.name, {"document": ()})[0]
            names = {heading.casefold().rstrip("?") for heading in headings}
            laid_out = any(h.endswith("?") or h.casefold().endswith("(probability)") for h in headings)
            if laid_out and not names & {"claim", "question", "query", "state"}:
                return headings
    return ()


def _from_sheet(file: DataSheet, named: Mapping[str, Column]) -> Iterator[Row]:
    typed, listed = typed_rows(file.lines, file.name, {"document": ()})
    headings, rows = list(map(unguarded, typed)), list(listed)
    if "digest" in headings:
        for place, cells in rows:
            digest_marks(cells[headings.index("digest")], place)  # Refuses a newer table.
    document = [name.casefold().startswith("document") and not name.endswith("?") for name in headings].index(True)
    for at, heading in enumerate(headings):
        if at == document or not heading or _DETAIL.fullmatch(heading):
            continue
        column, labels = named.get(heading) or Column.of(heading), [cells[at] for _, cells in rows]
        if column.kind != "verdict":
            decided = any(_outcome(label) in ("yes", "no") for label in labels)
            if heading in named or not decided or not all(_outcome(label) for label in labels if label):
                continue
            if not heading.endswith("?"):
                if f"{heading} (probability)" not in headings:
                    continue  # A reviewer's own column, such as "checked".
                raise InputError(
                    f"{file.name} names the column {heading!r:.60} without its question; pass --questions FILE"
                )
        review = headings.index(f"{heading} (review)") if f"{heading} (review)" in headings else None
        for (place, cells), label in zip(rows, labels, strict=True):
            # The quote is left out, since it was not corrected with the verdict.
            row = {"claim": column.question, "document": unguarded(cells[document]), "is_file": True}
            is_outdated = review is not None and cells[review].startswith(f"{NEEDS_REVIEW};")
            yield Row(f"{place}, {heading!r:.60}", row | {"verdict": None if is_outdated else label})


def _from_cell(cell: SavedCell, source: Any) -> Row:
    # A reviewer's answer that needs review again was given for another text.
    verdict = None if cell.by == "reviewer" and cell.needs_review else cell.answer
    return Row(cell.at, {"claim": cell.question, "document": source, "is_file": True, "verdict": verdict})
