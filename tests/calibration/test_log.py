import json
import subprocess
import sys
from pathlib import Path

import pytest

import ranker
from ranker.base.errors import InputError, StorageError
from ranker.calibration.log import read_log
from ranker.evaluation.rows import DataFile
from ranker.sources.options import ReadOptions
from tests.calibration.test_applying import BLOCKS, DECISIONS, HERE, RANKINGS, TEAM, StoredJudge, decided
from tests.evaluation.test_reports import succeeding, write_lines
from tests.remote.scripted import KEY, MARK


def entries(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def cases(path):
    return read_log(DataFile(path, ReadOptions()).entries, str(path))


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log.jsonl"


def test_a_stored_log_still_opens():
    (marked, appended), (decision,) = cases(HERE / "log-v1.jsonl")
    assert (marked.score, marked.answerable, marked.blocks) == (0.8, True, ((0.8, True), (0.3, False)))
    assert (appended.question, appended.answerable) == ("zebras", False)
    assert (decision.outcome, decision.answer.probabilities["a"]) == ("b", 0.64)


def test_a_log_written_under_a_calibration_keeps_the_providers_own_numbers(log):
    ranking = ranker.rank("owls", BLOCKS, provider=StoredJudge(), calibration=RANKINGS, log=log)
    decided(TEAM, calibration=DECISIONS, log=log)
    first, second = entries(log)
    assert first["answered"] == ranking.answered != 0.8
    write_lines(log, [first | {"outcome": True}, second | {"outcome": "a"}])
    (case,), (decision,) = cases(log)
    assert (case.score, decision.answer.probabilities["a"]) == (0.8, 0.64)


def test_processes_never_mix_their_lines(log):
    code = "import ranker, sys\nfor n in range(40): ranker.rank(f'owls {n}', ['owls hunt ' * 2000], log=sys.argv[1])"
    writers = [subprocess.Popen([sys.executable, "-c", code, log]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len({json.loads(line)["id"] for line in log.read_text().splitlines() if line}) == 120


def test_a_line_torn_by_a_crash_costs_only_itself(log, caplog):
    ranker.rank("owls", BLOCKS, log=log)
    log.write_bytes(log.read_bytes()[:-40])
    ranker.rank("fish", BLOCKS, log=log)
    log.write_text(log.read_text().replace('"outcome":null', '"outcome":true'))
    assert [case.question for case in cases(log)[0]] == ["fish"]
    assert "line 1 is cut short" in caplog.text


@pytest.mark.parametrize("option", ["log", "record"])
@pytest.mark.parametrize("versions", [[9], [1, 9], [9, 1]])
def test_a_newer_log_or_recording_is_never_appended_to(log, option, versions):
    ranker.rank("owls", BLOCKS, provider=StoredJudge(), **{option: log})
    write_lines(log, [entries(log)[0] | {"version": version} for version in versions])
    before = log.read_bytes()
    with pytest.raises(InputError, match="newer format"):
        ranker.rank("owls", BLOCKS, provider=StoredJudge(), **{option: log})
    assert log.read_bytes() == before


def test_another_file_is_never_appended_to(log):
    log.write_text("# Notes\n")
    with pytest.raises(InputError, match="something other than a log"):
        ranker.rank("owls", BLOCKS, log=log)
    assert log.read_text() == "# Notes\n"
    with pytest.raises(StorageError, match="cannot add to the log"):
        ranker.rank("owls", BLOCKS, log=log.parent / "no" / "log")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "none of the 1 entries"),
        ({"outcome": "perhaps"}, "line 1: 'perhaps' is neither yes nor no"),
        ({"version": 2}, "newer format version 2"),
        ({"outcome": True, "blocks": 3}, "line 1 is a damaged log entry"),
    ],
)
def test_a_log_that_cannot_be_used_says_why(log, change, message):
    ranker.rank("owls", BLOCKS, log=log)
    write_lines(log, [entries(log)[0] | change])
    with pytest.raises(InputError, match=message):
        cases(log)


def test_repeats_count_once_and_unmarked_blocks_are_not_taken_for_wrong(log):
    for question in ("owls", "owls", "fish"):
        ranker.rank(question, BLOCKS, log=log)
    write_lines(log, [entry | {"outcome": entry["question"] == "owls"} for entry in entries(log)])
    assert [(case.question, case.blocks) for case in cases(log)[0]] == [("owls", None), ("fish", None)]


def test_from_a_services_log_to_a_calibration_that_its_alias_accepts(command, server):
    jev = {"provider": "jev", "base_url": server.url, "api_key": KEY}
    for n in range(60):
        text = f"The {MARK} {n} days." if n % 2 else f"Shelf {n} is blue."
        ranker.rank(f"How long is warranty {n}?", text, log="log.jsonl", **jev)
    ranker.decide("late", {"team": TEAM}, log="log.jsonl", **jev)
    assert KEY not in Path("log.jsonl").read_text() and server.url not in Path("log.jsonl").read_text()
    logged = entries("log.jsonl")
    outcomes = [{"id": entry["id"], "outcome": bool(n % 2) if n < 60 else "a"} for n, entry in enumerate(logged)]
    write_lines("log.jsonl", logged + outcomes)
    assert "choose with --kind" in command("calibrate", "log.jsonl").stderr
    fitted = succeeding(command("calibrate", "log.jsonl", "--kind", "ranking", "--output", "fit.json"))
    assert (fitted["model"], fitted["passed"], fitted["blocks"]) == ("jev-1.14.0", True, None)
    assert ranker.rank("How long?", f"The {MARK} a year.", calibration="fit.json", **jev).answered > 0.93


def test_decisions_are_calibrated_alike_from_a_log_and_from_labelled_rows(command):
    team = {"type": "choice", "instructions": "Which team?", "options": {"billing": "invoice", "shipping": "parcel"}}
    rows = [{"state": f"{word} {n}", "label": label} for n in range(30) for label, word in team["options"].items()]
    rows = [row | {"label": "billing"} if n == 1 else row for n, row in enumerate(rows)]
    write_lines("set.jsonl", rows)
    for row in rows:
        ranker.decide(row["state"], {"team": team}, log="log.jsonl")
    write_lines("log.jsonl", [e | {"outcome": row["label"]} for e, row in zip(entries("log.jsonl"), rows, strict=True)])
    fitted = succeeding(command("calibrate", "log.jsonl", "--output", "fit.json"))
    assert fitted == succeeding(command("calibrate", "set.jsonl", "--questions", json.dumps(team)))
    answer = ranker.decide("my parcel", {"who": team}, calibration="fit.json").choice("who")
    assert 0.95 < answer.probabilities["shipping"] < 0.99
    report = succeeding(command("eval", "log.jsonl", "--calibration", "fit.json"))
    assert (report["scale"], report["questions"][0]["accuracy"]["value"]) == ("probability", pytest.approx(59 / 60))
