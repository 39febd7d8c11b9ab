"""The result of asking a question: scored blocks, best first."""

from dataclasses import dataclass
from typing import Any

from ranker.base.context import LEAST_ANSWERED, not_here, render_context, unread_lines
from ranker.base.judgment import Candidate, Scale, Usage
from splitters.block import Block, Skipped, Unread


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """Why a block scored as it did."""

    terms: tuple[str, ...]
    read: str
    #: Which of "bm25" and "vectors" had it among their best. Neither, if it filled a spare place.
    signals: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Span:
    """The shortest words that answer: `document[start:end] == text`, with any markup that lies among them."""

    text: str
    start: int
    end: int

    def to_dict(self) -> dict[str, Any]:
        """Return the span's JSON form."""
        return {"text": self.text, "start": self.start, "end": self.end}


def origin_of(block: Block) -> int:
    """Return the offset of a block's text: the caller's own `start` if it fits that text, or else ours."""
    start, end = ((block.fields or {}).get(name) for name in ("start", "end"))
    return start if type(start) is int and type(end) is int and end - start == len(block.text) else block.start


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Candidate):
    """A block with its score."""

    score: float
    #: True when a caller's block was longer than `max_block_chars`, so the judge read only its start.
    truncated: bool = False
    #: True when an index holds the block, and its file has changed or gone since it was read.
    stale: bool = False
    explain: Explanation | None = None
    #: The blocks around this one, when `neighbours` asks for them.
    before: tuple[Block, ...] = ()
    after: tuple[Block, ...] = ()
    #: On the first hit of `locate`, where a local model finds words that answer.
    span: Span | None = None

    @property
    def span_within(self) -> tuple[int, int] | None:
        """Where the span starts and ends in `text`."""
        return (self.span.start - origin_of(self), self.span.end - origin_of(self)) if self.span else None

    @property
    def passage(self) -> tuple[Block, ...]:
        """The hit between its neighbours."""
        return (*self.before, self, *self.after)

    def to_dict(self) -> dict[str, Any]:
        """Return the hit's JSON form. A caller's own `score` comes back as `inputScore`."""
        block = Block.to_dict(self)
        if "score" in block:
            block["inputScore"] = block.pop("score")
        ours: dict[str, Any] = {"id": block["id"], "score": self.score, **block}
        if self.span:
            ours["span"] = self.span.to_dict()
        if self.truncated:
            ours["truncated"] = True
        if self.stale:
            ours["stale"] = True
        if self.explain:
            ours["explain"] = {
                "terms": list(self.explain.terms),
                "bm25": self.bm25,
                **({} if self.similarity is None else {"similarity": self.similarity}),
                "signals": list(self.explain.signals),
                "read": self.explain.read,
            }
        for name, neighbours in (("before", self.before), ("after", self.after)):
            if neighbours:
                ours[name] = [neighbour.to_dict() for neighbour in neighbours]
        return ours | block


@dataclass(frozen=True, slots=True, kw_only=True)
class DocumentHit:
    """A document, scored from its best blocks, which are its evidence."""

    source: str | None
    score: float
    blocks: tuple[Hit, ...]
    #: How likely it is that this document answers by itself. None on the `relative` scale.
    answered: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the document's JSON form."""
        blocks = [hit.to_dict() for hit in self.blocks]
        return {"source": self.source, "score": self.score, "answered": self.answered, "blocks": blocks}


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    """The best blocks for a question, and `answered`: how likely it is that the text answers at all.

    `candidates` counts the units left after filtering, `judged` those that a judge read, and `windows`
    the requests made.
    """

    provider: str
    model: str | None
    scale: Scale
    question: str
    answered: float | None
    blocks: tuple[Hit, ...]
    candidates: int
    judged: int
    skipped: int
    windows: int
    usage: Usage
    revision: str | None = None
    #: Set when ranking by document; `blocks` then holds the same evidence, flat.
    documents: tuple[DocumentHit, ...] | None = None
    #: Set by `explain`, and whenever a caller's own block was skipped.
    skipped_spans: tuple[Skipped, ...] | None = None
    #: Files and parts of files that may hold text and gave none. Past 20, the last entry counts the rest.
    unread: tuple[Unread, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return exactly the command's JSON."""
        values: dict[str, Any] = {"provider": self.provider, "model": self.model}
        if self.revision:
            values["revision"] = self.revision
        values |= {"scale": self.scale, "question": self.question, "answered": self.answered}
        if self.documents is not None:
            values["documents"] = [document.to_dict() for document in self.documents]
        values |= {
            "blocks": [hit.to_dict() for hit in self.blocks],
            "candidates": self.candidates,
            "judged": self.judged,
            "skipped": self.skipped,
            "windows": self.windows,
            "usage": self.usage.to_dict(),
        }
        if self.skipped_spans is not None:
            values["skippedSpans"] = [span.to_dict() for span in self.skipped_spans]
        if self.unread:
            values["unread"] = [one.to_dict() for one in self.unread]
        return values

    def to_context(self, *, min_answered: float = LEAST_ANSWERED) -> str:
        """Return the hits and their neighbours as text for a prompt: in document order, with citations.

        If `answered` is under `min_answered`, one line that starts with `[not here]` takes their place.
        Lines that start with `[unread]` follow either.
        """
        if self.answered is not None and self.answered < min_answered:
            text = not_here(self.answered)
        else:
            text = render_context(block for hit in self.blocks for block in hit.passage)
        return "\n\n".join(filter(None, (text, "\n".join(unread_lines(self.unread)))))
