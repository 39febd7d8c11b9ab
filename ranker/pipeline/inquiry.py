"""A question put to a store: search it as the scorer needs, choose blocks, and have them read."""

import copy
import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Candidate, Chances, Judge, Judgment
from ranker.base.notices import say_once
from ranker.models.naming import name_of
from ranker.pipeline.options import Settings
from ranker.pipeline.scorer import Scorer
from ranker.providers.earlier import chosen_then, holds_all, replayed, still_earlier
from ranker.retrieval import shortlist
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.retrieval.passages import as_read, passages_of
from ranker.retrieval.pointers import demote_pointers
from ranker.retrieval.shortlist import Demand, Pick
from ranker.retrieval.store import Store
from splitters.block import Block, Document

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

#: The scores of blocks whose sentences are being read, by source and id.
Parents = Mapping[tuple[str | None, str | None], float]


class Reading(NamedTuple):
    """What a provider made of one block's passage for one question."""

    pick: Pick
    relevance: float
    #: Of yes, no and silence, where the provider can tell and read this far.
    chances: Chances | None = None


class Readings(NamedTuple):
    """Blocks and their judgment, in the order that breaks ties: by BM25 score, then by position."""

    picks: Sequence[Pick]
    judgment: Judgment

    def best_first(self) -> list[Reading]:
        """Return each block's reading. Ties keep their order."""
        scores, chances = self.judgment.scores, self.judgment.chances
        readings = (Reading(pick, scores[at], chances.get(at)) for at, pick in enumerate(self.picks))
        return sorted(readings, key=lambda reading: -reading.relevance)


class Inquiry:
    """A search that has begun. It has an `embedder` if it is by meaning too."""

    def __init__(self, question: str, store: Store, settings: Settings, scorer: Scorer) -> None:
        self.question = question
        self.store = store
        self.settings = settings
        self.scorer = scorer
        wanted = Filter.of(settings.rank.conditions)
        if scorer.traits.notice and store.count(wanted):
            say_once(scorer.traits.notice, logging.INFO)
        self.embedder = self._embedder(wanted)
        self.search = store.query(question, wanted, self.embedder)
        self.unread = store.unread(wanted)
        if settings.rank.conditions and not self.search.candidates:
            logging.getLogger("ranker").warning(
                "no block passes --where, so nothing was searched; check its names and values"
            )

    @property
    def stretch(self) -> float:
        return self.embedder.stretch if self.embedder and self.search.candidates else 1.0

    def by(self, scorer: Scorer) -> Self:
        """Return the same search, to be read by another scorer."""
        other = copy.copy(self)
        other.scorer = scorer
        return other

    def among(self, sentences: Sequence[Block]) -> Self:
        """Return the same question put to a few sentences. A judge reads them all, so it needs no vectors."""
        other = copy.copy(self)
        other.embedder = None if self.scorer.judge else self.embedder
        corpus = Corpus([Document(tuple(sentences))], self.settings.split)
        other.search = corpus.query(self.question, Filter.of({}), other.embedder)
        return other

    def choose(self) -> list[Pick]:
        """Return the blocks to be scored. For a judge they do not depend on how many are to be returned."""
        options = self.settings.rank
        search = self.search
        traits = self.scorer.traits
        if self.scorer.judge is None:
            # A budget is spent on passages of any size, each of which takes at least a few tokens.
            hits = options.most_hits or (None if options.top == 0 else 500 + (options.budget or 0) // 8)
            demand = Demand(hits, options.per_document, options.by == "document")
            return shortlist.unjudged(search, demand, self.stretch)
        picks = shortlist.for_judge(search, options.shortlist, options.per_document, self.stretch)
        if recorded := traits.shortlists.get(self.question):
            picks = shortlist.recorded(search, recorded, picks, self.settings.split.max_block_chars)
        if self.question in traits.earlier_shortlists:
            return self._chosen_then(picks) or picks
        return picks

    def read(self, picks: Sequence[Pick], parents: Parents | None = None) -> Readings:
        """Let the judge read the blocks, or else take their merit as it is."""
        judge = self.scorer.judge
        judgment = None
        if judge and picks and self.question in self.scorer.traits.earlier_shortlists:
            blocks = self.as_read(picks)
            earlier = still_earlier(self.scorer.traits, self.question, blocks)
            judgment = replayed(judge, self.question, blocks, earlier, self.settings.rank.shortlist)
        if judgment is None:
            # A block that is wholly struck out has nothing left to read.
            picks = [pick for pick in picks if pick.block.plain or not pick.block.pointer]
            judgment = self._judged(judge, picks, parents or {}) if judge else self._unjudged(picks)
        scores = demote_pointers([pick.block for pick in picks], judgment.scores)
        return Readings(picks, dataclasses.replace(judgment, scores=scores))

    def as_read(self, picks: Sequence[Pick]) -> list[Block]:
        """Return as much of each block as a judge is given."""
        return [as_read(pick.block, self.settings.split.max_block_chars) for pick in picks]

    def provenance(self, judgment: Judgment) -> dict[str, Any]:
        """Return the fields that every result has: who gave its numbers, and what could not be read."""
        who = {"provider": self.scorer.name, "model": judgment.model or self.scorer.model}
        return who | {"revision": judgment.revision, "scale": judgment.scale, "unread": self.unread}

    def extent(self) -> dict[str, Any]:
        """Return the fields of a ranking that say what was searched."""
        search = self.search
        # A caller's own block is never left out without saying which.
        listing = self.settings.rank.explain or any(span.start is None for span in search.skipped_spans)
        counts = {"question": str(self.question), "candidates": search.candidates, "skipped": search.skipped}
        return counts | {"skipped_spans": tuple(search.skipped_spans) if listing else None}

    def _chosen_then(self, picks: Sequence[Pick]) -> list[Pick]:
        """Return the blocks that an earlier release chose in the place of `picks`, if they are other ones."""
        search = self.search
        size = self.settings.rank.shortlist
        blocks = self.as_read(picks)
        earlier = still_earlier(self.scorer.traits, self.question, blocks)
        if not earlier or any(holds_all(blocks, texts, size) for texts in earlier):
            return []
        # No store can look blocks up by what an earlier release called them.
        matches = [*search.matching(search.candidates), *search.unmatched(search.candidates)]
        matches.sort(key=lambda match: (-match.bm25, match.place))
        everything = [Pick(one, one.bm25, ("bm25",) if one.bm25 > 0 else ()) for one in matches]
        return [everything[at] for at in chosen_then(self.as_read(everything), earlier, size, len(picks))]

    def _unjudged(self, picks: Sequence[Pick]) -> Judgment:
        name, revision = (self.embedder.spec.name, self.embedder.spec.revision) if self.embedder else (None, None)
        scores = [pick.merit for pick in picks]
        return Judgment(scores=scores, answered=None, scale="relative", model=name, revision=revision, windows=0)

    def _judged(self, judge: Judge, picks: Sequence[Pick], parents: Parents) -> Judgment:
        if not picks:
            return Judgment(scores=(), answered=None if judge.scale == "relative" else 0, scale=judge.scale, windows=0)
        # Cosines of two models are on different scales.
        is_its_own = (self.embedder and self.embedder.spec) == self.scorer.traits.embedder
        blocks = self.as_read(picks)
        candidates = [
            Candidate.of(
                block,
                read_with=passage,
                bm25=pick.match.bm25,
                similarity=pick.match.similarity if is_its_own else None,
                parent_score=parents.get((block.source, block.block)),
            )
            for pick, block, passage in zip(picks, blocks, passages_of(blocks), strict=True)
        ]
        judgment = judge.judge(self.question, candidates)
        if not isinstance(judgment, Judgment) or len(judgment.scores) != len(picks):
            raise ReplyError(f"{judge.name} must return a Judgment with one score for each of {len(picks)} blocks")
        return judgment

    def _embedder(self, wanted: Filter) -> "Embedder | None":
        store = self.store
        judge = self.scorer.judge
        traits = self.scorer.traits
        options = self.settings.provider
        if self.scorer.name == "static" or not (judge or traits.embedder):
            return None
        if (spec := store.embedder(traits.embedder, wanted)) is None:
            if judge is None:
                raise InputError(store.without_vectors())
            if traits.embedder:
                say_once(store.without_vectors())
            return None
        if options.embedder is not None and traits.embedder and spec != traits.embedder:
            raise InputError(
                f"the index holds the vectors of {name_of(spec)}, which cannot be compared with another model's; "
                f"leave out --embedder, or run: ranker index add INDEX --embed --embedder {name_of(traits.embedder)}"
            )
        chooses = judge is None or 0 < self.settings.rank.shortlist < store.count(wanted)
        if not chooses and not (traits.weighs_similarity and spec == traits.embedder):
            return None
        from ranker.models.embedder import Embedder
        from ranker.models.loader import ModelLoader

        # The device and precision of another kind of provider are not the embedder's.
        return Embedder(spec, options.model_loader() if traits.embedder else ModelLoader(threads=options.threads))
