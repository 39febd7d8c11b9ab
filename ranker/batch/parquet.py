"""Write rows as Parquet. Every file of a job has the same columns, whatever its rows hold."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ranker.base.json_values import dumps
from ranker.batch.output import own_json
from splitters.surrogates import without_surrogates

# The column that takes, as a JSON object, the fields that have no column or do not fit theirs.
_EXTRA = "extra"
_TEXT, _WHOLE, _REAL, _FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def _struct(*groups: tuple[Any, str]) -> Any:
    return pa.struct([*((name, kind) for kind, names in groups for name in names.split()), (_EXTRA, _TEXT)])


_BLOCK = (
    (_TEXT, "id text plain heading url place kind source key block anchor link digest"),
    (_WHOLE, "offset start end line endLine page sentence sentenceOffset"),
    (_FLAG, "pointer"),
)
_HITS = pa.list_(_struct(*_BLOCK, (_REAL, "score")))
_VECTOR = pa.list_(pa.float32())
_EMBEDDED = _struct(*_BLOCK, (_TEXT, "context"), (_VECTOR, "vector"))
_ROWS = {
    "split": _struct(*_BLOCK, (_TEXT, "context")),
    "rank": _struct(
        (_TEXT, "id provider model revision scale question"),
        (_REAL, "answered"),
        (pa.list_(_struct((_TEXT, "source"), (_REAL, "score"), (_HITS, "blocks"))), "documents"),
        (_HITS, "blocks"),
        (_WHOLE, "candidates judged skipped windows"),
        (_struct((_WHOLE, "input_tokens output_tokens passages_sent"), (_REAL, "cost")), "usage"),
    ),
}


def write_parquet(file: IO[bytes], lines: Iterator[bytes], action: str, *, embed: bool = False) -> None:
    """Write lines of JSON as the rows of one Parquet file. No value is lost."""
    kind = _EMBEDDED if embed else _ROWS[action]
    schema, columns = pa.schema(kind), _columns(kind)
    # A vector takes as much memory as a few hundred rows without one.
    size = 50_000 if action == "split" and not embed else 1000
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while rows := [_row(own_json(line), columns) for line in islice(lines, size)]:
            writer.write_table(pa.Table.from_pylist(rows, schema))


def _columns(kind: Any) -> Any:
    """Return a type as plain Python, which is far quicker to consult for each field."""
    if pa.types.is_struct(kind):
        return {field.name: _columns(field.type) for field in kind if field.name != _EXTRA}
    if kind == _VECTOR:
        return list
    if pa.types.is_list(kind):
        return [_columns(kind.value_type)]
    return {_TEXT: str, _WHOLE: int, _REAL: float, _FLAG: bool}[kind]


def _row(fields: dict[str, Any], columns: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for name, value in fields.items():
        kind = columns.get(name)
        if isinstance(kind, dict):
            row[name] = _row(value, kind)
        elif isinstance(kind, list):
            row[name] = [_row(item, kind[0]) for item in value]
        elif kind is list:
            row[name] = value
        elif kind is str and isinstance(value, str | int | float):
            # A numeric id, or text with a lone surrogate, gets its nearest form here and its exact one in `extra`.
            row[name] = without_surrogates(str(value))
            if row[name] != value:
                extra[name] = value
        elif kind in (int, bool) and type(value) is kind and abs(value) < 2**63:
            row[name] = value
        elif kind is float and isinstance(value, int | float):
            row[name] = float(value)
        elif value is not None or kind is None:
            extra[name] = value
    row[_EXTRA] = dumps(extra).decode() if extra else None
    return row
