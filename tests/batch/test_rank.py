import json
from pathlib import Path

import pytest

import ranker
from ranker.batch.executor import share_cores
from ranker.batch.options import JobOptions
from ranker.batch.questions import question_records, read_id, read_question
from ranker.batch.ranking import RankJob
from ranker.pipeline.options import Settings
from ranker.sources.options import ReadOptions
from tests.batch.jobs import rows, write_documents, write_lines, write_questions

ASKED = ["Can I bring a dog?", "When is checkout?", "Is there parking?"]


@pytest.fixture
def questions(tmp_path):
    return write_lines(tmp_path / "q.jsonl", ({"id": n, "question": text} for n, text in enumerate(ASKED)))


@pytest.mark.parametrize(
    ("flags", "call", "options"),
    [
        ("--top 2", ranker.rank, {"top": 2}),
        ("--locate", ranker.locate, {}),
        (
            "--provider local --model fast --shortlist 8",
            ranker.rank,
            {"provider": "local", "model": "fast", "shortlist": 8},
        ),
    ],
)
def test_rows_are_the_rankings_of_single_calls(command, corpora, tmp_path, questions, flags, call, options):
    hotel, output = corpora / "hotel.md", tmp_path / "out"
    sharding = "--shardSize", 2, "--workers", 2
    done = command("batch", "rank", "--questions", questions, hotel, "--output", output, *sharding, *flags.split())
    assert done.returncode == 0, done.stderr
    assert rows(output) == [{"id": n, **call(text, hotel, **options).to_dict()} for n, text in enumerate(ASKED)]


def test_an_index_is_searched_and_must_stay_as_it_was(command, tmp_path):
    docs, index = write_documents(tmp_path / "docs", 4), ranker.Index(tmp_path / "index")
    index.add(docs, split="paragraph")
    questions = write_questions(tmp_path / "q.jsonl", 3)
    arguments = "batch", "rank", "--questions", questions, "--index", index.path, "--output", tmp_path / "out"
    assert command(*arguments, "--by", "document").returncode == 0
    found = rows(tmp_path / "out")
    assert found == [
        {"id": f"q{n}", **ranker.rank(found[n]["question"], index, by="document").to_dict()} for n in range(3)
    ]
    index.remove(docs / "0000.md")
    refused = command(*arguments, "--by", "document")
    assert refused.returncode == 2
    assert "the collection changed" in refused.stderr


def test_records_bring_their_own_text_and_bad_ones_are_error_rows(command, tmp_path):
    records = [
        {"id": "a", "question": "dogs", "text": "Dogs stay free.\n\nBreakfast is at seven."},
        {"id": "b", "question": "dogs", "blocks": ["Cats.", {"id": "x", "text": "Dogs.", "tag": 1}]},
        '{"id": "c", "question": ',
        {"id": "d", "question": " ", "text": "Dogs."},
        {"id": "e", "question": "dogs"},
        {"id": "f", "question": "dogs", "blocks": [{"words": "Dogs."}]},
        {"id": "g", "question": "dogs", "text": "Dogs.", "blocks": []},
        {"id": ["h"], "question": "dogs", "text": "Dogs."},
        "42",
        {"question": "dogs", "text": ""},
    ]
    questions, output = write_lines(tmp_path / "q.jsonl", records), tmp_path / "out"
    done = command("batch", "rank", "--questions", questions, "--output", output)
    assert (done.returncode, json.loads(done.stdout)["errors"]) == (2, 7)
    assert [(row["id"], [hit["id"] for hit in row["blocks"]]) for row in rows(output)] == [
        ("a", ["b0"]),
        ("b", ["x"]),
        ("10", []),
    ]
    errors = rows(output, "errors")
    assert [(error["line"], error.get("id")) for error in errors] == [
        *[(3, None), (4, "d"), (5, "e"), (6, "f"), (7, "g"), (8, None), (9, "9")]
    ]
    causes = ["cut short", "empty", "nothing to search", 'no "text"', "both", "the id is a list", "a number"]
    for error, cause in zip(errors, causes, strict=True):
        assert error["error"].startswith(f"{questions}, line {error['line']}")
        assert cause in error["error"]


def test_a_bad_file_of_the_collection_is_reported_once(command, tmp_path):
    docs, output = write_documents(tmp_path / "docs", 2), tmp_path / "out"
    (docs / "cut.json").write_text('[{"text": "cut')
    questions = write_lines(docs / "questions.txt", ["dog", "pool", "lift"])
    done = command("batch", "rank", "--questions", questions, docs, "--output", output, "--shardSize", 1, "--top", 0)
    assert done.returncode == 2
    assert [error["source"] for error in rows(output, "errors")] == [str(docs / "cut.json")]
    assert [row["id"] for row in rows(output)] == ["1", "2", "3"]
    assert all(hit["source"].endswith(".md") for row in rows(output) for hit in row["blocks"])


def test_a_collection_with_no_readable_file_gives_no_rankings(command, tmp_path, questions):
    broken = write_lines(tmp_path / "cut.json", ['[{"text": "cut'])
    done = command("batch", "rank", "--questions", questions, broken, "--output", tmp_path / "out")
    assert (done.returncode, rows(tmp_path / "out")) == (2, [])
    assert "cut short" in done.stderr


@pytest.mark.parametrize(
    ("name", "data", "ids"),
    [
        ("q.jsonl", b'\xef\xbb\xbf{"id": 7, "question": "Dogs, cats?"}\r\n\r\n"Pool?"', [7, "3"]),
        ("queries.jsonl", b'{"_id": "a", "text": "Dogs, cats?"}\n{"_id": "b", "text": "Pool?"}', ["a", "b"]),
        ("q", b'{"id": "a", "query": "Dogs, cats?"}\n{"id": "b", "question": "Pool?"}', ["a", "b"]),
        ("q.json", b'[\n {"id": "a", "question": "Dogs, cats?"},\n "Pool?"\n]', ["a", "2"]),
        ("q.csv", b'ID,Question\r\n007,"Dogs, cats?"\r\n,,\r\n,Pool?\r\n', ["007", "4"]),
        ("q.csv", "question;id\nDogs, cats?;a\nPool?;b\n".encode("utf-16"), ["a", "b"]),
        ("q.txt", b"id\tquestion\na\tDogs, cats?\nb\tPool?\n", ["a", "b"]),
        ("q.txt", b"Dogs, cats?\n\n  Pool?  \n", ["1", "3"]),
    ],
)
def test_question_formats(tmp_path, name, data, ids):
    (tmp_path / name).write_bytes(data)
    records = list(question_records(str(tmp_path / name), ReadOptions()))
    questions = [read_question(json.loads(record.json), record.place) for record in records]
    assert questions == [("Dogs, cats?", None), ("Pool?", None)]
    assert [read_id(json.loads(record.json), record) for record in records] == ids


@pytest.mark.parametrize("opening", ["{name} in a template?", '["a"] or ("a",)?', "[draft] Dogs?"])
def test_a_plain_question_may_start_with_a_bracket(tmp_path, opening):
    records = question_records(str(write_lines(tmp_path / "q.txt", [opening, "Pool?"])), ReadOptions())
    assert [json.loads(record.json) for record in records] == [opening, "Pool?"]


def test_csv_rows_that_a_stray_quotation_mark_swallows_are_accounted_for(tmp_path):
    lines = ["id,question", "a,Dogs?", 'b,"Cats?', "c,Pool?", "d,Lift?"]
    _, swallowed = question_records(str(write_lines(tmp_path / "q.csv", lines)), ReadOptions())
    assert "from line 3 to line 5" in swallowed.fault


def test_csv_rows_may_bring_text_or_blocks_or_be_faulty(tmp_path):
    lines = ["id,question,text,blocks", 'a,Q,"One.', "", 'Two.",', 'b,Q,,"[""x""]"', "c,Q,,[oops", "d,Q,1,2,3"]
    records = list(question_records(str(write_lines(tmp_path / "q.csv", lines)), ReadOptions()))
    assert [read_question(json.loads(record.json), "")[1] for record in records[:2]] == ["One.\n\nTwo.", ["x"]]
    assert [(record.line, bool(record.fault)) for record in records] == [(2, False), (5, False), (6, True), (7, True)]


@pytest.mark.parametrize(
    ("options", "workers", "shards", "expected"),
    [
        ({}, None, 99, (16, 1)),
        ({}, None, 3, (3, 1)),
        ({"provider": "local"}, None, 99, (4, 4)),
        ({"provider": "local"}, None, 1, (1, 16)),
        ({"provider": "local"}, 5, 99, (5, 3)),
        ({"provider": "local", "threads": 2}, None, 99, (8, 2)),
        ({"provider": "local", "device": "cuda"}, None, 99, (1, 16)),
        ({"provider": "rerank"}, None, 99, (4, 1)),
    ],
)
def test_workers_and_threads_fit_sixteen_cores(options, workers, shards, expected):
    job = RankJob(settings=Settings.from_keywords(options), options=JobOptions())
    assert share_cores(job, workers, shards, 16) == expected


def test_a_job_names_what_went_unread(command):
    Path("docs").mkdir()
    Path("docs/a.md").write_text("Dogs stay free.")
    Path("docs/old.doc").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(40))
    Path("docs/torn.pdf").write_bytes(b"%PDF-1.7 damaged")
    Path("q.txt").write_text("Dogs?")
    command("batch", "rank", "--questions", "q.txt", "docs", "--workers", 1, "--output", "ranked")
    assert [one["source"] for one in rows(Path("ranked"))[0]["unread"]] == ["docs/old.doc", "docs/torn.pdf"]
    summary = json.loads(command("batch", "split", "docs", "--workers", 1, "--output", "split").stdout)
    assert ([one["source"] for one in summary["unread"]], summary["errors"]) == (["docs/old.doc"], 1)
