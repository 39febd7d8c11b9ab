"""Write reviewed cells as the labels that `ranker eval` and `ranker calibrate` read.

A label carries its document's text, since a download lies far from the files, and a dropped file has no path.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal

from ranker.base.errors import InputError
from ranker.base.judgment import Outcome
from ranker.server.desk.documents import Documents, Opened, Scope
from ranker.server.desk.pieces import Piece, pieces
from ranker.server.fields import Body
from ranker.server.refusals import too_large
from ranker.sources.json_text import dumps

_MARKS = re.compile(r"[\\`*_\[<|~{&]|^[-+#>=:]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s)")


class _Label(Body):
    question: str
    verdict: Outcome | None = None
    #: The references of the blocks that settle it. With none, the document does not answer.
    evidence: list[str]


class LabelsRequest(Scope):
    type: Literal["verdict", "answer"]
    labels: list[_Label]


def labels(documents: Documents, body: LabelsRequest) -> bytes:
    """Return one document's labels as JSON Lines: a line for each verdict, or one for all its open questions."""
    document, most = documents.opened(body), documents.service.most_reply_bytes
    text, spans = as_markdown(document)
    if body.type == "verdict" and len(text) * len(body.labels) > most:
        raise too_large("the labels' bytes", most, "--maxBodyBytes", "download the table as CSV, which eval reads too")
    if any(ref not in spans for label in body.labels for ref in label.evidence):
        raise InputError(f"{document.name} has changed, and no longer holds a quoted passage; review its cells again")
    given = [(label, [spans[ref] for ref in label.evidence]) for label in body.labels]
    rows: list[dict[str, Any]]
    if body.type == "verdict":
        rows = [
            {"id": document.name, "claim": label.question, "verdict": label.verdict, "quote": found, "document": text}
            for label, found in given
        ]
    else:
        asked = [{"question": label.question, "answerable": bool(found), "evidence": found} for label, found in given]
        rows = [{"id": document.name, "questions": asked, "text": text}]
    return b"".join(dumps(row) + b"\n" for row in rows)


def as_markdown(document: Opened) -> tuple[str, dict[str, list[int]]]:
    """Return a document of any format as Markdown that splits into the same blocks, and each block's span in it."""
    title = next((block.title for block in document.blocks), None)
    parts = [f"---\ntitle: {dumps(title).decode()}\n---\n\n"] if title else []
    spans: dict[str, list[int]] = {}
    length = len("".join(parts))
    for piece, before, written, after in _written(document):
        start = length + len(before)
        spans.setdefault(piece["ref"], [start, 0])[1] = start + len(written)
        parts += before, written, after
        length = start + len(written) + len(after)
    return "".join(parts), spans


def _written(document: Opened) -> Iterator[tuple[Piece, str, str, str]]:
    """Yield each piece with what goes before it, its own text, and what goes after."""
    in_table = False
    for piece in pieces(document.blocks):
        kind, indent = piece["kind"], "    " * piece.get("depth", 0)
        words = "".join(run if isinstance(run, str) else run[0] for run in piece.get("runs", ()))
        if kind == "row":
            cells = [_escaped(text) for text, _, width, _ in piece["cells"] for text in (text, *[""] * (width - 1))]
            rule = _row(["---"] * len(cells))
            if piece.get("header"):
                yield piece, "\n", _row(cells), f"\n{rule}\n"
            else:
                names = _row([_escaped(name) for _, name, width, _ in piece["cells"] for _ in range(width)])
                yield piece, "" if in_table else f"\n{names}\n{rule}\n", _row(cells), "\n"
        elif kind == "code":
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", words))])
            yield piece, "\n", f"{fence}\n{words}\n{fence}", "\n"
        else:
            number = f"{piece['number']}. " if "number" in piece else "- "
            mark = "#" * min(piece["level"], 6) + " " if kind == "heading" else number if kind == "item" else ""
            yield piece, f"\n{indent}", mark + _escaped(words), "\n"
        in_table = kind == "row"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _escaped(words: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", " ".join(words.split())))
