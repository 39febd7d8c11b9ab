"""Answer a question with blocks or with sentences. Start here to follow a question to its ranking."""

from typing import Any

from ranker.base.ranking import Ranking
from ranker.pipeline.checks import check_question, open_scorer, unit, with_split_of
from ranker.pipeline.opening import Source, open_collection
from ranker.pipeline.options import Settings
from ranker.pipeline.scoring import Scored, score_blocks, score_sentences, search
from ranker.pipeline.selection import select
from ranker.providers.spending import rehearsal
from ranker.retrieval.store import Collection


def rank(question: str, source: Source, **options: Any) -> Ranking:
    """Return the blocks of `source` that answer `question`, verbatim and best first.

    `source` is text, a `Path` to a file or folder, a list of paths, a list of blocks (strings, mappings with
    `text`, or `Block` values), or an `Index`. Options are the command's flags in snake case, such as
    `provider="local"`, `top=5` and `threshold=0.5`. Bad input raises InputError before any model loads, and
    a model or service that fails raises ProviderError.
    """
    return answer(question, source, Settings.from_keywords(options), locating=False)


def locate(question: str, source: Source, **options: Any) -> Ranking:
    """Return the sentences that answer `question`, from the best few blocks. Arguments are those of `rank`.

    `answered` and the counts are those of the block step; `usage` and `windows` cover both steps.
    """
    return answer(question, source, Settings.from_keywords(options), locating=True)


def answer(question: str, source: Source, settings: Settings, *, locating: bool) -> Ranking:
    """Run the stages in their fixed order."""
    check_question(question, settings)
    if isinstance(source, Collection):
        settings = with_split_of(source, settings)
    scorer = open_scorer(settings, locating=locating)
    # An estimate's scores are placeholders, which must be neither calibrated nor logged.
    calibration, log = (None, None) if rehearsal() else (scorer.calibration, settings.rank.log)
    if log is not None:
        from ranker.calibration.log import LOG

        LOG.check(log)
    collection = open_collection(source, settings)
    found = search(question, collection, settings, scorer.judge)
    scored = blocks = score_blocks(question, found, settings, scorer.judge)
    if locating:
        scored = score_sentences(question, blocks, settings, scorer.judge)
    if calibration:
        scored = Scored(scored.matches, calibration.apply(scored.judgment, candidates=found.candidates))
    hits, documents = select(question, scored, collection, settings, judged=scorer.judge is not None)
    # A caller's own block is never left out without saying which.
    listing = settings.rank.explain or any(span.start is None for span in found.skipped_spans)
    ranking = Ranking(
        provider=scorer.name,
        model=scored.judgment.model or scorer.model,
        revision=scored.judgment.revision,
        scale=scored.judgment.scale,
        question=question,
        answered=scored.judgment.answered,
        blocks=hits,
        documents=documents,
        candidates=found.candidates,
        judged=len(blocks.matches) if scorer.judge else 0,
        skipped=found.skipped,
        skipped_spans=tuple(found.skipped_spans) if listing else None,
        windows=scored.judgment.windows,
        usage=scored.judgment.usage,
    )
    if log is not None:
        from ranker.calibration.log import append_ranking

        append_ranking(
            log,
            ranking,
            granularity=unit(settings, locating),
            judgment=scored.judgment,
            requested_model=scorer.model,
        )
    return ranking
