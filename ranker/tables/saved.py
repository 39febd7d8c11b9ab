"""Read back a table that was written earlier, and tell what a person has changed in it."""

import contextlib
import os
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

import splitters
from ranker.base.errors import InputError
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.tables import typed_rows
from ranker.tables import layout
from ranker.tables.layout import DETAILS, NEEDS_REVIEW, NOT_STATED, as_text
from ranker.tables.review_book import EVIDENCE
from ranker.tables.sheets import unguarded
from ranker.tables.workbooks import DataSheet, is_workbook, workbook_sheets
from ranker.tables.xlsx import UNTOUCHED

_DETAIL = re.compile(rf"(.+) \((?:{'|'.join(DETAILS)})\)", re.DOTALL)
_OUR_REMARK = re.compile(r"(?:kept as it was|corrected|reviewed|emptied)(?:; the model says .*)?", re.S)
_ROW_KEYS = ("source", "cells", "usage", "error", "unread", "files", "model")
_CELL_KEYS = (
    *("name", "question", "type", "answer", "stated", "probability", "scale", "verdict", "probabilities", "conflict"),
    *("quote", "plain", "clause", "blocks", "review", "corrected", "modelAnswer", "remark", "inFolder", "digest"),
    *("span", "value", "currency", "doubt", "restsOn", "sentence"),
)
_DEEP = 10**6


class NewerTable(InputError):
    """A table that a later release wrote."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SavedCell:
    """A cell as the file now has it."""

    #: For messages.
    at: str
    name: str
    answer: str
    #: Whose the answer is. A table without digests cannot always tell.
    by: Literal["model", "reviewer", "either"]
    needs_review: bool
    #: What stands for its answer and its value, where only their spelling says that they are a reviewer's.
    retyped: Sequence[str] = ()
    #: Those of its digest, which include the mark of the question and document that it was about.
    marks: Collection[str]
    #: What a reviewer wrote in the place of `needs review`.
    remark: str = ""
    question: str | None = None
    kind: str | None = None
    probability: str = ""
    #: Its `quote` and `blocks`, as in JSON.
    evidence: Mapping[str, Any]
    own: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SavedRow:
    """A document's cells by name, and what stands in the reviewer's own columns."""

    source: str
    cells: dict[str, SavedCell]
    own: Mapping[str, Any]


def saved_rows(path: str, names: Collection[str]) -> list[SavedRow]:
    """Return the rows of a table whose questions include `names`, or raise InputError if it is none."""
    options = ReadOptions(max_document_bytes=2**40)
    if is_workbook(path):
        return in_sheets(workbook_sheets(path, options, keep_unsaved=True, with_hidden=True), names)
    return in_lines(list(read_lines(path, options)), path, names)


def in_lines(lines: Sequence[tuple[int, str]], name: str, names: Collection[str]) -> list[SavedRow]:
    """Like `saved_rows`, for the numbered lines of CSV or JSON Lines."""
    if not lines:
        return []
    if lines[0][1].lstrip().startswith("{"):
        places = ((f"{name}, line {number}", line) for number, line in lines)
        return [_json_row(parse_line(line, at, _DEEP), at) for at, line in places]
    typed, rows = typed_rows(lines, name, {"document": ()})
    headings = _distinct(map(unguarded, typed))
    return [_wide(at, dict(zip(headings, map(unguarded, cells), strict=True)), names) for at, cells in rows]


def in_sheets(sheets: Sequence[DataSheet], names: Collection[str]) -> list[SavedRow]:
    """Like `saved_rows`, for a workbook."""
    evidence = next(filter(is_evidence, sheets), None)
    others = (sheet for sheet in sheets if sheet is not evidence and _header(sheet))
    answers = min(others, key=lambda sheet: sheet.title != "Answers", default=None)
    if evidence is None:
        if answers is None:
            raise InputError("the workbook has no sheet with a column called document")
        return [_wide(at, record, names) for at, record in _records(answers)]
    shown = {str(record["document"]): record for _, record in _records(answers)} if answers else {}
    cells: dict[str, dict[str, SavedCell]] = {source: {} for source in shown}
    for at, record in _records(evidence):
        source, name = str(record["document"]), str(record["column"])
        # Deleting a row from the first sheet has it made afresh.
        if source in shown or not answers:
            cells.setdefault(source, {})[name] = _evidenced(at, name, record, shown.get(source, {}).get(name))
    asked = {*names, *(name for found in cells.values() for name in found)}
    rows = [_wide(evidence.name, shown.get(source, {"document": source}), asked) for source in cells]
    return [replace(row, cells=row.cells | cells[row.source]) for row in rows]


def json_cells(row: Any, at: str) -> list[SavedCell]:
    """Return the cells in a row of JSON Lines."""
    cells = row.get("cells") if isinstance(row, dict) else None
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise InputError(f'{at} has no list of "cells"; keep each row as ranker table wrote it')
    return [_json_cell(cell, f"{at}, cell {number}") for number, cell in enumerate(cells, 1)]


def _json_row(row: Any, at: str) -> SavedRow:
    cells = {cell.name: cell for cell in json_cells(row, at)}
    return SavedRow(str(row.get("source")), cells, {key: value for key, value in row.items() if key not in _ROW_KEYS})


def _json_cell(cell: Mapping[str, Any], at: str) -> SavedCell:
    """Return a cell of JSON Lines, in which either `answer` or `verdict` may have been changed."""
    answers = [NOT_STATED if cell["verdict"] == "unstated" else cell["verdict"]] if "verdict" in cell else []
    answers += [cell["answer"]] if "answer" in cell else []
    record = {**cell, "review": NEEDS_REVIEW * bool(cell.get("review"))}
    found = _cell(at, str(cell.get("name")), answers or [""], record)
    chances = cell.get("probabilities")
    if not found.marks and isinstance(chances, dict) and chances:
        # The probabilities tell what the model said.
        said = max(reversed(chances), key=lambda outcome: float(chances[outcome]))
        changed = [one for one in answers if one != (NOT_STATED if said == "unstated" else said)]
        found = replace(found, answer=str(changed[0] or ""), by="reviewer") if changed else replace(found, by="model")
    return replace(
        found,
        remark=cell.get("remark", ""),
        evidence={key: cell[key] for key in ("quote", "plain", "clause", "blocks") if key in cell},
        own={key: value for key, value in cell.items() if key not in _CELL_KEYS},
    )


def is_evidence(sheet: DataSheet) -> bool:
    """Tell whether a sheet has a row for each cell of a table."""
    return {"column", "question", "answer", "correction"} <= set((_header(sheet) or (0, ()))[1])


def is_untouched(path: str) -> bool:
    """Tell whether a workbook is as it was written. Any program that saves it drops the archive's comment."""
    with zipfile.ZipFile(path) as archive:
        return archive.comment == UNTOUCHED


def is_a_table(path: str, first_line: str) -> bool:
    """Tell whether a file is one that `ranker table` wrote."""
    if not path.lower().endswith(".xlsx"):
        return bool(re.match(r'\{\s*"source"\s*:.*"cells"\s*:\s*\[|"?document\b.* \(probability\)', first_line))
    with contextlib.suppress(OSError, LookupError, zipfile.BadZipFile, InputError), zipfile.ZipFile(path) as archive:
        # Other workbooks are not read twice.
        if os.path.isfile(path) and b'name="Answers"' in archive.open("xl/workbook.xml").read(2**16):
            sheets = workbook_sheets(path, ReadOptions(), keep_unsaved=True)
            return any(is_evidence(sheet) or is_a_table("", sheet.lines[0][1]) for sheet in sheets)
    return False


def _header(sheet: DataSheet) -> tuple[int, list[str]] | None:
    for number, cells in islice(sheet.rows.items(), 20):
        if any(layout.is_same(cell, "document") for cell in cells):
            return number, _distinct(str(cell) for cell in cells)
    return None


def _distinct(typed: Iterable[str]) -> list[str]:
    headings: dict[str, None] = {}
    for at, heading in enumerate(typed, 1):
        heading = "document" if layout.is_same(heading, "document") else heading.strip() or f"column {at}"
        headings[f"{heading} {at}" if heading in headings else heading] = None
    return list(headings)


def _records(sheet: DataSheet) -> Iterator[tuple[str, dict[str, Any]]]:
    first, headings = _header(sheet) or (0, [])
    for number, cells in sheet.rows.items():
        if number > first:
            yield f"{sheet.name}, line {number}", dict(zip(headings, cells, strict=True))


def _wide(at: str, record: Mapping[str, Any], names: Collection[str]) -> SavedRow:
    """Return a row in which each answer has its details beside it."""
    if "document" not in record:
        raise InputError(f"{at} has no column called document")
    detailed = {heading: found[1] for heading in record if (found := _DETAIL.fullmatch(heading)) and found[1] in record}
    asked, marks = {*names, *detailed.values()}, digest_marks(record.get("digest"), at)
    cells = {
        name: _cell(at, name, [answer], {d: record[h] for d in DETAILS if (h := f"{name} ({d})") in record}, marks)
        for name, answer in record.items()
        if name in asked
    }
    if record.get("error") and not marks:
        # A file that could not be read has only the answers that someone typed in.
        cells |= {n: replace(c, by="reviewer") for n, c in cells.items() if c.answer and not c.probability}
    ours = {"document", "error", "digest", NEEDS_REVIEW, *detailed, *asked}
    return SavedRow(str(record["document"]), cells, {h: v for h, v in record.items() if h not in ours and v != ""})


def _evidenced(at: str, name: str, record: Mapping[str, Any], shown: Any) -> SavedCell:
    is_corrected = record["correction"] != ""
    answers = [record["correction"]] if is_corrected else []
    if shown is not None:
        answers.append(shown)
    cell = _cell(at, name, [*answers, record["answer"]], record)
    own = {heading: v for heading, v in record.items() if (heading == "note" or heading not in EVIDENCE) and v != ""}
    return replace(cell, own=own, by="reviewer", needs_review=False) if is_corrected else replace(cell, own=own)


def digest_marks(digest: object, at: str) -> frozenset[str]:
    """Return the marks in a digest, or raise NewerTable if a later release wrote it."""
    version, *marks = str(digest or "v0").split() or ["v0"]
    if version[0] == "v" and version[1:].isdecimal() and int(version[1:]) > layout.VERSION:
        raise NewerTable(f"{at} is in a newer format; upgrade noulrank, or write to another file")
    return frozenset(marks)


def _cell(
    at: str, name: str, answers: Sequence[Any], details: Mapping[str, Any], marks: frozenset[str] | None = None
) -> SavedCell:
    """Return a cell that is shown in several places. The first of `answers` that has changed stands, or the last."""
    marks = digest_marks(details.get("digest"), at) if marks is None else marks
    review, quote, chance = (str(details.get(d) or "").strip() for d in ("review", "quote", "probability"))
    texts, flagged = list(map(as_text, answers)), NEEDS_REVIEW in review.casefold()
    if value := as_text(details.get("value")):
        texts.append(value)
    theirs = {text for text in texts if layout.answer_mark(name, text, is_corrected=True) in marks}
    own = {text for text in texts if layout.answer_mark(name, text, is_corrected=False) in marks}
    changed = [text for text in texts if marks and text not in own | theirs]
    # A column that was deleted says nothing.
    has_details = bool(marks) and {"review", "quote"} <= details.keys()
    is_touched = has_details and layout.detail_mark(name, flagged, quote) not in marks
    answer = changed[0] if changed else as_text(answers[-1 if marks else 0])
    remark = re.sub(rf"(?i)^{NEEDS_REVIEW}(?: \(.*\)$)?\W*", "", review)
    is_the_reviewers = changed or theirs or is_touched or remark
    by = "reviewer" if is_the_reviewers else "model" if marks else _undigested(answer, quote, chance)
    blocks = [{"place": str(details["place"]).removeprefix("nearest miss: ")}] if details.get("place") else []
    return SavedCell(
        at=at,
        name=name,
        kind=details.get("type"),
        answer=answer,
        by=by,
        needs_review=flagged and not (changed or is_touched or (remark and not theirs)),
        retyped=() if theirs or is_touched or remark else changed,
        marks=marks,
        remark="" if _OUR_REMARK.fullmatch(remark) else remark,
        question=str(details["question"]) if details.get("question") else None,
        probability=chance,
        evidence={"quote": quote or None, "clause": details.get("clause"), "blocks": blocks},
    )


def _undigested(answer: str, quote: str, probability: str) -> Literal["model", "reviewer", "either"]:
    """Say whose an answer is from what stands beside it, where the model's is `not stated`, its quote, yes or no."""
    if not answer:
        return "reviewer" if probability else "model"
    if answer == NOT_STATED:
        return "either" if quote else "model"
    if not quote:
        return "either"
    plain = " ".join(block.plain for block in splitters.split(quote))
    return "model" if layout.words(answer) in map(layout.words, (quote, plain)) else "either"
