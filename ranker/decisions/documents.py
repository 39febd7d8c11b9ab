"""Read JSON that defines questions, where a repeated name must not silently replace another."""

import json
import os
from collections import Counter
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.sources.decoding import decode
from ranker.sources.options import ReadOptions
from ranker.sources.reading import file_bytes


def read_json(text: str, name: str) -> Any:
    """Return the value of a JSON text in which no object repeats a name. `name` is what messages call it."""
    try:
        value = loads(text)
        json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_refuse_repeats, parse_int=str)
    except InputError as error:
        raise InputError(f"in {name}, {error}") from error
    return value


def json_or_file(given: str, flag: str, read_options: ReadOptions) -> Any:
    """Return the value of a flag that takes JSON or the name of a file that holds it."""
    if os.path.exists(given):
        return read_json(decode(file_bytes(given, read_options), given), given)
    if given.lstrip()[:1] in ("{", "[", ""):
        return read_json(given, flag)
    raise InputError(f"{flag} {given!r:.60} is neither a JSON object nor a file that exists; give one of them")


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise InputError(f"the name {name!r:.60} is repeated; give every question and option its own name")
