"""Documents with labelled questions, read from spans of evidence or from quotes that a person typed."""

import dataclasses
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.evaluation.quotes import Span, find_quote
from ranker.evaluation.rows import DataFile, sampled
from ranker.sources.formats import FORMATS
from ranker.sources.given import checked_id, checked_text, described
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, file_bytes
from splitters.block import Block
from splitters.options import SplitOptions

COLUMNS = {
    "question": ("query",),
    "document": ("doc", "file", "path", "text"),
    "quote": ("quotes", "answer", "evidence"),
}
_NO_QUOTE = {"", "none", "(none)", "null", "n/a", "#n/a", "na", "nan", "-", "–", "—"}
_SUFFIXES = "|".join(suffix for row in FORMATS.values() for suffix in row.suffixes)
_FILE_NAME = re.compile(rf"[^\n]{{0,300}}\.(?:{_SUFFIXES}|doc)|[\w.~:-]{{0,99}}[/\\]\S{{1,300}}", re.I)

_Row = tuple[str, Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledQuestion:
    """A question and the spans that answer it. With none, the document does not answer."""

    id: str
    question: str
    evidence: tuple[Span, ...]
    kind: str | None = None

    @property
    def answerable(self) -> bool:
        return bool(self.evidence)

    def is_answered_by(self, start: int, end: int) -> bool:
        """Tell whether the text from `start` to `end` overlaps the evidence."""
        return any(start < last and first < end for first, last in self.evidence)


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledDocument:
    """A text and the questions to ask of it. Parts of one document share its `id`."""

    id: str
    text: str
    questions: tuple[LabelledQuestion, ...]
    language: str | None = None
    #: The file that `text` was read from, if any. Its name and format decide how it is split.
    path: Path | None = None
    #: For a collection: where each file stands in `text`, which holds them one after another.
    files: Mapping[str, Span] = dataclasses.field(default_factory=dict, hash=False)

    def span_of(self, block: Block) -> Span:
        """Return where one of its blocks stands in `text`."""
        shift = self.files[block.source or ""][0] if self.files else 0
        return block.start + shift, block.end + shift


def read_question_set(
    data: str | os.PathLike[str] | DataFile, split_options: SplitOptions | None = None
) -> list[LabelledDocument]:
    """Return the documents of a file in any form: a document or a collection a line, or a question a row.

    If some question is known to be unanswerable only within its `scope`, every scope becomes a document of its
    own, with offsets to match: asking only those questions over less text would give their label away.
    """
    file = data if isinstance(data, DataFile) else DataFile(data, ReadOptions())
    rows = list(file.rows(COLUMNS))
    if rows and "questions" in rows[0][1]:
        documents = _from_spans(rows)
    else:
        documents = _from_quotes(rows, Path(file.name).parent, split_options or SplitOptions(), file.read_options)
    if not documents:
        raise InputError(f"{file.name} holds no questions; add rows with a question, a document and a quote")
    return documents


def sample_questions(documents: Sequence[LabelledDocument], count: int | None, seed: int = 0) -> list[LabelledDocument]:
    """Return the documents with `count` of their questions in all, drawn evenly from every question."""
    places = [(number, question) for number, document in enumerate(documents) for question in document.questions]
    kept: dict[int, list[LabelledQuestion]] = {}
    for number, question in sampled(places, count, seed):
        kept.setdefault(number, []).append(question)
    return [dataclasses.replace(documents[number], questions=tuple(asked)) for number, asked in kept.items()]


def _from_spans(rows: Sequence[_Row]) -> list[LabelledDocument]:
    read = []
    for number, (place, row) in enumerate(rows, 1):
        text, files = _joined_files(row["documents"], place) if "documents" in row else (checked_text(row, place), {})
        id = _name(row, "id", place) or f"d{number}"
        if not isinstance(row.get("questions"), list):
            raise InputError(f'{place} has no list of "questions"; give each document one')
        asked = [
            _scoped_question(item, f"{place}, question {n}", f"{id}-{n}", len(text), files)
            for n, item in enumerate(row["questions"], 1)
        ]
        language = _name(row, "language", place)
        read.append((LabelledDocument(id=id, text=text, questions=(), language=language, files=files), asked))
    narrow = any(scope and not question.answerable for _, asked in read for question, scope in asked)
    return [part for document, asked in read for part in _parts(document, asked, narrow)]


def _joined_files(documents: Any, place: str) -> tuple[str, dict[str, Span]]:
    if not (isinstance(documents, list) and documents and all(isinstance(item, Mapping) for item in documents)):
        raise InputError(f'{place}: "documents" must be a list of objects, each with a "path" and a "text"')
    texts, files, start = [], {}, 0
    for number, item in enumerate(documents, 1):
        name, text = (checked_text(item, f"{place}, document {number}", field) for field in ("path", "text"))
        if name in files:
            raise InputError(f"{place}: two documents have the path {name!r:.80}; give each its own")
        files[name] = start, start + len(text)
        texts.append(text)
        start += len(text)
    return "".join(texts), files


def _span_in_file(span: Any, place: str, files: Mapping[str, Span]) -> Span:
    if not isinstance(span, Mapping) or not isinstance(span.get("path"), str) or span["path"] not in files:
        raise InputError(f'{place}: {span!r:.60} names none of the documents; give its "path", "start" and "end"')
    first, last = files[span["path"]]
    start, end = _span([span.get("start"), span.get("end")], place, last - first)
    return first + start, first + end


def _scoped_question(
    item: Any, place: str, default_id: str, length: int, files: Mapping[str, Span]
) -> tuple[LabelledQuestion, Span | None]:
    if not isinstance(item, Mapping):
        raise InputError(f'{place} is {described(item)}; give an object with "question" and "evidence"')
    spans = item.get("evidence") or []
    spans = spans if isinstance(spans, list) else [spans]
    evidence = tuple(_span_in_file(span, place, files) if files else _span(span, place, length) for span in spans)
    if item.get("answerable", bool(evidence)) != bool(evidence):
        raise InputError(f'{place}: "answerable" must be true with evidence and false without; correct one of them')
    scope = None if files or item.get("scope") is None else _span(item["scope"], place, length)
    if scope and not all(scope[0] <= start and end <= scope[1] for start, end in evidence):
        raise InputError(f"{place}: the evidence lies outside the scope; widen the scope")
    return _question(item, place, default_id, evidence), scope


def _span(span: Any, place: str, length: int) -> Span:
    if isinstance(span, list) and [type(end) for end in span] == [int, int] and 0 <= span[0] < span[1] <= length:
        return span[0], span[1]
    raise InputError(f"{place}: {span!r:.40} is not a span of the text; give [start, end] from 0 to {length}")


def _parts(
    document: LabelledDocument, asked: Iterable[tuple[LabelledQuestion, Span | None]], narrow: bool
) -> Iterator[LabelledDocument]:
    by_scope: dict[Span, list[LabelledQuestion]] = {}
    for question, scope in asked:
        start, end = scope if narrow and scope else (0, len(document.text))
        evidence = tuple((first - start, last - start) for first, last in question.evidence)
        by_scope.setdefault((start, end), []).append(dataclasses.replace(question, evidence=evidence))
    for (start, end), questions in by_scope.items():
        yield dataclasses.replace(document, text=document.text[start:end], questions=tuple(questions))


def _from_quotes(
    rows: Sequence[_Row], folder: Path, split_options: SplitOptions, read_options: ReadOptions
) -> list[LabelledDocument]:
    if rows and not any("quote" in row for _, row in rows):
        raise InputError(f'{rows[0][0]} has no "quote"; quote the answer, or give null where there is none')
    documents: dict[Path | str, tuple[LabelledDocument, list[LabelledQuestion]]] = {}
    for number, (place, row) in enumerate(rows, 1):
        given = checked_text(row, place, "document")
        path = document_path(given.strip(), folder, place)
        key = path.resolve() if path else given
        if key not in documents:
            id, text = f"text {len(documents) + 1}", given
            if path:
                id = given.strip()
                text = extracted_text(file_bytes(path, read_options), path.as_posix(), split_options, read_options)
            language = _name(row, "language", place)
            documents[key] = LabelledDocument(id=id, text=text, questions=(), language=language, path=path), []
        document, questions = documents[key]
        evidence = {span for quote in given_quotes(row.get("quote"), place) for span in _found(quote, document, place)}
        questions.append(_question(row, place, f"q{number}", tuple(sorted(evidence))))
    return [dataclasses.replace(document, questions=tuple(questions)) for document, questions in documents.values()]


def document_path(given: str, folder: Path, place: str) -> Path | None:
    """Return the file that a cell names, or None when the cell is the text itself."""
    if not given:
        raise InputError(f"{place} has no document; give a path relative to the file, or the text itself")
    for path in (folder / given, folder / given.replace("\\", "/")):
        if os.path.isdir(path):
            raise InputError(f"{place}: {given!r:.100} is a folder; name the one file that the question is about")
        if os.path.exists(path):
            return path
    # Otherwise a mistyped path would pass as a very short text that answers nothing.
    if _FILE_NAME.fullmatch(given) and "://" not in given.partition(" ")[2]:
        raise InputError(f"{place}: {given!r:.100} does not exist in {folder}; paths are relative to that folder")
    return None


def given_quotes(given: Any, place: str) -> list[str]:
    """Return the quotes in a cell, which holds one, a list, or a word for none."""
    if isinstance(given, str) and given.startswith(('["', "[]")) and given.endswith("]"):
        try:
            given = loads(given)
        except InputError:
            return [given]
    quotes = given if isinstance(given, list) else [] if given is None else [given]
    for quote in quotes:
        if isinstance(quote, bool) or not isinstance(quote, str | int | float):
            raise InputError(f"{place}: the quote is {described(quote)}; give text, a list of texts, or null")
    return [str(quote) for quote in quotes if str(quote).strip().casefold() not in _NO_QUOTE]


def _found(quote: str, document: LabelledDocument, place: str) -> list[Span]:
    if spans := find_quote(quote, document.text):
        return spans
    where = document.id if document.path else "the row's text"
    raise InputError(
        f"{place}: the quote {quote!r:.80} is not in {where}; copy it from there, or leave it empty if nothing answers"
    )


def _question(fields: Mapping[str, Any], place: str, default_id: str, evidence: tuple[Span, ...]) -> LabelledQuestion:
    question = checked_text(fields, place, "question").strip()
    if not question:
        raise InputError(f"{place} has no question; write one, or remove the row")
    id, kind = _name(fields, "id", place) or default_id, _name(fields, "kind", place)
    kind = kind and unicodedata.normalize("NFKC", kind).lower().rstrip(".")
    return LabelledQuestion(id=id, question=question, evidence=evidence, kind=kind)


def _name(fields: Mapping[str, Any], name: str, place: str) -> str | None:
    return None if fields.get(name) is None else checked_id(fields[name], f'{place}, "{name}"').strip() or None
