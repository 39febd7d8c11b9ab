"""Embed texts, remembering recent ones so that later questions over a document embed only themselves."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from ranker.models.loader import ModelLoader
from ranker.models.pieces import pieces, run_groups
from ranker.models.runtime import Floats, Model, Tokens
from ranker.models.spec import ModelSpec

#: Raised whenever a model would give a text other vectors, since indexes and caches hold the old ones.
EMBEDDING_VERSION = 1

# Sentence embedders are trained on short texts, and blur longer ones.
_PIECE_TOKENS = 254
# About 40 MB of 384-wide vectors.
_REMEMBERED = 20_000

_recent: OrderedDict[tuple[Model, bytes], tuple[Floats, int]] = OrderedDict()
_guard = threading.Lock()


class Embedder:
    """A model in the role of making vectors. It loads on first use."""

    def __init__(self, spec: ModelSpec, loader: ModelLoader) -> None:
        self.spec, self._loader = spec, loader

    @property
    def model(self) -> Model:
        return self._loader.load(self.spec)

    def passages(self, texts: Sequence[str]) -> list[Floats]:
        """Return each text's unit vectors, a row for each piece of it."""
        return embed(self.model, texts, self._loader.threads)[0]

    def question(self, text: str) -> Floats:
        """Return the one vector that passages are compared with."""
        vector: Floats = embed(self.model, [text], self._loader.threads)[0][0].mean(axis=0)
        return vector


def embed(model: Model, texts: Sequence[str], threads: int) -> tuple[list[Floats], int]:
    """Return each text's unit vectors, a row for each piece, and the tokens that they stand for.

    The count includes remembered texts, so that a request's result never depends on earlier ones.
    """
    keys = [(model, hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()) for text in texts]
    with _guard:
        known = {key: _recent[key] for key in keys if key in _recent}
    new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    opening, closing = model.tokenizer.encode("").ids
    groups = [
        [Tokens((opening, *piece, closing)) for piece in pieces(ids, _PIECE_TOKENS)]
        for ids in model.encode(list(new.values()))
    ]
    for key, group, vectors in zip(new, groups, run_groups(model, groups, threads)[0], strict=True):
        known[key] = np.stack(vectors), sum(len(tokens.ids) for tokens in group)
    with _guard:
        for key, value in known.items():
            _recent[key] = value
            _recent.move_to_end(key)
        while len(_recent) > _REMEMBERED:
            _recent.popitem(last=False)
    return [known[key][0] for key in keys], sum(known[key][1] for key in keys)


def similarity(model: Model, question: str, texts: Sequence[str], threads: int) -> tuple[list[float], int]:
    """Return the cosine of the question with each text's closest piece, and the tokens read."""
    (asked, *embedded), tokens = embed(model, [question, *texts], threads)
    return [float((vectors @ asked.T).max()) for vectors in embedded], tokens
