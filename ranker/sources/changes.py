"""Compare blocks with those that were written before, to keep a store in step."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ranker.base.errors import InputError
from ranker.sources.json_blocks import parse_line
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines

# An edit moves every block below it, and must not have them all embedded again.
_NOT_COMPARED = ("op", "id", "offset", "start", "end", "line", "endLine", "block", "vector")

#: A block's source and key, each as JSON.
_Name = tuple[bytes, bytes]


def read_state(path: str, read_options: ReadOptions) -> dict[_Name, bytes]:
    """Return a hash of each block in a file of rows. Changes that were appended to it are applied in order."""
    state: dict[_Name, bytes] = {}
    for number, line in read_lines(path, read_options):
        row = parse_line(line, f"{path}, line {number}", read_options.max_json_depth)
        if not isinstance(row, dict) or not (row.get("op") == "delete" or "text" in row) or _key(row) is None:
            raise InputError(f"{path}, line {number}, is not a block; --since takes what ranker split wrote")
        if row.get("op") == "delete":
            state.pop(_name(row), None)
        else:
            state[_name(row)] = _hash(row)
    return state


def changes(state: Mapping[_Name, bytes], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    """Yield lines of JSON: what to delete, then what to upsert. Nothing comes until every row has been read."""
    seen: set[_Name] = set()
    upserts = []
    for row in rows:
        seen.add(name := _name(row))
        if state.get(name) != _hash(row):
            upserts.append(dumps({**row, "op": "upsert", "key": _key(row)}))
    for source, key in (name for name in state if name not in seen):
        yield b'{"op":"delete",%b"key":%b}' % (b"" if source == b"null" else b'"source":%b,' % source, key)
    yield from upserts


def _key(row: Mapping[str, Any]) -> Any:
    """A caller's own block may have only its id."""
    return row.get("key", row.get("id"))


def _name(row: Mapping[str, Any]) -> _Name:
    return dumps(row.get("source")), dumps(_key(row))


def _hash(row: Mapping[str, Any]) -> bytes:
    compared = {name: row[name] for name in sorted(row) if name not in (*_NOT_COMPARED, "key")}
    return hashlib.blake2b(dumps(compared), digest_size=16).digest()
