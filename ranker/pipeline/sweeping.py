"""Find every block that answers: have them read one by one, the likeliest first, until hits dry up."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ranker.base.errors import InputError
from ranker.base.findings import Findings, Stop
from ranker.base.judgment import Judgment, Usage
from ranker.base.ranking import DocumentHit, Hit
from ranker.pipeline.inquiry import Inquiry, Reading
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.selection import select
from ranker.retrieval.shortlist import Pick, document_of, for_judge
from ranker.retrieval.store import Store

#: From here a block is likelier to answer than not.
THRESHOLD = 0.5
#: Hits have dried up after this many different texts in a row that are none.
PATIENCE = 16


class Sweep(Inquiry):
    """A question whose blocks have been read a shortlist at a time, and at most `most` of them."""

    def __init__(self, question: str, store: Store, settings: Settings, scorer: Scorer, most: int | None) -> None:
        super().__init__(question, store, settings, scorer)
        self._threshold = THRESHOLD if settings.rank.threshold is None else settings.rank.threshold
        # A stricter threshold reads as far, so that it gives a part of the same hits.
        self._least = min(self._threshold, THRESHOLD)
        self._most = self.search.candidates if most is None else most
        self._readings: dict[Any, Reading] = {}
        self._judgments: list[Judgment] = []
        self._stopped = self._read_on()

    def findings(self) -> Findings:
        """Return the hits, and how far the reading went."""
        options = dataclasses.replace(self.settings.rank, threshold=self._threshold, top=self.settings.rank.top or 0)
        ranked = sorted(self._readings.values(), key=lambda one: (-one.relevance, one.pick.match.place))
        settings = dataclasses.replace(self.settings, rank=options)
        hits, _ = select(self.question, ranked, self.store, settings, judged=True)
        last = self._judgments[-1] if self._judgments else Judgment(scores=(), answered=0.0)
        return Findings(
            **self.provenance(last),
            **self.extent(),
            answered=ranked[0].relevance if ranked else 0.0,
            blocks=hits,
            documents=_by_document(hits),
            judged=len(ranked),
            windows=sum(judgment.windows for judgment in self._judgments),
            usage=sum((judgment.usage for judgment in self._judgments), Usage()),
            threshold=self._threshold,
            stopped=self._stopped,
        )

    def _read_on(self) -> Stop:
        waiting = self._likeliest_first()
        size = self.settings.rank.shortlist or None
        is_wet, passed_over = True, False
        while page := list(islice(waiting, size)):
            if not is_wet:
                return "dry"
            for picks in self._rounds(page):
                if (room := self._most - len(self._readings)) > 0:
                    self._take_in(picks[:room])
                if len(picks) > room:
                    return "limit"
            passed_over |= any(pick.match.place not in self._readings for pick in page)
            # A hit that only just made this shortlist is a sign of more in the next.
            texts = list(dict.fromkeys(pick.block.plain for pick in page))
            tail = set(texts[-max(PATIENCE, len(texts) // 2) :])
            is_wet = any(self._is_hit(pick) for pick in page if pick.block.plain in tail)
        return "dry" if passed_over else "end"

    def _likeliest_first(self) -> Iterator[Pick]:
        """Yield every block that states something, searching deeper only when more are asked for."""
        search = self.search
        depth = self.settings.rank.shortlist
        seen = set()
        while search.candidates:
            picks = for_judge(search, depth, None, self.stretch)
            for pick in sorted(picks, key=lambda pick: -pick.merit):
                if pick.match.place not in seen and not pick.block.pointer:
                    seen.add(pick.match.place)
                    yield pick
            if not 0 < depth < search.candidates:
                return
            depth *= 2

    def _rounds(self, page: list[Pick]) -> Iterator[list[Pick]]:
        """Yield the next blocks to read. A service is sent a whole shortlist, as for a ranking."""
        if self.scorer.orders is None or not self.settings.rank.shortlist or len(page) <= PATIENCE:
            yield page
            return
        ordered = self.by(dataclasses.replace(self.scorer, judge=self.scorer.orders)).read(page).best_first()
        # Boilerplate that many documents share is one miss.
        waiting, misses = (reading.pick for reading in ordered), set[str]()
        while picks := list(islice(waiting, PATIENCE - len(misses))):
            yield picks
            for pick in picks:
                misses = set() if self._is_hit(pick) else misses | {pick.block.plain}

    def _take_in(self, picks: Sequence[Pick]) -> None:
        read = self.read(picks)
        if read.judgment.scale == "relative":
            raise InputError(f"{self.scorer.model} gave only an order, so it cannot say which blocks answer; use rank")
        self._judgments.append(read.judgment)
        self._readings |= {reading.pick.match.place: reading for reading in read.best_first()}

    def _is_hit(self, pick: Pick) -> bool:
        reading = self._readings.get(pick.match.place)
        return reading is not None and reading.relevance >= self._least


def _by_document(hits: Sequence[Hit]) -> tuple[DocumentHit, ...]:
    grouped: dict[str | None, list[Hit]] = {}
    for hit in hits:
        grouped.setdefault(document_of(hit), []).append(hit)
    return tuple(
        DocumentHit(
            source=source,
            score=own[0].score,
            answered=own[0].score,
            blocks=tuple(sorted(own, key=lambda hit: (hit.line, hit.start))),
        )
        for source, own in grouped.items()
    )
