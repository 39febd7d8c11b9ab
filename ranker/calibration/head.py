"""A linear head on a state's vector and a provider's own answer. Unlike a temperature, it can change a choice."""

import base64
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ranker.base.errors import InputError
from ranker.calibration.logistic import distribution
from ranker.calibration.reliability import Floats, Mask
from ranker.calibration.temperature import log_scores, with_probabilities
from ranker.decisions.answers import Answer
from ranker.decisions.questions import as_text

# Embedders bring a model's runtime with them, which a temperature does not need.
if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_STORED = np.dtype("<f4")
# Heads are stored for these vectors. What later versions changed serves a search, and a head does none.
_EMBEDDING_VERSION = 1


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """logit = `own` × the provider's log-score + `weights` · (the vector, 1), for each of the `outcomes`."""

    outcomes: Sequence[str]
    own: float
    #: A row an outcome. Its last entry is the bias.
    weights: Floats
    #: For each outcome that had no label: what is taken off its log-odds.
    unlabelled: Mapping[str, float]

    def __post_init__(self) -> None:
        if self.weights.ndim != 2 or not set(self.unlabelled) < set(self.outcomes):
            raise ValueError("a head needs a row of weights for each outcome, and an outcome with labels")
        if not (all(map(math.isfinite, (self.own, *self.unlabelled.values()))) and np.isfinite(self.weights).all()):
            raise ValueError("a head needs finite weights")

    def __call__(self, vectors: Floats, log_scores: Floats) -> Floats:
        """Return a distribution for each row."""
        logits = self.own * log_scores + vectors @ self.weights[:, :-1].T + self.weights[:, -1]
        # The weights have only ever seen an outcome without labels be wrong. So it goes by the odds that the provider
        # gave it against the best of the others.
        labelled = np.array([outcome not in self.unlabelled for outcome in self.outcomes])
        odds = margins(log_scores, labelled) - [self.unlabelled.get(outcome, 0.0) for outcome in self.outcomes]
        return distribution(np.where(labelled, logits, logits[:, labelled].max(axis=1, keepdims=True) + odds))

    def apply(self, answer: Answer, vector: Floats) -> Answer:
        """Return the answer for the state that `vector` stands for. The order of its options plays no part."""
        if len(vector) != self.weights.shape[1] - 1:
            raise InputError("the calibration's weights do not fit its embedder; fit it again with ranker calibrate")
        [shares] = self(vector[None], log_scores(answer, self.outcomes)[None])
        return with_probabilities(answer, self.outcomes, shares)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, with each outcome's weights as little-endian float32 in base64."""
        rows = (base64.b64encode(row.astype(_STORED).tobytes()).decode() for row in self.weights)
        weights = dict(zip(self.outcomes, rows, strict=True))
        return {"own": self.own, "unlabelled": dict(self.unlabelled), "weights": weights}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Head":
        """Return the head in a stored calibration."""
        rows = [np.frombuffer(base64.b64decode(row, validate=True), _STORED) for row in stored["weights"].values()]
        return cls(tuple(stored["weights"]), stored["own"], np.array(rows, float), stored["unlabelled"])


def margins(log_scores: Floats, labelled: Mask) -> Floats:
    """Return how far each outcome's log-score is above the best of those that have labels."""
    return np.asarray(log_scores - log_scores[:, labelled].max(axis=1, keepdims=True))


def state_vector(embedder: "Embedder", state: Any) -> Floats:
    """Return the unit vector of a state, or of the mean of its pieces."""
    vector = embedder.at(_EMBEDDING_VERSION).question(as_text(state)).astype(float)
    return np.asarray(vector / (np.linalg.norm(vector) or 1))


def vector_maker(embedder: "Embedder") -> str:
    """Return what stands for the vectors that a head was fitted on. It holds for no others."""
    which = embedder.at(_EMBEDDING_VERSION).fingerprint or embedder.spec.revision
    return f"{embedder.spec.name}@{which}, version {_EMBEDDING_VERSION}"
