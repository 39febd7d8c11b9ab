import csv
import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.verdicts.test_table import BREAKFAST, DOGS, sheet

SAMPLE = Path(__file__).parent / "sample-1"


def edit(path, changes):
    """Save a CSV file as a German Excel would, with cells changed by row and heading."""
    rows = sheet(path)
    for (number, heading), text in changes.items():
        rows[number][heading] = text
    with open(path, "w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(h for row in rows for h in row)), delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))


def column(heading, path="out.csv"):
    return [row[heading] for row in sheet(path)]


@pytest.fixture
def again(command, service, inns):
    def run(output="out.csv", *more):
        done = command("table", "questions.txt", "inns", *service, "--output", output, *more)
        assert done.returncode == 0, done.stderr
        return done

    return run


def test_corrections_and_notes_outlast_later_runs_and_other_cells_follow_their_document(again, inns):
    again()
    edit("out.csv", {(1, DOGS): "yes", (2, BREAKFAST): "=8", (2, f"{DOGS} (review)"): "ok, Ann", (0, "Notes"): "Ring"})
    (inns / "a.md").write_text("We do not take dogs.")
    for _ in range(2):
        again()
        assert (column(DOGS), column(BREAKFAST)) == (["no", "yes", "not stated"], ["not stated", "not stated", "'=8"])
        assert column(f"{DOGS} (review)") == ["", "corrected; the model says no", "ok, Ann"]
        assert (column("Notes"), column(f"{DOGS} (probability)")) == (["Ring", "", ""], ["0.8", "", ""])
    assert sorted(path.name for path in Path().iterdir()) == ["inns", "out.csv", "questions.txt"]


def test_a_correction_needs_review_once_its_document_changes_until_someone_clears_that(again, inns):
    again()
    edit("out.csv", {(1, DOGS): "yes"})
    (inns / "b.md").write_text("Tea is free.")
    for _ in range(2):
        again()
        assert column(f"{DOGS} (review)")[1] == "needs review; kept as it was; the model says not stated"
    edit("out.csv", {(1, f"{DOGS} (review)"): ""})
    again()
    assert (column(DOGS)[1], column(f"{DOGS} (review)")[1]) == ("yes", "corrected; the model says not stated")


def test_labels_stay_labels(again, command, service, inns):
    again()
    edit("out.csv", {(0, DOGS): ""})
    (inns / "b.md").write_text("We love dogs.")
    again()
    assert column(DOGS) == ["", "no", "not stated"]
    # The second was checked against another text.
    assert json.loads(command("eval", "out.csv", *service).stdout)["claims"] == 1


def test_a_correction_survives_the_loss_of_its_document_or_its_question(again, inns):
    again()
    edit("out.csv", {(0, DOGS): "no", (1, DOGS): "yes"})
    (inns / "a.md").unlink()
    (inns / "b.md").write_text("")
    again()
    assert dict(zip(column("document"), column(DOGS), strict=True)) == {
        "inns/b.md": "yes",
        "inns/c.md": "not stated",
        "inns/a.md": "no",
    }
    (inns / "b.md").write_text("We do not take dogs. Come for breakfast.")
    again()
    assert (column(DOGS)[0], column(BREAKFAST)[0]) == ("yes", "Come for breakfast.")
    before = Path("out.csv").read_bytes()
    Path("questions.txt").write_text(BREAKFAST)
    assert "out.earlier-1.csv" in again().stderr and Path("out.earlier-1.csv").read_bytes() == before


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("key", ["answer", "verdict"])
def test_json_lines_keep_a_correction_and_a_field_of_ones_own(again, key, released):
    shutil.copy(SAMPLE / "out.jsonl", ".") if released else again("out.jsonl")
    text = Path("out.jsonl").read_text()
    Path("out.jsonl").write_text(text.replace(f'"{key}":"no"', f'"{key}":"yes","by":"Ann"'))
    for _ in range(2):
        again("out.jsonl")
        rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
        wanted = {"answer": "yes", "verdict": "yes", "by": "Ann", "modelAnswer": "no", "review": False}
        assert rows[1]["cells"][0].items() > wanted.items()
        assert sum("corrected" in cell for row in rows for cell in row["cells"]) == 1


def test_a_table_of_the_first_release_loses_no_correction(again, inns):
    shutil.copy(SAMPLE / "out.csv", ".")
    edit("out.csv", {(1, DOGS): "yes", (0, DOGS): "no", (0, f"{DOGS} (probability)"): "0,61", (1, BREAKFAST): "At 8"})
    (inns / "c.md").write_text("Bring dogs. At nine there is breakfast.")
    again()
    assert (column(DOGS), column(BREAKFAST)[1:]) == (["no", "yes", "yes"], ["At 8", "At nine there is breakfast."])
    # Another probability may be another model's, and the answer then nobody's correction.
    assert [text[:12] for text in column(f"{DOGS} (review)")] == ["needs review", "corrected; t", ""]


def test_a_newer_table_is_refused_and_any_other_file_is_kept(again, command, service):
    Path("out.csv").write_text("rent,900\n")
    again()
    assert Path("out.earlier-1.csv").read_text() == "rent,900\n"
    edit("out.csv", {(0, "digest"): "v3 x"})
    assert "newer format" in command("table", "questions.txt", "inns", *service, "--output", "out.csv").stderr


def test_an_output_that_is_held_open_costs_no_answer(again, command, service, server, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", Mock(side_effect=PermissionError(13, "Access is denied")))
        assert "close the file" in command("table", "questions.txt", "inns", *service, "--output", "out.csv").stderr
    server.received = []
    again()
    assert (column(DOGS), server.received) == (["yes", "no", "not stated"], [])


def test_a_job_of_the_first_release_goes_on_and_keeps_corrections(command, service, inns):
    shutil.copytree(SAMPLE / "job", "job")
    (inns / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    words = "batch", "table", "questions.txt", "inns", *service, "--shardSize", 2, "--workers", 1, "--output", "job"
    assert json.loads(command(*words).stdout)["resumed"] == 1
    edit("job/batch-table.csv", {(1, DOGS): "yes"})
    assert command(*words).returncode == 0
    assert column(DOGS, "job/batch-table.csv") == ["yes", "yes", "not stated"]


def test_answers_that_are_typed_in_for_an_unreadable_file_stay(again, inns):
    (inns / "c.md").write_text("")
    again()
    edit("out.csv", {(2, DOGS): "yes"})
    for _ in range(2):
        again()
        assert [column(heading)[2] for heading in (DOGS, f"{DOGS} (review)", BREAKFAST)] == ["yes", "reviewed", ""]
