"""Count tokens, with a named tokenizer or by estimate."""

import logging
import os
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from splitters.errors import SplitError
from splitters.surrogates import without_surrogates

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_PIECE = re.compile(r"[A-Z]?[a-z]{1,4}|[A-Z]{1,2}|\n| {2,4}|[^ ]")
_THREE_BYTES = re.compile(r"[^\x00-\u07ff]")


def counter(tokenizer: str | None) -> Callable[[str], int]:
    """Return a function that counts a text's tokens, without special ones.

    `tokenizer` is a hub name, a folder or a `tokenizer.json`. None gives an estimate that errs high.
    """
    if tokenizer is None:
        return _estimate
    loaded = _load(tokenizer)
    return lambda text: len(loaded.encode(without_surrogates(text), add_special_tokens=False))


def special_count(tokenizer: str) -> int:
    """Return how many tokens a model adds around each text, such as `[CLS]` and `[SEP]`."""
    return len(_load(tokenizer).encode(""))


def _estimate(text: str) -> int:
    # Byte-level vocabularies spend about two tokens on a Chinese or Indic character.
    pieces = len(_PIECE.findall(text)) + (0 if text.isascii() else len(_THREE_BYTES.findall(text)))
    # A short text strays furthest from the average.
    return pieces + 2 if pieces else 0


@cache
def _load(name: str) -> "Tokenizer":
    from tokenizers import Tokenizer

    place = name if os.path.exists(name) else _download(name)
    try:
        loaded = Tokenizer.from_file(os.path.join(place, "tokenizer.json") if os.path.isdir(place) else place)
    except Exception as error:  # `tokenizers` raises nothing more exact.
        raise SplitError(
            f"cannot load the tokenizer {name!r}; give a tokenizer.json, or a folder or hub name that has one"
        ) from error
    loaded.no_truncation()
    loaded.no_padding()
    return loaded


def _download(name: str) -> str:
    from splitters.hub import HubError, HubFiles

    files = HubFiles(name, None, logging.getLogger("splitters"))
    try:
        path = files.cached("tokenizer.json") or files.find("tokenizer.json")
    except HubError as error:
        raise SplitError(f"cannot load the tokenizer {name!r}: {error}") from error
    return str(path or "")
