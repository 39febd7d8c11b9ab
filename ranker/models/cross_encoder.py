"""Score texts against a question with a cross-encoder."""

from collections.abc import Callable, Sequence

from ranker.models.pieces import pieces, question_ids, run_groups
from ranker.models.runtime import Floats, Ids, Model, Tokens

# These models are trained on short passages and overlook the end of a long one, so what must be cut is cut small.
_PIECE_TOKENS = 128


def relevance(model: Model, question: str, texts: Sequence[str], threads: int) -> tuple[list[float], int]:
    """Return each text's logit, and the tokens read. A text read in pieces gets its best piece's logit."""
    outputs, tokens = run_groups(model, inputs(model, question, texts), threads)
    return [max(map(_logit, group)) for group in outputs], tokens


def inputs(model: Model, question: str, texts: Sequence[str]) -> list[list[Tokens]]:
    """Return what the model is given for each text, piece by piece."""
    pair = pairing(model, question_ids(model, model.prepared.question_prefix + question))
    room = model.prepared.window_tokens - len(pair(()).ids)
    return [
        [pair(piece) for piece in pieces(ids, room if len(ids) <= room else min(room, _PIECE_TOKENS))]
        for ids in model.encode(texts)
    ]


def _logit(output: Floats) -> float:
    return float(output[0] if len(output) == 1 else output[1] - output[0])


def pairing(model: Model, question: Ids) -> Callable[[Ids], Tokens]:
    """Return what puts a text after the question. Models differ in the layout, so it is read off a sample."""
    sample = model.tokenizer.encode("a", "a")
    first, second = ([at for at, owner in enumerate(sample.sequence_ids) if owner == text] for text in (0, 1))
    ids, segments = tuple(sample.ids), tuple(sample.type_ids)
    opening, middle, closing = slice(first[0]), slice(first[-1] + 1, second[0]), slice(second[-1] + 1, None)
    head = ids[opening] + question + ids[middle]
    head_segments = segments[opening] + (segments[first[0]],) * len(question) + segments[middle]
    return lambda text: Tokens(
        head + text + ids[closing], head_segments + (segments[second[0]],) * len(text) + segments[closing]
    )
