"""Read JSON that defines questions, where a repeated name must not silently replace another."""

import json
from collections import Counter
from typing import Any

from ranker.errors import InputError
from ranker.sources.json_text import loads


def read_json(text: str, name: str) -> Any:
    """Return the value of a JSON text in which no object repeats a name. `name` is what messages call it."""
    try:
        value = loads(text)
        json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_refuse_repeats, parse_int=str)
    except InputError as error:
        raise InputError(f"in {name}, {error}") from error
    return value


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise InputError(f"the name {name!r:.60} is repeated; give every question and option its own name")
