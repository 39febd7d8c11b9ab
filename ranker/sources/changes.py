"""Compare blocks with those that were written before, to keep a store in step."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.sources.json_blocks import parse_line
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_lines
from ranker.sources.walking import is_empty
from splitters.assemble import suffix

# An edit moves every block below it, and must not have them all embedded again.
_NOT_COMPARED = ("op", "id", "offset", "start", "end", "line", "endLine", "block", "vector")
_OF_BLOCKS = ("json", "jsonl", "ndjson")

#: A block's source and key, each as JSON.
_Name = tuple[bytes, bytes]
#: For each block: its hash, and whether it is a caller's own, whose source need not be the file that it came from.
_State = Mapping[_Name, tuple[bytes, bool]]


def read_state(path: str, read_options: ReadOptions) -> _State:
    """Return a hash of each block in a file of rows. Changes that were appended to it are applied in order."""
    state: dict[_Name, tuple[bytes, bool]] = {}
    for number, line in read_lines(path, read_options):
        row = parse_line(line, f"{path}, line {number}", read_options.max_json_depth)
        if not isinstance(row, dict) or not (row.get("op") == "delete" or "text" in row) or _key(row) is None:
            raise InputError(f"{path}, line {number}, is not a block; --since takes what ranker split wrote")
        if row.get("op") == "delete":
            state.pop(_name(row), None)
        else:
            state[_name(row)] = _hash(row), "digest" not in row
    return state


def changes(state: _State, rows: Iterable[Mapping[str, Any]], unread: Sequence[str] = ()) -> Iterator[bytes]:
    """Yield lines of JSON: what to delete, then what to upsert. Nothing comes until every row has been read.

    By then `unread` has the files and folders that could not be read, whose blocks are not deleted.
    """
    seen: set[_Name] = set()
    upserts = []
    for row in rows:
        seen.add(name := _name(row))
        if name not in state or state[name][0] != _hash(row):
            upserts.append(dumps({**row, "op": "upsert", "key": _key(row)}))
    silent = {source for source, _ in state} - {source for source, _ in seen}
    kept = _under(silent, unread)
    if any(suffix(name) in _OF_BLOCKS for name in unread):
        kept |= silent & {source for (source, _), (_, is_given) in state.items() if is_given}
    for source, key in (name for name in state if name not in seen and name[0] not in kept):
        yield b'{"op":"delete",%b"key":%b}' % (b"" if source == b"null" else b'"source":%b,' % source, key)
    yield from upserts


def refuse_unmounted(state: _State, paths: Iterable[str]) -> None:
    """Raise InputError if a named folder that gave blocks before has nothing at all in it now."""
    for path in filter(is_empty, paths):
        if _under({source for source, _ in state}, [Path(path).as_posix()]):
            raise InputError(
                f"{path} is empty, like a share that is not mounted; "
                "bring it back, or put an empty file in it to have its blocks deleted"
            )


def _under(sources: set[bytes], paths: Sequence[str]) -> set[bytes]:
    tops = set(map(PurePosixPath, paths))
    named = {source: PurePosixPath(name) for source in sources if tops and isinstance(name := json.loads(source), str)}
    return {source for source, path in named.items() if not tops.isdisjoint((path, *path.parents))}


def _key(row: Mapping[str, Any]) -> Any:
    """A caller's own block may have only its id."""
    return row.get("key", row.get("id"))


def _name(row: Mapping[str, Any]) -> _Name:
    return dumps(row.get("source")), dumps(_key(row))


def _hash(row: Mapping[str, Any]) -> bytes:
    compared = {name: row[name] for name in sorted(row) if name not in (*_NOT_COMPARED, "key")}
    return hashlib.blake2b(dumps(compared), digest_size=16).digest()
