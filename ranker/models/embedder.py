"""Embed texts, remembering recent ones so that later questions over a document embed only themselves."""

import functools
import hashlib
import re
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ranker.base.errors import ProviderError
from ranker.base.wordings import wordings_of
from ranker.models import published
from ranker.models.loader import ModelLoader
from ranker.models.measures import placed_passages, placed_question, unit
from ranker.models.pieces import pieces, run_groups
from ranker.models.runtime import Floats, Ids, Model, Tokens
from ranker.models.spec import ModelSpec, PreparedModel
from ranker.models.spread import FITTED_SPREAD, PAIRS, spread

#: Raised whenever a model would give a text other vectors, since indexes and caches hold the old ones.
#: The second knows more prefixes, and heeds `max_seq_length` and `similarity_fn_name`.
EMBEDDING_VERSION = 2

# Sentence embedders are trained on short texts, and blur longer ones.
_PIECE_TOKENS = 254
# About 40 MB of 384-wide vectors.
_REMEMBERED = 20_000
# Beyond this, the rounding of stored vectors would begin to decide the order.
_MOST_STRETCH = 10

_recent: OrderedDict[tuple[Model, str, int, bytes], tuple[Floats, int]] = OrderedDict()
_guard = threading.Lock()


class Way(NamedTuple):
    """How a model is asked for vectors."""

    question_prefix: str
    passage_prefix: str
    #: The longest input, with its prefix and its special tokens.
    most_tokens: int
    measure: str | None

    @classmethod
    def of(cls, made: PreparedModel, version: int = EMBEDDING_VERSION) -> "Way":
        prefixes = (made.question_prefix, made.passage_prefix) if version >= made.prefixes_since else ("", "")
        most = made.window_tokens
        # A higher limit leaves room for a whole piece, and so changes nothing.
        if version > 1 and made.most_tokens and (any(prefixes) or made.most_tokens < _PIECE_TOKENS + 2):
            most = min(most, made.most_tokens)
        return cls(*prefixes, most, made.measure if version > 1 else None)


class Embedder:
    """A model in the role of making vectors, as the given EMBEDDING_VERSION did. It loads on first use."""

    def __init__(self, spec: ModelSpec, loader: ModelLoader, version: int = EMBEDDING_VERSION) -> None:
        self.spec, self._loader, self._version = spec, loader, version

    def at(self, version: int) -> "Embedder":
        """Return the embedder whose vectors can be compared with those that an earlier version stored."""
        return Embedder(self.spec, self._loader, min(version, EMBEDDING_VERSION))

    @property
    def model(self) -> Model:
        return self._loader.load(self.spec)

    @property
    def version(self) -> int:
        """The first version that made the vectors which this one makes, so that others' are not made again."""
        if self.spec in (published.EMBEDDER, published.LARGE_EMBEDDER):
            return 1
        return next(one for one in range(1, self._version + 1) if Way.of(self.model.prepared, one) == self._way)

    def passages(self, texts: Sequence[str]) -> list[Floats]:
        """Return each text's unit vectors, a row for each piece of it, to be compared with `question`'s."""
        embedded, measure = self._embedded(texts), self._way.measure
        return [placed_passages(rows, measure, self._usual_length) for rows in embedded] if measure else embedded

    def directions(self, texts: Sequence[str]) -> list[Floats]:
        """Return the same as the model gives them, at unit length, for a store of the caller's own."""
        return self._embedded(texts, as_directions=True)

    def question(self, text: str) -> Floats:
        """Return the one vector that passages are compared with."""
        embedded, measure = self._embedded(wordings_of(text), questions=True), self._way.measure
        vector: Floats = np.mean([rows.mean(axis=0) for rows in embedded], axis=0)
        return placed_question(vector, measure, self._usual_length) if measure else vector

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
        made, way = self.model.prepared, self._way
        parts = made.weights_sha256, made.pooling, way.question_prefix, way.passage_prefix
        return _digest(repr(parts if self.version == 1 else (*parts, way.most_tokens, way.measure))).hex()

    @property
    def _way(self) -> Way:
        return Way.of(self.model.prepared, self._version)

    @functools.cached_property
    def _usual_length(self) -> float:
        return _usual_length(self.model, self._loader.threads)

    def _embedded(self, texts: Sequence[str], *, questions: bool = False, as_directions: bool = False) -> list[Floats]:
        embedded = embed(self.model, texts, self._loader.threads, questions=questions, way=self._way)[0]
        has_lengths = self.model.prepared.measure and (as_directions or not self._way.measure)
        return list(map(unit, embedded)) if has_lengths else embedded


def embed(
    model: Model, texts: Sequence[str], threads: int, *, questions: bool = False, way: Way | None = None
) -> tuple[list[Floats], int]:
    """Return each text's vectors, a row for each piece, and the tokens that they stand for.

    They are unit vectors, unless the model has a `measure`. The count includes remembered texts, so that a
    request's result never depends on earlier ones.
    """
    way = way or Way.of(model.prepared)
    prefix = way.question_prefix if questions else way.passage_prefix
    keys = [(model, prefix, way.most_tokens, _digest(text)) for text in texts]
    with _guard:
        known = {key: _recent[key] for key in keys if key in _recent}
    new = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
    prefix_ids, *encoded = model.encode([prefix + text for text in ("", *new.values())])
    groups = [_in_pieces(model, prefix_ids, ids, way.most_tokens) for ids in encoded]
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
    if measure := model.prepared.measure:
        usual = _usual_length(model, threads)
        asked = np.stack([placed_question(row, measure, usual) for row in asked])
        embedded = [placed_passages(rows, measure, usual) for rows in embedded]
    return [float((vectors @ asked.T).max()) for vectors in embedded], question_tokens + tokens


def _usual_length(model: Model, threads: int) -> float:
    samples = np.concatenate(embed(model, list(PAIRS.values()), threads)[0])
    return float(np.linalg.norm(samples, axis=1).mean()) or 1.0


def _in_pieces(model: Model, prefix: Ids, ids: Ids, most_tokens: int) -> list[Tokens]:
    """Return the inputs for a text that begins with a prefix, which every piece repeats."""
    # The prefix's last token may have merged with the text's first.
    shared = next((at for at, (ours, its) in enumerate(zip(prefix, ids, strict=False)) if ours != its), len(prefix))
    head = model.opening + ids[:shared]
    room = min(_PIECE_TOKENS, most_tokens - len(head) - len(model.closing))
    if room < 1:
        raise ProviderError(f"the prefix that {model.name} asks for leaves no room for a text; choose another model")
    return [Tokens(head + piece + model.closing) for piece in pieces(ids[shared:], room)]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
