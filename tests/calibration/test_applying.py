import json
from dataclasses import dataclass
from pathlib import Path

import pytest

import ranker
from ranker.base.errors import InputError
from ranker.base.judgment import Judgment
from ranker.calibration.artifact import load
from ranker.decisions.questions import Choice, Noul, Score
from tests.evaluation.test_reports import succeeding, write_lines

HERE = Path(__file__).parent
RANKINGS, DECISIONS = HERE / "rankings-v1.json", HERE / "decisions-v1.json"
TEAM = Choice("Which team?", ["a", "b", "c", "d"])
BLOCKS = ["Owls hunt.", "Fish swim."]


@dataclass
class StoredJudge:
    name: str = "local"
    model: str = "m"
    scale: str = "estimate"
    revision: str = "r1"
    answering: str | None = None
    asked: int = 0

    def judge(self, question, blocks):
        self.asked += 1
        return Judgment(scores=[0.8, 0.3][: len(blocks)], answered=0.8, revision=self.revision, model=self.answering)


def altered(tmp_path, **changes):
    path = tmp_path / "altered.json"
    path.write_text(json.dumps(json.loads(RANKINGS.read_text()) | changes))
    return path


def decided(question, **options):
    def provider(state, questions):
        return {"any name": {"a": 0.64, "b": 0.16, "c": 0.16, "d": 0.04}}

    return ranker.decide("s", {"any name": question}, provider=provider, **{"model": "m", **options})


def test_a_stored_calibration_of_rankings_still_applies():
    ranking = ranker.rank("owls", BLOCKS, provider=StoredJudge(), calibration=RANKINGS)
    assert (ranking.scale, ranking.answered) == ("probability", pytest.approx(16 / 17, abs=1e-4))
    assert [hit.score for hit in ranking.blocks] == pytest.approx([0.8, 0.3], abs=1e-4)
    assert ranker.rank("owls", "", provider=StoredJudge(), calibration=RANKINGS).answered == 0


def test_one_from_before_a_presets_method_changed_applies_as_an_estimate(tmp_path, caplog):
    options = {"provider": "local", "model": "fast"}
    plain = ranker.rank("Do owls hunt?", BLOCKS, log=tmp_path / "log.jsonl", **options)
    origin, method = (
        {"model": plain.model, "revision": plain.revision},
        json.loads((tmp_path / "log.jsonl").read_text()),
    )
    current = ranker.rank(
        plain.question, BLOCKS, calibration=altered(tmp_path, **origin, method=method["method"]), **options
    )
    assert (current.scale, "fit it again" in caplog.text) == ("probability", False)
    older = ranker.rank(plain.question, BLOCKS, calibration=altered(tmp_path, **origin), **options)
    assert (older.scale, "fit it again" in caplog.text) == ("estimate", True)
    assert older.answered == current.answered != plain.answered


def test_a_stored_temperature_applies_under_any_name_and_order_of_options():
    decision = decided(Choice("Which team?", ["d", "c", "b", "a"]), calibration=DECISIONS)
    assert decision.calibrated and decision.to_dict()["temperature"] == 2
    expected = {"d": 1 / 9, "c": 2 / 9, "b": 2 / 9, "a": 4 / 9}
    assert decision.choice("any name").probabilities == pytest.approx(expected, abs=1e-4)


def test_a_failed_check_gives_an_estimate_and_a_warning(tmp_path, caplog):
    ranking = ranker.rank("owls", BLOCKS, provider=StoredJudge(), calibration=altered(tmp_path, passed=False))
    assert ranking.scale == "estimate"
    assert "did not pass" in caplog.text


@pytest.mark.parametrize(
    ("judge", "options", "message", "asked"),
    [
        ({"model": "other"}, {}, "the model m, not other", 0),
        ({"name": "jev"}, {}, r"the provider local \(m\), not jev \(m\)", 0),
        ({}, {"granularity": "sentence"}, "the granularity block, not sentence", 0),
        ({}, {"calibration": DECISIONS}, "typed questions, not rankings", 0),
        ({"revision": "r2"}, {}, "the revision r1, not r2", 1),
        ({"answering": "newer"}, {}, "the model m, not newer", 1),
    ],
)
def test_another_origin_is_refused_naming_both(judge, options, message, asked):
    provider = StoredJudge(**judge)
    with pytest.raises(InputError, match=message):
        ranker.rank("owls", BLOCKS, provider=provider, **{"calibration": RANKINGS, **options})
    assert provider.asked == asked


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (Noul("Is it late?"), {}, "the question 'Which team\\?', not 'Is it late\\?'"),
        (Choice("Which team?", ["a", "b"]), {}, "other options \\(missing: 'c', 'd'\\)"),
        (Score("Which team?", ["a", "b"]), {}, 'for the outcomes .*, not \\["a","b"\\]'),
        (TEAM, {"model": "other"}, "the model m, not other"),
        (TEAM, {"calibration": RANKINGS}, "rankings, not typed questions"),
    ],
)
def test_a_temperature_is_tied_to_its_model_and_question(question, options, message):
    with pytest.raises(InputError, match=message):
        decided(question, **{"calibration": DECISIONS, **options})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "version 3.*upgrade"),
        ({"format": "other"}, "not a calibration"),
        ({"answered": None}, "damaged"),
        ({"answered": {"curve": {"reading": "logit", "slope": -1, "intercept": 0}}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(altered(tmp_path, **changes))


def test_calibrating_bm25_gives_it_an_answered_and_a_threshold(command):
    rows = []
    for n in range(120):
        text = f"Room {n} has a red door.\n\nThe garden door shuts at night."
        question, quote = (f"Has room {n} a red door?", "red door") if n % 2 else ("Is the pool door open?", None)
        rows.append({"question": question, "document": text, "quote": quote})
    write_lines("set.jsonl", rows)
    fitted = succeeding(command("calibrate", "set.jsonl", "--output", "fit.json"))
    assert fitted == json.loads(Path("fit.json").read_text())
    assert (fitted["passed"], fitted["heldOutBy"], fitted["answered"]["before"]["ece"]) == (True, "document", None)
    asking = ("rank", "Has room 119 a red door?", "--text", text, "--calibration", "fit.json")
    ranking = succeeding(command(*asking, "--threshold", 0.5, "--minAnswered", 0.9))
    assert (ranking["scale"], [block["id"] for block in ranking["blocks"]]) == ("probability", ["b0"])
    assert succeeding(command("eval", "set.jsonl", "--calibration", "fit.json"))["answered"]["ece"]["value"] < 0.05
    assert "granularity block, not locate" in command("locate", *asking[1:]).stderr
    assert "check passed" in command("calibrate", "set.jsonl", "--locate", "--format", "pretty").stdout


def test_mistakes_are_refused_before_anything_is_asked_or_overwritten(command, server, corpora):
    remote = ("--provider", "jev", "--baseUrl", server.url)
    write_lines("set.jsonl", [{"question": "Q?", "document": "Some text", "quote": "text"}] * 40)
    for arguments, message in [
        (["set.jsonl"], "only one class"),
        (["set.jsonl", "--output", "set.jsonl"], "would overwrite"),
        (["set.jsonl", "--questions", "q.json", "--output", "./q.json"], "would overwrite"),
        ([corpora / "questions.jsonl", "--sample", 9], "too few labels"),
        ([corpora / "questions.jsonl", "--output", "no/such.json"], "does not exist"),
    ]:
        done = command("calibrate", *arguments, *remote)
        assert done.returncode == 2 and message in done.stderr
    assert succeeding(command("eval", "set.jsonl", "--estimate", *remote))["requests"] == 80
    assert not server.received
