import json

import pyarrow.parquet as pq
import pytest

from tests.batch.jobs import rows, write_lines


def restored(value):
    """Return a Parquet row in the form of its JSON row, without nulls."""
    if isinstance(value, list):
        return list(map(restored, value))
    if not isinstance(value, dict):
        return value
    extra = json.loads(value.pop("extra") or "{}")
    return {name: restored(item) for name, item in value.items() if item is not None} | extra


@pytest.mark.parametrize(
    "action", ["split", "rank --questions q.jsonl --explain --neighbours 1", "rank --questions q.jsonl --by document"]
)
def test_parquet_holds_all_that_json_lines_do_under_one_schema(cli, corpora, tmp_path, action):
    odd = [{"id": 7, "text": "A dog \ud800.", "line": "first", "end": 2**70, "note": None, "extra": {"a": [1]}}]
    write_lines(tmp_path / "odd.json", [odd])
    write_lines(tmp_path / "cut.json", ['[{"text": "cut'])
    write_lines(tmp_path / "q.jsonl", [{"id": 1, "question": "dog"}, "{bad", {"id": "b", "question": "zzz"}])
    arguments = "batch", *action.split(), corpora / "hotel.md", "cut.json", "odd.json", "--shardSize", 1
    for format in ("jsonl", "parquet"):
        done = cli(*arguments, "--output", format, "--format", format, cwd=tmp_path)
        assert json.loads(done.stdout)["complete"], done.stderr
    tables = [pq.read_table(file) for file in sorted(tmp_path.glob("parquet/results-*.parquet"))]
    assert len(tables) == 3
    assert all(table.schema == tables[0].schema for table in tables)
    expected = rows(tmp_path / "jsonl")
    for row in expected:
        if "answered" in row:
            assert row.pop("answered") is None
            assert row.pop("model") is None
    assert [restored(row) for table in tables for row in table.to_pylist()] == expected
    assert rows(tmp_path / "parquet", "errors") == rows(tmp_path / "jsonl", "errors") != []


def test_vectors_have_a_column(cli, tmp_path):
    (tmp_path / "inn.md").write_text("Dogs stay free.\n\nTea is at four.")
    cli("batch", "split", "inn.md", "--embed", "--output", "out", "--format", "parquet", cwd=tmp_path)
    vectors = pq.read_table(next(tmp_path.glob("out/results-*.parquet")))["vector"].to_pylist()
    assert [(len(v), sum(x * x for x in v)) for v in vectors] == [(384, pytest.approx(1, abs=1e-4))] * 2
