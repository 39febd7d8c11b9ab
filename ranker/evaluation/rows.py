"""Read a file of labelled data, whether it is JSON Lines, a JSON array or a table, and sample from it."""

import os
import random
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

from ranker.errors import InputError
from ranker.sources.given import described
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.tables import Columns, table_rows

T = TypeVar("T")

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def read_rows(
    path: str | os.PathLike[str], required: Columns, read_options: ReadOptions
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield each row's place and fields. `required` finds a table's header, and names its synonyms."""
    name, lines = os.fspath(path), read_lines(path, read_options)
    first = next(lines, None)
    if first is None:
        raise InputError(f"{name} is empty; give it rows with {', '.join(required)}")
    lines, opening = chain([first], lines), first[1].lstrip()[:1]
    named_json = name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES)
    if opening != "{" and not named_json:
        for row in table_rows(lines, name, required, read_options):
            if row.fault:
                raise InputError(row.fault)
            yield row.place, row.cells
    elif opening == "[":
        items = parse_line("\n".join(line for _, line in lines), name, read_options.max_json_depth)
        for number, item in enumerate(items, 1):
            yield _fields(f"{name}, item {number}", item, required)
    else:
        for number, line in lines:
            place = f"{name}, line {number}"
            yield _fields(place, parse_line(line, place, read_options.max_json_depth), required)


def sampled(items: Sequence[T], count: int | None, seed: int) -> list[T]:
    """Return `count` items in their order, or all for None. With one seed, a larger sample holds a smaller."""
    places = list(range(len(items)))
    random.Random(seed).shuffle(places)
    return [items[place] for place in sorted(places[:count])]


def _fields(place: str, item: Any, required: Columns) -> tuple[str, Mapping[str, Any]]:
    if not isinstance(item, dict):
        raise InputError(f"{place} is {described(item)}; give an object with {', '.join(required)}")
    fields = {key.strip().casefold(): value for key, value in item.items()} | item
    for column, synonyms in required.items():
        if column not in fields and (found := next((name for name in synonyms if name in fields), None)):
            fields[column] = fields[found]
    return place, fields
