import gzip
import json
import os
import zipfile

import pytest

import ranker
from ranker.models import published
from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from tests.batch.jobs import contents, rows, write_documents, write_lines


@pytest.mark.parametrize("flags", [(), ("--granularity", "sentence", "--maxBlockChars", "200")])
def test_rows_equal_those_of_split(command, corpora, tmp_path, flags):
    docs = write_documents(tmp_path / "docs", 5)
    (docs / "page.html").write_text("<h1>Pets</h1><p>Dogs <b>stay</b> free.</p><script>var a = 1;</script>")
    (docs / "blocks.json").write_text('[{"id": 7, "text": "Own block.", "price": 1.10}]')
    paths, output = (docs, corpora / "hotel.md"), tmp_path / "out"
    done = command("batch", "split", *paths, "--output", output, "--shardSize", 3, "--workers", 2, *flags)
    assert done.returncode == 0, done.stderr
    written = b"".join(file.read_bytes() for file in sorted(output.glob("results-*.jsonl"))).decode()
    assert written == command("split", *paths, *flags).stdout
    summary = json.loads(done.stdout)
    assert (summary["complete"], summary["records"], summary["shards"], summary["errors"]) == (True, 8, 3, 0)
    assert summary["rows"] == written.count("\n")
    assert not list(output.glob("errors-*"))


def test_a_bad_file_is_an_error_row_and_the_job_goes_on(command, tmp_path):
    docs, output = write_documents(tmp_path / "docs", 3), tmp_path / "out"
    (docs / "0001.json").write_text('[{"text": "cut')
    (docs / "0002.txt").write_text("large " * 1000)
    (docs / "old.txt").write_bytes("Café crème.".encode("cp1252"))
    arguments = "batch", "split", docs, "--output", output, "--maxDocumentBytes", 2000
    done = command(*arguments)
    assert (done.returncode, json.loads(done.stdout)["errors"]) == (2, 2)
    assert "2 records failed" in done.stderr
    assert "Windows-1252" in done.stderr
    cut, large = rows(output, "errors")
    assert (cut["source"], large["source"]) == (str(docs / "0001.json"), str(docs / "0002.txt"))
    assert "cut short" in cut["error"]
    assert "--maxDocumentBytes" in large["error"]
    assert len({row["source"] for row in rows(output)}) == 4
    again = command(*arguments)
    assert (again.returncode, json.loads(again.stdout)["errors"], json.loads(again.stdout)["rows"]) == (2, 2, 0)


def test_a_corpus_is_split_by_line_and_a_bad_line_costs_only_itself(command, tmp_path):
    lines = [
        b"{broken",
        b'{"_id": "d1", "title": "Pets", "text": "Dogs stay.\\n\\nCats too."}',
        b'{"_id": "d2", "text": "' + b"long " * 100 + b'"}',
        b'{"_id": "d3"}',
        b'{"text": "\x81\x8d\x8f\x90\x9d"}',
        b'{"text": "No id."}',
    ]
    (tmp_path / "corpus.jsonl.gz").write_bytes(gzip.compress(b"\n".join(lines)))
    flags = "--output", "out", "--maxDocumentBytes", 200, "--shardSize", 2
    assert command("batch", "split", "corpus.jsonl.gz", *flags).returncode == 2
    assert [(row["source"], row["text"]) for row in rows(tmp_path / "out")] == [
        ("d1", "Dogs stay."),
        ("d1", "Cats too."),
        ("corpus.jsonl.gz:6", "No id."),
    ]
    errors = rows(tmp_path / "out", "errors")
    assert [error["line"] for error in errors] == [1, 3, 4, 5]
    assert all(error["error"].startswith(f"corpus.jsonl.gz, line {error['line']}") for error in errors)


def test_a_cut_off_corpus_keeps_its_start_and_says_where_it_ends(command, tmp_path):
    whole = gzip.compress("".join(f'{{"id": {n}, "text": "Note {n**5}."}}\n' for n in range(3000)).encode())
    (tmp_path / "corpus.jsonl.gz").write_bytes(whole[:-500])
    assert command("batch", "split", "corpus.jsonl.gz", "--output", "out").returncode == 2
    (error,) = rows(tmp_path / "out", "errors")
    assert "incomplete gzip" in error["error"]
    assert len(rows(tmp_path / "out")) == error["line"] - 1 > 2000


def test_an_output_inside_the_input_is_not_read(command, tmp_path):
    docs = write_documents(tmp_path / "docs", 2)
    arguments = "batch", "split", docs, "--output", docs / "out", "--noIgnore"
    assert command(*arguments).returncode == 0
    first = contents(docs / "out")
    assert command(*arguments).returncode == 0
    assert contents(docs / "out") == first


def test_a_url_gives_the_blocks_of_the_files_behind_it(command, tmp_path):
    docs = write_documents(tmp_path / "docs", 3)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("0002.md", "0000.md", "0001.md"):
            archive.write(docs / name, f"docs/{name}")
        archive.writestr("docs/.hidden/secret.md", "Hidden.")
    url, flags = f"zip://docs::{tmp_path}/all.zip", ("--exclude", "0001.*")
    done = command("batch", "split", url, "--output", f"local://{tmp_path}/out", *flags)
    assert done.returncode == 0, done.stderr
    found, expected = rows(tmp_path / "out"), command("split", docs, *flags).stdout.splitlines()
    assert [row["text"] for row in found] == [json.loads(line)["text"] for line in expected]
    assert found[0]["source"] == f"zip://docs/0000.md::{tmp_path}/all.zip"


def test_an_output_that_workers_do_not_share_is_a_failure(cli, corpora):
    done = cli("batch", "split", corpora / "hotel.md", "--output", "memory://out")
    assert done.returncode == 3
    assert "must share --output" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("split a.md", "--output DIR"),
        ("split --output out", "nothing to split"),
        ("split gone.md --output out", "gone.md does not exist"),
        ("split empty --output out", "no files"),
        ("split pipe --output out", "more than once"),
        ("split a.md --output a.md", "is a file"),
        ("split a.md --output out --top 3", "--top is for batch rank"),
        ("split a.md --output out --index i", "--index is for batch rank or table"),
        ("split a.md --output out --workers 0", "at least 1"),
        ("split a.md --output out --address 127.0.0.1:1", "--executor ray"),
        ("split nowhere://x --output out", "cannot be opened"),
        ("split zip://user:hunter2@x --output out", "holds a password"),
        ("rank a.md --output out", "--questions FILE"),
        ("rank --questions q.jsonl --output out", "nothing to search"),
        ("rank a.md --questions none.txt --output out", "no questions"),
        ("rank a.md --questions - --output out", "more than once"),
        ("rank a.md --questions q.jsonl --index i --output out", "one or the other"),
        ("rank --questions q.jsonl --index i --output out", "no index"),
        ("rank a.md --questions q.jsonl --output out --threshold 0.5", "relative"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(tmp_path, monkeypatch, capsys, arguments, said):
    from ranker.cli.main import main

    monkeypatch.chdir(tmp_path)
    write_lines(tmp_path / "a.md", ["Dogs stay free."])
    write_lines(tmp_path / "q.jsonl", [{"id": 1, "question": "dogs"}])
    write_lines(tmp_path / "none.txt", [""])
    os.mkdir("empty")
    os.mkfifo("pipe")
    assert main(["batch", *arguments.split()]) == 2
    message = capsys.readouterr().err
    assert said in message
    assert "hunter2" not in message
    assert not os.path.exists("out")


def test_each_block_gets_the_vector_that_a_search_would_use(command, tmp_path):
    (tmp_path / "inn.md").write_text("# Pets\n\nThey stay free.\n\n# Food\n\nIt is served at seven.")
    assert command("batch", "split", "inn.md", "--embed", "--output", "out").returncode == 0
    question = "May my puppy come along?"
    asked = Embedder(published.EMBEDDER, ModelLoader()).question(question)
    hits = ranker.rank(question, tmp_path / "inn.md", provider="hybrid", top=0, explain=True).to_dict()["blocks"]
    assert {row["id"]: float(asked @ row["vector"]) for row in rows(tmp_path / "out")} == pytest.approx(
        {hit["id"]: hit["explain"]["similarity"] for hit in hits}, abs=0.003
    )
    again = command("batch", "split", "inn.md", "--output", "out")
    assert (again.returncode, "embed" in again.stderr) == (2, True)
