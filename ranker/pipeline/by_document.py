"""Say of each returned document how likely it is to answer by itself."""

import dataclasses
from collections.abc import Callable, Sequence

from ranker.base.judgment import Judgment, Usage
from ranker.pipeline.readings import Readings
from ranker.providers.traits import Traits
from ranker.retrieval.reading import as_read
from ranker.retrieval.shortlist import Pick, document_of

# As many as are shown as a document's evidence by default. No option changes it, so none changes an `answered`.
_BLOCKS = 3


def judgment_of(
    source: str | None,
    question: str,
    whole: Readings,
    traits: Traits,
    max_block_chars: int,
    score: Callable[[Sequence[Pick]], Readings],
) -> Judgment:
    """Return a judgment of one document's best blocks, with only the usage that it added. `score` asks the judge.

    A local judge's scores fall when another document has a better block, so it reads these again by themselves.
    A service is not paid twice: its score for the best block stands for the document.
    """
    ranked = whole.best_first()
    own = [reading for reading in ranked if document_of(reading.pick.block) == source][:_BLOCKS]
    picks, scores = [reading.pick for reading in own], [reading.relevance for reading in own]
    judgment = dataclasses.replace(whole.judgment, scores=scores, windows=0, usage=Usage())
    if judgment.answered is None or own[0] is ranked[0]:
        return judgment
    texts = sorted(as_read(pick.block, max_block_chars).context for pick in picks)
    answered = scores[0]
    if traits.scores_compete or texts in map(sorted, traits.shortlists.get(question, ())):
        alone = score(picks).judgment
        answered, judgment = alone.answered or 0.0, dataclasses.replace(judgment, usage=alone.usage)
    # A part cannot be likelier to answer than the whole.
    return dataclasses.replace(judgment, answered=min(answered, whole.judgment.answered or 0.0))
