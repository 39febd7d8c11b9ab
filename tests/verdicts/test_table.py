import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ranker
from ranker.pipeline.ranker import Ranker
from ranker.tables import sheets
from ranker.tables.columns import Column
from ranker.tables.filling import Table
from ranker.tables.layout import failed_row
from tests.remote.scripted import Response
from tests.verdicts.literal import literal, literal_service

DOGS, BREAKFAST = "May I bring dogs?", "When is breakfast?"


def sheet(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_document_has_a_row_and_silence_is_not_stated(command, service, inns):
    done = command("table", "questions.txt", "inns", *service, "--output", "out.csv")
    assert (done.returncode, done.stdout) == (0, "")
    rows = sheet("out.csv")
    assert [(row["document"], row[DOGS], row[BREAKFAST]) for row in rows] == [
        ("inns/a.md", "yes", "At seven we serve breakfast."),
        ("inns/b.md", "no", "not stated"),
        ("inns/c.md", "not stated", "not stated"),
    ]
    details = [[row[f"{DOGS} ({part})"] for part in ("probability", "quote", "place")] for row in rows]
    assert details[0] == ["0.8", "We welcome dogs.", "Rules, line 3"]
    assert details[2] == ["0.8", "Parking is free.", "nearest miss: line 1"]
    assert [rows[2][f"{BREAKFAST} ({part})"] for part in ("quote", "place")] == details[2][1:]
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize(("chance", "answer", "review"), [(0.9, True, False), (0.6, True, True), (0.3, False, True)])
def test_one_number_says_how_likely_a_cell_is_right_and_whether_it_needs_review(chance, answer, review):
    ranker_ = Ranker.of({"provider": lambda state, questions: dict.fromkeys(questions, chance)})
    [cell] = Table(ranker_, [Column.of(BREAKFAST)]).row("a", "## 8. Meals\n\n8.1 Come *at*\n<b>seven</b>.")["cells"]
    assert (cell["stated"], cell["probability"], cell["review"]) == (answer, max(chance, 1 - chance), review)
    assert cell["plain"].endswith("Come at seven.") and cell["clause"] == "8.1"


def test_whatever_may_hold_text_has_a_row_that_says_why_it_gave_none(command, service, inns):
    (inns / "empty.md").write_text(" \n")
    (inns / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0\0")
    (inns / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    command("table", "questions.txt", "inns", *service, "--output", "out.csv")
    command("batch", "table", "questions.txt", "inns", *service, "--workers", 1, "--output", "job")
    assert sheet("out.csv") == sheet("job/batch-table.csv")
    for row, why in zip(sheet("out.csv")[3:], ("holds no text", "save it as .docx", "is a picture"), strict=True):
        assert why in row["error"] and not row[DOGS]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_folder_is_one_row_which_names_what_went_unread(command, service, inns, indexed):
    (inns / "north/food").mkdir(parents=True)
    (inns / "north/pets.md").write_text("We do not take dogs.")
    (inns / "north/food/menu.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    (inns / "north/food/tea.md").write_text("Tea is free.")
    if indexed:
        command("index", "add", "stored", "inns")
    words = "table", "questions.txt", *(("--index", "stored") if indexed else ("inns",)), "--byFolder", *service
    assert command(*words, "--output", "out.csv").returncode == 0
    *files, north = sheet("out.csv")
    assert [(row["document"], row[DOGS]) for row in files[:2]] == [("inns/a.md", "yes"), ("inns/b.md", "no")]
    assert (north["document"], north[DOGS], north[f"{DOGS} (place)"]) == (
        "inns/north",
        "no",
        "inns/north/pets.md, line 1",
    )
    assert (north[f"{DOGS} (review)"], north[f"{BREAKFAST} (review)"]) == ("", "needs review")
    assert north["error"].startswith("inns/north/food/menu.png is a picture")
    assert json.loads(command("eval", "out.csv", *service).stdout)["claims"] == 4


def test_an_index_gives_the_rows_of_its_files(command, service, inns):
    command("index", "add", "stored", "inns")
    words = "table", "questions.txt", *service
    assert command(*words, "--index", "stored").stdout == (whole := command(*words, "inns").stdout)
    assert command("batch", *words, "--index", "stored", "--workers", 1, "--output", "job").returncode == 0
    assert Path("job/results-00000000.jsonl").read_text() == whole
    (inns / "b.md").write_text("Bring dogs, always.")
    assert "has changed" in json.loads(command(*words, "inns/b.md", "--index", "stored").stdout)["unread"][0]["reason"]
    assert "holds nothing under inn" in command(*words, "inn", "--index", "stored").stderr


def test_a_place_ends_with_its_link(command, service, inns):
    command("table", "questions.txt", "inns/a.md", *service, "--linkBase", "https://example.com", "--output", "out.csv")
    assert sheet("out.csv")[0][f"{DOGS} (place)"] == "Rules, line 3, https://example.com/inns/a.md#rules"


def test_a_cell_is_what_a_lone_call_gives(inns):
    table = Table(Ranker.of({"provider": literal}), [Column.of(DOGS), Column.of(BREAKFAST)])
    dogs, breakfast = table.row("a", inns / "a.md")["cells"]
    assert dogs["blocks"] == ranker.check(DOGS, inns / "a.md", provider=literal, top=1).to_dict()["blocks"]
    assert breakfast["blocks"] == ranker.locate(BREAKFAST, inns / "a.md", provider=literal, top=1).to_dict()["blocks"]


def test_a_conflict_quotes_both_sides(command, service, inns):
    (inns / "a.md").write_text("We welcome dogs.\n\nThe pool is not for dogs.")
    shown = command("table", "questions.txt", "inns/a.md", *service, "--format", "pretty").stdout
    assert "not for dogs. We welcome dogs." in shown and "line 3; in conflict with line 1" in shown


def test_an_unreadable_file_says_so_in_its_row_and_alone_is_made_again(command, service, server, inns):
    (inns / "b.pdf").write_bytes(b"%PDF-1.7 damaged")
    words = "table", "questions.txt", "inns", *service, "--output", "out.csv"
    assert command(*words).returncode == 0
    [bad] = [row for row in sheet("out.csv") if row["error"]]
    assert (bad["document"], bad[DOGS], len(sheet("out.csv"))) == ("inns/b.pdf", "", 4)
    asked = len(server.received)
    (inns / "b.pdf").unlink()
    assert "3 of 3 rows" in command(*words).stderr and len(server.received) == asked
    (inns / "b.pdf").write_bytes(b"%PDF-1.7 damaged")
    assert command("table", "questions.txt", "inns/b.pdf", *service).returncode == 2


def test_a_resumed_table_equals_an_uninterrupted_one(command, service, server, inns):
    words = "table", "questions.txt", "inns", *service, "--output"
    command(*words, "whole.jsonl")
    server.answer = lambda r: Response(status=500) if "Parking" in json.dumps(r.body) else literal_service(r)
    assert command(*words, "out.jsonl").returncode == 3 and not Path("out.jsonl").exists()
    with open(".out.jsonl.progress", "a") as file:
        file.write('{"version": 1, "rowK')
    server.answer, server.received = literal_service, []
    assert command(*words, "out.jsonl").returncode == 0
    assert Path("out.jsonl").read_bytes() == Path("whole.jsonl").read_bytes()
    assert all("Parking" in json.dumps(request.body) for request in server.received)


@pytest.mark.parametrize("change", ["document", "question", "option"])
def test_a_row_is_not_kept_once_what_made_it_has_changed(command, service, inns, change):
    (inns / "z.pdf").write_bytes(b"%PDF-1.7 damaged")
    words = "table", "questions.txt", "inns", *service, "--output", "out.csv"
    command(*words)
    if change == "document":
        (inns / "a.md").write_text("Tea is free.")
    elif change == "question":
        Path("questions.txt").write_text(f"{BREAKFAST}\nIs there tea?")
    done = command(*words, *["--minAnswered", 0.95] * (change == "option"))
    assert ("made again, since the questions, the options" in done.stderr) == (change != "document")
    first = sheet("out.csv")[0]
    assert first["Is there tea?"] == "yes" if change == "question" else first[BREAKFAST] == "not stated"


def test_the_first_releases_rows_are_made_again_with_the_reason_said_once(command, service, inns):
    (inns / "z.pdf").write_bytes(b"%PDF-1.7 damaged")
    Path(".out.csv.progress").write_bytes((Path(__file__).parent / "progress-v1.jsonl").read_bytes())
    words = "table", "questions.txt", "inns", *service, "--output", "out.csv"
    assert "made again, since an earlier release made them" in command(*words).stderr
    assert "made again" not in command(*words).stderr


def test_the_questions_and_earlier_tables_are_no_documents(command, service, inns):
    command("batch", "table", "questions.txt", "inns", *service, "--workers", 1, "--output", "job")
    for name in ("monday.csv", "tuesday.jsonl", "out.csv", "out.csv"):
        command("table", "questions.txt", ".", *service, "--output", name)
    assert [row["document"] for row in sheet("out.csv")] == ["inns/a.md", "inns/b.md", "inns/c.md"]


@pytest.mark.parametrize(
    ("words", "said"),
    [(["--output", "out.doc"], ".csv, .xlsx or .jsonl"), (["--provider", "bm25"], "--provider local")],
)
def test_mistakes_are_refused_before_anything_is_asked(command, service, server, inns, words, said):
    done = command("table", "questions.txt", "inns", *service, *words)
    assert (done.returncode, server.received) == (2, []) and said in done.stderr


def test_one_budget_holds_for_the_whole_table(command, service, server, inns):
    counted = json.loads(command("table", "questions.txt", "inns", *service, "--estimate").stdout)
    assert counted["requests"] >= 9 and not server.received
    assert command("table", "questions.txt", "inns", *service, "--maxInputTokens", 900).returncode == 2
    assert len(server.received) < 9


def test_a_batch_job_gives_the_same_rows(command, cli, service, inns, tmp_path):
    (inns / "b.pdf").write_bytes(b"%PDF-1.7 damaged")
    for name in ("out.csv", "out.jsonl"):
        command("table", "questions.txt", "inns", *service, "--output", name)
    words = "batch", "table", "questions.txt", "inns", *service, "--shardSize", 2, "--workers", 1, "--output", "job"
    done = cli(*words, cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["errors"]) == (2, 1)
    assert b"".join(map(Path.read_bytes, sorted(Path("job").glob("results-*")))) == Path("out.jsonl").read_bytes()
    assert Path("job/batch-table.csv").read_bytes() == Path("out.csv").read_bytes()
    Path("questions.txt").write_text(DOGS)
    assert "questions changed" in command(*words).stderr


@given(st.text(st.sampled_from("=+-@'\t\r\n ,\"a"), min_size=1))
def test_text_stays_text_in_csv_and_nothing_is_lost(text):
    content = b"".join(sheets.encoded("t.csv", ["q"], [failed_row(text, "e")])).decode("utf-8-sig")
    cell = list(csv.reader(io.StringIO(content, newline="")))[1][0]
    assert not cell.lstrip().startswith(("=", "+", "-", "@")) and sheets.unguarded(cell) == text


def test_a_place_names_no_line_that_the_file_does_not_have(command, service, inns):
    Path("note.eml").write_text("From: a@example.com\nTo: b@example.com\nSubject: Your stay\n\nWe welcome dogs.\n")
    assert command("table", "questions.txt", "note.eml", *service, "--output", "out.csv").returncode == 0
    assert sheet("out.csv")[0][f"{DOGS} (place)"] == "Your stay"


def test_a_ranking_says_in_words_when_the_answer_is_not_there(command, service, inns):
    shown = [command("rank", BREAKFAST, f"inns/{name}.md", *service, "--format", "pretty").stdout for name in "ac"]
    assert ["not here" in text for text in shown] == [False, True]
