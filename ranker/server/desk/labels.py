"""Write reviewed cells as the labels that `ranker eval` and `ranker calibrate` read.

A label carries its document's text, since a download lies far from the files, and a dropped file has no path.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.base.judgment import Outcome
from ranker.server.desk.documents import Scope
from ranker.server.desk.pieces import Piece, pieces
from ranker.server.fields import Body
from splitters.block import Block

_MARKS = re.compile(r"[\\`*_\[<|~{&]|^[-+#>=:]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?=\s)")


class _Label(Body):
    question: str
    verdict: Outcome | None = None
    #: The references of the blocks that settle it. With none, the document does not answer.
    evidence: list[str]


def labels(scope: Scope, type: Literal["verdict", "answer"], labels: list[_Label]) -> bytes:
    """Return one document's labels as JSON Lines: a line for each verdict, or one for all its open questions."""
    text, spans = as_markdown(scope.blocks)
    name = scope.name
    if any(ref not in spans for label in labels for ref in label.evidence):
        raise InputError(f"{name} has changed, and no longer holds a quoted passage; review its cells again")
    given = [(label, [spans[ref] for ref in label.evidence]) for label in labels]
    if type == "answer":
        asked = [{"question": label.question, "answerable": bool(found), "evidence": found} for label, found in given]
        return dumps({"id": name, "questions": asked, "text": text}) + b"\n"
    remedy = "download the table as CSV, which eval reads too"
    scope.service.reply_limit.check(len(text) * len(labels), "the labels' bytes", remedy)
    rows = ({"claim": label.question, "verdict": label.verdict, "quote": found} for label, found in given)
    return b"".join(dumps({"id": name, **row, "document": text}) + b"\n" for row in rows)


def as_markdown(blocks: Sequence[Block]) -> tuple[str, dict[str, list[int]]]:
    """Return a document of any format as Markdown that splits into the same blocks, and each block's span in it."""
    title = blocks[0].title if blocks else None
    parts = [f"---\ntitle: {dumps(title).decode()}\n---\n\n"] if title else []
    spans: dict[str, list[int]] = {}
    length = len("".join(parts))
    for piece, before, written, after in _written(blocks):
        start = length + len(before)
        spans.setdefault(piece["ref"], [start, 0])[1] = start + len(written)
        parts += before, written, after
        length = start + len(written) + len(after)
    return "".join(parts), spans


def _written(blocks: Sequence[Block]) -> Iterator[tuple[Piece, str, str, str]]:
    """Yield each piece with what goes before it, its own text, and what goes after."""
    in_table = False
    for piece in pieces(blocks):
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
