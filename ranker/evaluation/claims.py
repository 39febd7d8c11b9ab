"""Claims with their right verdicts, read from rows or from a table that a person has corrected."""

import contextlib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import Outcome
from ranker.evaluation.questions import document_path, given_quotes
from ranker.evaluation.rows import DataFile
from ranker.sources.given import checked_text
from ranker.sources.tables import typed_rows
from ranker.tables.columns import Column, read_columns
from ranker.tables.layout import DETAILS, NEEDS_REVIEW
from ranker.tables.saved import SavedCell, in_sheets, is_evidence, json_cells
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

_Row = tuple[str, Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledClaim:
    """A claim about one document, which is a file or else the text itself."""

    place: str
    claim: str
    document: Path | str
    verdict: Outcome
    #: What settles it, as quotes or as spans of the text. None may have been given.
    quotes: tuple[str, ...] = ()
    spans: tuple[tuple[int, int], ...] = ()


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
    if any(map(is_evidence, file.sheets)):
        rows = _from_review(file, named)
    elif any(map(_table_headings, file.sheets)):
        rows = (row for sheet in _tables(file) for row in _from_sheet(sheet, named))
    else:
        rows = _from_cells(file) if "cells" in file.columns({}) else file.rows(_COLUMNS)
    claims, unlabelled = [], 0
    for place, row in rows:
        if row.get("verdict") is None or not str(row["verdict"]).strip():
            unlabelled += 1
        else:
            claims.append(_claim(row, place, Path(file.name).parent))
    if not claims:
        raise InputError(f"{file.name} holds no verdicts; label some yes/no questions yes, no or not stated")
    if unlabelled:
        logging.getLogger("ranker").warning("%d claims are left out for want of a verdict", unlabelled)
    return claims


def _outcome(label: Any) -> Outcome | None:
    return _LABELS.get(re.sub(r"[\W_]+", "", str(label).casefold()))


def _claim(row: Mapping[str, Any], place: str, folder: Path) -> LabelledClaim:
    if (verdict := _outcome(row["verdict"])) is None:
        raise InputError(f"{place}: {row['verdict']!r:.60} is not a verdict; give yes, no or unstated")
    # Beside a path, a field called text can only be the claim.
    field = "text" if "claim" not in row and row.get("text") not in (None, row.get("document")) else "claim"
    claim, given = checked_text(row, place, field).strip(), checked_text(row, place, "document")
    if not claim:
        raise InputError(f"{place} has no claim; write one, or remove the row")
    try:
        path = document_path(given.strip(), folder, place)
    except InputError:
        # A table names its documents as its command did, which need not have run in the table's folder.
        # Its row may be a folder.
        exists = Path.exists if row.get("is_file") else Path.is_file
        if not given.strip() or not (path := next(filter(exists, (folder / given.strip(), Path(given.strip()))), None)):
            raise
    if path is None and row.get("is_file") and not (path := Path(given)).exists():
        raise InputError(f"{place}: {given!r:.100} is no file here or in {folder}; run this where the table was made")
    evidence = row.get("quote", row.get("evidence"))
    if isinstance(evidence, list) and all(isinstance(s, list) and [*map(type, s)] == [int, int] for s in evidence):
        return LabelledClaim(
            place=place, claim=claim, document=path or given, verdict=verdict, spans=(*map(tuple, evidence),)
        )
    quotes = tuple(given_quotes(evidence, place))
    return LabelledClaim(place=place, claim=claim, document=path or given, verdict=verdict, quotes=quotes)


def _tables(file: DataFile) -> Iterator[DataSheet]:
    for sheet in file.sheets:
        if _table_headings(sheet):
            yield sheet
        else:
            logging.getLogger("ranker").warning("%s is left out, since it has no documents and questions", sheet.name)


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


def _from_sheet(file: DataSheet, named: Mapping[str, Column]) -> Iterator[_Row]:
    typed, listed = typed_rows(file.lines, file.name, {"document": ()})
    headings, rows = list(map(unguarded, typed)), list(listed)
    document = next(
        at
        for at, heading in enumerate(headings)
        if heading.casefold().startswith("document") and not heading.endswith("?")
    )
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
            yield f"{place}, {heading!r:.60}", row | {"verdict": None if is_outdated else label}


def _from_review(file: DataFile, named: Mapping[str, Column]) -> Iterator[_Row]:
    for row in in_sheets(file.sheets, ()):
        for name, cell in row.cells.items():
            if (named[name].kind if name in named else cell.kind) == "verdict":
                yield (
                    cell.at,
                    {"claim": cell.question, "document": row.source, "is_file": True, "verdict": _label(cell)},
                )


def _label(cell: SavedCell) -> str | None:
    """A reviewer's answer that needs review again was given for another text."""
    return None if cell.by == "reviewer" and cell.needs_review else cell.answer


def _from_cells(file: DataFile) -> Iterator[_Row]:
    for place, row in file.rows({}):
        for cell in json_cells(row, place):
            if cell.kind == "verdict":
                fields = {"claim": cell.question, "document": row.get("source"), "is_file": True}
                yield cell.at, fields | {"verdict": _label(cell)}
