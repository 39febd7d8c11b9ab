"""What a reader makes of a claim beside each block. No signal depends on how a ranking was fitted."""

from collections.abc import Sequence

import numpy as np

from ranker.base.judgment import Candidate
from ranker.models.claims import as_statement
from ranker.models.embedder import similarity
from ranker.models.reader import word_logits
from ranker.models.runtime import Model
from ranker.providers.local.fusion import Signals
from ranker.providers.local.passages import in_ordinary_case
from ranker.retrieval.terms import question_terms, terms

#: Raised whenever a block would get other signals, since a calibration holds for those that it was fitted on.
METHOD_VERSION = 1

_NEAR_COSINE = 0.5
_ENTAILS = "Hypothesis: {} Does the premise entail the hypothesis? OPTIONS: - yes - it is not possible to tell - no"


def claim_signals(
    reader: Model, embedder: Model, claim: str, blocks: Sequence[Candidate], threads: int
) -> tuple[Signals, int]:
    """Return each block's signals, and the tokens read."""
    texts = [in_ordinary_case(block.context) for block in blocks]
    prompt = _ENTAILS.format(as_statement(in_ordinary_case(claim)))
    groups, tokens = word_logits(reader, "Premise: ", texts, prompt, ("yes", "no", "it"), threads)
    # A long block is read in pieces, and the least silent speaks for it.
    yes, no, silent = np.array(
        [max(group, key=lambda row: np.logaddexp(*row[:2]) - row[2]) for group in groups], float
    ).T
    behind = np.minimum(np.arange(len(blocks)), 1.0)
    # A reader is apt to settle a claim from a block on the same topic, which lacks what the claim adds.
    asked = set(question_terms(claim, "en"))
    shared = np.array([len(asked & set(terms(text, "en"))) / max(1, len(asked)) for text in texts])
    # It also takes any ban for a "no", however far from the claim. Beyond a point, nearer says nothing more.
    distance = 10 * np.maximum(_NEAR_COSINE - np.array(similarity(embedder, claim, texts, threads)[0]), 0)
    read = {"entails": yes - silent, "contradicts": no - silent}
    return read | {"behind": behind, "shared_terms": shared, "distance": distance}, tokens
