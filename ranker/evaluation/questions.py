"""Documents with labelled questions, read from spans of evidence or from quotes that a person typed."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.evaluation.quotes import Span, evidence_of, given_quotes, overlaps, text_of
from ranker.evaluation.rows import DataFile, Row, sampled
from ranker.sources.given import checked_text, described
from ranker.sources.options import ReadOptions
from splitters.block import Block
from splitters.options import SplitOptions

COLUMNS = {
    "question": ("query",),
    "document": ("doc", "file", "path", "text"),
    "quote": ("quotes", "answer", "evidence"),
}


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
        return overlaps(self.evidence, start, end)


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelledDocument:
    """A text and the questions to ask of it. Parts of one document share its `id`."""

    id: str
    text: str
    questions: tuple[LabelledQuestion, ...] = ()
    language: str | None = None
    #: The file that `text` was read from, if any. Its name and format decide how it is split.
    path: Path | None = None
    #: For a collection: where each file stands in `text`, which holds them one after another.
    files: Mapping[str, Span] = field(default_factory=dict, hash=False)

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
    has_spans = rows and "questions" in rows[0].fields
    documents = list(_from_spans(rows)) if has_spans else _from_quotes(rows, file, split_options)
    if not documents:
        raise InputError(f"{file.name} holds no questions; add rows with a question, a document and a quote")
    return documents


def sample_questions(documents: Sequence[LabelledDocument], count: int | None, seed: int = 0) -> list[LabelledDocument]:
    """Return the documents with `count` of their questions in all, drawn evenly from every question."""
    places = [(number, question) for number, document in enumerate(documents) for question in document.questions]
    kept = defaultdict(list)
    for number, question in sampled(places, count, seed):
        kept[number].append(question)
    return [replace(documents[number], questions=tuple(asked)) for number, asked in kept.items()]


def _from_spans(rows: Sequence[Row]) -> Iterator[LabelledDocument]:
    read = []
    for number, row in enumerate(rows, 1):
        text, files = _joined_files(row) if "documents" in row.fields else (row.text("text"), {})
        whole = LabelledDocument(
            id=row.name("id") or f"d{number}", text=text, language=row.name("language"), files=files
        )
        items = row.fields.get("questions")
        if not isinstance(items, list):
            raise InputError(f'{row.place} has no list of "questions"; give each document one')
        inner = (Row(f"{row.place}, question {n}", item) for n, item in enumerate(items, 1))
        read.append((whole, [_scoped_question(one, f"{whole.id}-{n}", whole) for n, one in enumerate(inner, 1)]))
    narrow = any(scope and not question.answerable for _, asked in read for question, scope in asked)
    for whole, asked in read:
        by_scope = defaultdict(list)
        for question, scope in asked:
            start, end = scope if narrow and scope else (0, len(whole.text))
            evidence = tuple((first - start, last - start) for first, last in question.evidence)
            by_scope[start, end].append(replace(question, evidence=evidence))
        for (start, end), questions in by_scope.items():
            yield replace(whole, text=whole.text[start:end], questions=tuple(questions))


def _joined_files(row: Row) -> tuple[str, dict[str, Span]]:
    documents = row.fields["documents"]
    texts = []
    files = {}
    start = 0
    if not (isinstance(documents, list) and documents and all(isinstance(item, Mapping) for item in documents)):
        raise InputError(f'{row.place}: "documents" must be a list of objects, each with a "path" and a "text"')
    for number, item in enumerate(documents, 1):
        name, text = (checked_text(item, f"{row.place}, document {number}", key) for key in ("path", "text"))
        if name in files:
            raise InputError(f"{row.place}: two documents have the path {name!r:.80}; give each its own")
        files[name] = start, start + len(text)
        texts.append(text)
        start += len(text)
    return "".join(texts), files


def _scoped_question(row: Row, default_id: str, whole: LabelledDocument) -> tuple[LabelledQuestion, Span | None]:
    place, item = row
    if not isinstance(item, Mapping):
        raise InputError(f'{place} is {described(item)}; give an object with "question" and "evidence"')
    spans = item.get("evidence") or []
    if not isinstance(spans, list):
        spans = [spans]
    evidence = tuple(_span(span, place, whole) for span in spans)
    if item.get("answerable", bool(evidence)) != bool(evidence):
        raise InputError(f'{place}: "answerable" must be true with evidence and false without; correct one of them')
    scope = None if whole.files or item.get("scope") is None else _span(item["scope"], place, whole)
    if scope and not all(scope[0] <= start and end <= scope[1] for start, end in evidence):
        raise InputError(f"{place}: the evidence lies outside the scope; widen the scope")
    return _question(row, default_id, evidence), scope


def _span(span: Any, place: str, whole: LabelledDocument) -> Span:
    first, last = 0, len(whole.text)
    if whole.files:
        if not isinstance(span, Mapping) or not isinstance(span.get("path"), str) or span["path"] not in whole.files:
            raise InputError(f'{place}: {span!r:.60} names none of the documents; give its "path", "start" and "end"')
        first, last = whole.files[span["path"]]
        span = [span.get("start"), span.get("end")]
    if isinstance(span, list) and [*map(type, span)] == [int, int] and 0 <= span[0] < span[1] <= last - first:
        return first + span[0], first + span[1]
    raise InputError(f"{place}: {span!r:.40} is not a span of the text; give [start, end] from 0 to {last - first}")


def _from_quotes(rows: Sequence[Row], file: DataFile, split: SplitOptions | None) -> list[LabelledDocument]:
    if rows and not any("quote" in row.fields for row in rows):
        raise InputError(f'{rows[0].place} has no "quote"; quote the answer, or give null where there is none')
    documents: dict[Path | str, tuple[LabelledDocument, list[LabelledQuestion]]] = {}
    for number, row in enumerate(rows, 1):
        path = row.path(Path(file.name).parent)
        given = row.text("document")
        key = path.resolve() if path else given
        if key not in documents:
            id = given.strip() if path else f"text {len(documents) + 1}"
            text = text_of(path or given, split or SplitOptions(), file.read_options)
            documents[key] = LabelledDocument(id=id, text=text, language=row.name("language"), path=path), []
        document, questions = documents[key]
        quotes = given_quotes(row.fields.get("quote"), row.place)
        evidence = evidence_of(quotes, document.text, row.place, document.id if path else "the row's text")
        questions.append(_question(row, f"q{number}", evidence))
    return [replace(document, questions=tuple(questions)) for document, questions in documents.values()]


def _question(row: Row, default_id: str, evidence: tuple[Span, ...]) -> LabelledQuestion:
    question = row.wording("question")
    id = row.name("id") or default_id
    kind = row.name("kind")
    kind = kind and unicodedata.normalize("NFKC", kind).lower().rstrip(".")
    return LabelledQuestion(id=id, question=question, evidence=evidence, kind=kind)
