import csv
import dataclasses
import io
import json

import pytest

import ranker
from ranker.cli.main import main
from ranker.pipeline.scorer import Scorer
from ranker.pipeline.sweeping import PATIENCE, Sweep
from ranker.providers.traits import Traits
from ranker.tables import findings
from tests.remote.chat_servers import reader
from tests.verdicts.literal import literal

QUESTION = "When is data deleted?"


def blocks(hits, misses):
    return [f"Data of kind {n} is deleted." for n in range(hits)] + [f"Room {n} has a view." for n in range(misses)]


class ByWord:
    name, model, scale = "word", None, "estimate"

    def judge(self, question, blocks):
        scores = [0.9 if "deleted" in block.plain else 0.1 for block in blocks]
        return ranker.Judgment(scores=scores, answered=max(scores))


def test_reading_goes_past_the_shortlist_until_hits_dry_up():
    found = ranker.Ranker(provider=literal, top=3).find(QUESTION, blocks(50, 200), shortlist=20)
    assert sorted(hit.text for hit in found.blocks) == sorted(blocks(50, 0))
    assert {hit.score for hit in found.blocks} == {found.answered} == {0.9}
    assert (found.judged, found.candidates, found.stopped) == (80, 250, "dry")


def test_every_block_can_be_read_and_a_limit_is_told():
    finder = ranker.Ranker(provider=ByWord()).finding_with({"shortlist": 0})
    whole, cut = finder.sweep(QUESTION, blocks(5, 200)), finder.sweep(QUESTION, blocks(5, 200), most_read=9)
    assert (whole.judged, whole.stopped, cut.judged, cut.stopped) == (205, "end", 9, "limit")


def test_a_slow_reader_stops_after_a_run_of_different_misses():
    asker = ranker.Ranker(provider=ByWord())
    scorer = Scorer(ByWord(), Traits(), orders=ByWord())

    def read(texts):
        return Sweep(QUESTION, asker.opened(texts), asker.settings, scorer, None).findings()

    found = read(blocks(21, 100))
    assert (len(found.blocks), found.judged, found.stopped) == (21, 21 + PATIENCE, "dry")
    assert read(blocks(2, 3) + ["The same boilerplate."] * 40).stopped == "end"


def test_silence_and_an_empty_text_find_nothing():
    found = ranker.find(QUESTION, "# Deleted\n\nTea is served.", provider=ByWord())
    assert (found.blocks, found.answered, found.judged, found.stopped) == ((), 0.1, 1, "end")
    assert ranker.find(QUESTION, "", provider=ByWord()).answered == 0
    assert len(ranker.find(QUESTION, blocks(2, 2), provider=ByWord(), threshold=0.1).blocks) == 4


@pytest.mark.parametrize(
    ("options", "message"), [({}, "--provider local"), ({"provider": literal, "budget": 9}, "plays no part in find")]
)
def test_what_cannot_find_is_refused(options, message):
    with pytest.raises(ranker.InputError, match=message):
        ranker.find(QUESTION, "Text.", **options)


def test_the_command_groups_by_document_and_keeps_text_as_text(tmp_path, capsys):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.md").write_text("# A\n\n=SUM(1) is deleted.\n\nTea.\n\nLogs are **deleted** too.\n")
    (docs / "b.md").write_text("Backups are deleted.\n")
    (docs / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(32)))
    found = ranker.find(QUESTION, docs, provider=literal, record=tmp_path / "kept.jsonl")
    command = ["find", QUESTION, str(docs), "--provider", "static", "--recording", str(tmp_path / "kept.jsonl")]
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out) == dataclasses.replace(found, provider="static").to_dict()
    for _ in range(2):
        assert main([*command, "--output", str(docs / "found.csv")]) == 0
    rows = list(csv.DictReader(io.StringIO((docs / "found.csv").read_text("utf-8-sig"))))
    assert [row["quote"] for row in rows] == [
        "'=SUM(1) is deleted.",
        "Logs are deleted too.",
        "Backups are deleted.",
        "",
    ]
    assert rows[0]["note"].startswith("3 passages in 2 documents") and "scan.png is a picture" in rows[-1]["note"]
    (docs / "found.csv").unlink()
    assert main([*command, "--format", "pretty"]) == 0
    shown = capsys.readouterr().out
    assert "a.md (2)" in shown and "[unread]" in shown and "Every passage was read (4)" in shown
    assert main([*command, "--output", str(tmp_path / "found.txt")]) == 2


def test_a_chat_server_reads_every_block_by_itself(server):
    server.answer = reader(lambda passage: "yes" if "deleted" in passage else "silent")
    options = {"provider": "local", "reader": "chat:large", "base_url": server.url, "shortlist": 0, "model": "fast"}
    found = ranker.find(QUESTION, blocks(10, 2), **options)
    assert sorted(hit.text for hit in found.blocks) == blocks(10, 0)
    assert (found.usage.passages_sent, len(server.received)) == (12, 12)


def test_a_workbook_holds_no_formula():
    openpyxl = pytest.importorskip("openpyxl")
    found = ranker.find(QUESTION, "=SUM(1) is deleted.", provider=literal)
    cell = openpyxl.load_workbook(io.BytesIO(findings.encoded("found.xlsx", found))).active["C2"]
    assert (cell.value, cell.data_type) == ("=SUM(1) is deleted.", "s")
