"""Make unit vectors whose cosines order passages as a model's own measure does, since the stores know only cosines.

Each vector gains numbers that stand for its length (Bachrach et al. 2014, "Speeding up the Xbox recommender system
using a Euclidean transformation for inner-product spaces").
"""

import numpy as np

from ranker.models.backends import Floats

# One number would be so much larger than the rest that a byte each could not tell those apart.
_SPREAD_OVER = 64
# A usual vector is given this length. One that would pass the longest is cut back to it.
_USUAL, _LONGEST = 0.6, 0.9


def unit(vectors: Floats) -> Floats:
    """Return vectors at length 1, but for any that has no length."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)
    return scaled


def placed_passages(vectors: Floats, measure: str, usual_length: float) -> Floats:
    """Return the rows as unit vectors, for the measure "dot" or "distance"."""
    size = np.minimum(np.linalg.norm(vectors, axis=-1, keepdims=True) * (_USUAL / usual_length), _LONGEST)
    # The nearest passage has the largest q·p - |p|²/2.
    handicap = -(size**2) / 2 if measure == "distance" else 0 * size
    return _joined(unit(vectors) * size, handicap, np.sqrt(1 - size**2 - handicap**2))


def placed_question(vector: Floats, measure: str, usual_length: float) -> Floats:
    """Return the unit vector to compare with those of `placed_passages`."""
    return unit(_joined(vector * (_USUAL / usual_length), np.array([float(measure == "distance")]), np.zeros(1)))


def _joined(vectors: Floats, *numbers: np.ndarray) -> Floats:
    spread = (np.repeat(number, _SPREAD_OVER, axis=-1) / _SPREAD_OVER**0.5 for number in numbers)
    return np.concatenate([vectors, *spread], axis=-1).astype(np.float32)
