"""Embed texts, remembering recent ones so that later questions over a document embed only themselves."""

import hashlib
import re
import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from ranker.base.errors import ProviderError
from ranker.models import published
from ranker.models.loader import ModelLoader
from ranker.models.pieces import pieces, run_groups
from ranker.models.runtime import Floats, Ids, Model, Tokens
from ranker.models.spec import ModelSpec
from ranker.models.spread import FITTED_SPREAD, spread

#: Raised whenever a model would give a text other vectors, since indexes and caches hold the old ones.
EMBEDDING_VERSION = 1

# Sentence embedders are trained on short texts, and blur longer ones.
_PIECE_TOKENS = 254
# About 40 MB of 384-wide vectors.
_REMEMBERED = 20_000
# Beyond this, the rounding of stored vectors would begin to decide the order.
_MOST_STRETCH = 10

_recent: OrderedDict[tuple[Model, str, bytes], tuple[Floats, int]] = OrderedDict()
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
        vector: Floats = embed(self.model, [text], self._loader.threads, questions=True)[0][0].mean(axis=0)
        return vector

    @property
    def stretch(self) -> float:
        """What a difference in cosines is multiplied by, to be as large as with the presets' embedders."""
        if self.spec in published.ALL:
            return 1.0
        return FITTED_SPREAD / max(spread(self.question, self.passages), FITTED_SPREAD / _MOST_STRETCH)

    @property
    def fingerprint(self) -> str | None:
        """Tells apart the models that a folder or a branch has held. None for a commit, which cannot change."""
        if re.fullmatch("[0-9a-f]{40}", self.spec.revision or ""):
            return None
        made = self.model.prepared
        return _digest(repr((made.weights_sha256, made.pooling, made.question_prefix, made.passage_prefix))).hex()


def embed(model: Model, texts: Sequence[str], threads: int, *, questions: bool = False) -> tuple[list[Floats], int]:
    """Return each text's unit vectors, a row for each piece, and the tokens that they stand for.

    The count includes remembered texts, so that a request's result never depends on earlier ones.
    """
    prefix = model.prepared.question_prefix if questions else model.prepared.passage_prefix
    keys = [(model, prefix, _digest(text)) for text in texts]
    with _guard:
        known = {key: _recent[key] for key in keys if key in _recent}
    new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    prefix_ids, *encoded = model.encode([prefix + text for text in ("", *new.values())])
    groups = [_in_pieces(model, prefix_ids, ids) for ids in encoded]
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
    [asked], question_tokens = embed(model, [question], threads, questions=True)
    embedded, tokens = embed(model, texts, threads)
    return [float((vectors @ asked.T).max()) for vectors in embedded], question_tokens + tokens


def _in_pieces(model: Model, prefix: Ids, ids: Ids) -> list[Tokens]:
    """Return the inputs for a text that begins with a prefix, which every piece repeats."""
    # The prefix's last token may have merged with the text's first.
    shared = next((at for at, (ours, its) in enumerate(zip(prefix, ids, strict=False)) if ours != its), len(prefix))
    head = model.opening + ids[:shared]
    room = min(_PIECE_TOKENS, model.prepared.window_tokens - len(head) - len(model.closing))
    if room < 1:
        raise ProviderError(f"the prefix that {model.name} asks for leaves no room for a text; choose another model")
    return [Tokens(head + piece + model.closing) for piece in pieces(ids[shared:], room)]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
