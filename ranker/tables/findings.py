"""Write what `find` found as a spreadsheet: a row a passage, a document's together, and what went unread."""

from collections.abc import Iterator
from typing import Any

from ranker.base.context import lead_in
from ranker.base.findings import Findings
from ranker.tables import layout
from ranker.tables.filling import clause_of
from ranker.tables.sheets import encoded_rows

_HEADINGS = ("document", "probability", "quote", "clause", "place", "question", "note")


def encoded(path: str, findings: Findings) -> bytes:
    """Return the content of the .csv or .xlsx file that `path` names."""
    return b"".join(encoded_rows(path, _HEADINGS, _rows(findings)))


def _rows(findings: Findings) -> Iterator[dict[str, Any]]:
    # The first row says how far the text was read, since a sheet is sent on without the command's messages.
    note: str | None = findings.summary
    for document in findings.documents or ():
        for hit in document.blocks:
            yield {
                "document": document.source,
                "probability": round(hit.score, 3),
                "quote": " … ".join(filter(None, (lead_in(hit), " ".join(hit.plain.split())))),
                "clause": clause_of(hit) or None,
                "place": layout.place({"blocks": [hit.to_dict()], "answer": None}),
                "question": findings.question,
                "note": note,
            }
            note = None
    if note:
        yield {"question": findings.question, "note": note}
    yield from ({"document": one.source, "note": f"unread: {one.reason}"} for one in findings.unread)
