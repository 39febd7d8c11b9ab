import json
from pathlib import Path

import pytest

import ranker
from ranker.base.errors import InputError
from ranker.evaluation.deciding import decide_all, decision_report, reordered
from ranker.evaluation.examples import read_examples
from ranker.evaluation.rows import DataFile
from ranker.pipeline.ranker import Ranker
from ranker.sources.options import ReadOptions
from tests.evaluation.test_reports import succeeding, write_lines

TEAM = {"type": "choice", "instructions": "Which team?", "options": {"billing": "invoice", "shipping": "parcel"}}
MOOD = {"type": "score", "instructions": "How happy?", "levels": ["sad", "calm", "glad"]}
LATE = {"type": "noul", "instructions": "Is it late?"}


def examples(tmp_path, rows, questions=None):
    write_lines(tmp_path / "set.dev.jsonl", rows)
    return read_examples(DataFile(tmp_path / "set.dev.jsonl", ReadOptions()), questions and json.dumps(questions))


def report(rows, provider, again=()):
    decided = decide_all([row.request for row in rows], Ranker.of({"provider": provider}))
    return decision_report(rows, decided, again=decide_all(again, Ranker.of({"provider": provider})))


def test_each_type_gets_its_own_figures(tmp_path):
    answers = {
        "a": {"team": {"type": "choice", "probabilities": [0.9, 0.1], "fit": 0.9}, "mood": [1, 0, 0], "late": 0.2},
        "b": {"team": {"type": "choice", "probabilities": [0.6, 0.4], "fit": 0.3}, "mood": [0, 0.6, 0.4], "late": 0.4},
        "c": {"team": {"type": "choice", "probabilities": [0.5, 0.5], "fit": 0.4}, "mood": [0, 1, 0], "late": 0.9},
    }
    rows = [
        {"state": "a", "label": {"team": "Billing", "mood": 0, "late": False}},
        {"state": "b", "label": {"team": "shipping", "mood": "glad", "late": "yes"}},
        {"state": "c", "label": {"team": "oos", "mood": "1", "late": True}},
    ]
    rows = examples(tmp_path, rows, {"team": TEAM, "mood": MOOD, "late": LATE})
    team, mood, late = report(rows, lambda state, questions: answers[state])["questions"]
    assert (team["accuracy"]["value"], team["outOfScope"], team["fitAuroc"]["value"]) == (0.5, 1, 0.5)
    assert [(miss["state"], miss["got"]) for miss in team["misses"]] == [("b", "billing")]
    assert (mood["spearman"]["value"], mood["meanAbsoluteError"]["value"]) == pytest.approx((1, 0.2))
    assert (late["accuracy"]["value"], late["scores"]["auroc"]["value"]) == pytest.approx((2 / 3, 1))


def test_a_label_file_beside_the_data_names_levels_and_lets_rows_word_the_question(tmp_path):
    beside = tmp_path / "set.labels.json"
    beside.write_text(json.dumps({"type": "score", "question": "How?", "labels": {"1": "bad", "2": "good"}}))
    assert examples(tmp_path, [{"state": "s", "label": "1"}])[0].outcomes == {"label": "0"}
    beside.write_text(json.dumps({"type": "yes-no", "question": None, "labels": {"no": "it is not", "yes": "it is"}}))
    (row,) = examples(tmp_path, [{"state": "s", "question": "Is it?", "label": "yes"}])
    question = row.request.questions["label"]
    assert (question.instructions, question.true, row.outcomes) == ("Is it?", "it is", {"label": "true"})


@pytest.mark.parametrize(
    ("question", "label", "message"),
    [(TEAM, "biling", "one of billing, shipping"), (MOOD, 3, "from 0 to 2"), (LATE, "maybe", "neither yes nor no")],
)
def test_a_label_that_is_no_outcome_is_refused(tmp_path, question, label, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        examples(tmp_path, [{"state": "s", "label": label}], question)


@pytest.mark.parametrize(("favours_the_first", "flips"), [(True, 6), (False, 0)])
def test_reordering_tells_a_bias_of_position_from_none_without_labels(tmp_path, favours_the_first, flips):
    def provider(state, questions):
        return {"team": [0.8, 0.2] if favours_the_first else {"billing": 0.8, "shipping": 0.2}}

    rows = examples(tmp_path, [{"state": f"s{n}", "questions": {"team": TEAM}} for n in range(6)])
    found = report(rows, provider, reordered(rows, 0))["reorder"]
    assert (found["choices"], found["flips"], found["flipRate"]["value"]) == (6, flips, flips / 6)


def test_the_command_reads_a_table_and_says_a_repeated_warning_once(command):
    Path("set.csv").write_text("State;Label\nmy invoice;billing\nmy parcel;shipping\nhello;shipping\nhi;billing\nhm;\n")
    done = command("eval", "set.csv", "--questions", json.dumps(TEAM))
    assert succeeding(done)["questions"][0]["accuracy"]["value"] == 0.75
    assert done.stderr.count("no option of question") == 1
    assert "1 of 5 rows" in done.stderr
    shown = command("eval", "set.csv", "--questions", json.dumps(TEAM), "--reorder", "--format", "pretty").stdout
    assert "3 of 5 choices flip" in shown
    assert "pass --questions" in command("eval", "set.csv").stderr


def test_a_column_is_found_for_each_question_however_it_is_spelled(command):
    Path("set.csv").write_text("Text,Which team?,Outcome,re_route\nmy invoice,Ｂilling,billing,shipping\n")
    questions = dict.fromkeys(["which team", "outcome", "Re-route", "absent"], TEAM)
    done = command("eval", "set.csv", "--questions", json.dumps(questions))
    accuracies = {question["name"]: question["accuracy"]["value"] for question in succeeding(done)["questions"]}
    assert accuracies == {"which team": 1, "outcome": 1, "Re-route": 0}
    assert "no row has a label for absent" in done.stderr


def test_texts_with_labels_are_known_for_decisions_without_a_flag(command):
    Path("set.csv").write_text("Text,Label\nmy invoice,billing\n")
    assert "add set.labels.json" in command("eval", "set.csv").stderr
    Path("set.labels.json").write_text(json.dumps({"type": "choice", "question": "Who?", "labels": TEAM["options"]}))
    assert succeeding(command("eval", "set.csv"))["kind"] == "decision"


def test_a_label_files_level_may_be_saved_as_a_decimal(tmp_path):
    form = {"type": "score", "question": "How?", "labels": {"1": "bad", "2": "good"}}
    assert examples(tmp_path, [{"state": "s", "label": 2.0}], form)[0].outcomes == {"label": "1"}


def test_an_indented_request_can_be_reordered(command):
    Path("request.json").write_text(json.dumps({"state": "my parcel", "questions": {"team": TEAM}}, indent=2))
    assert succeeding(command("eval", "request.json", "--reorder"))["reorder"]["flips"] == 0


def test_a_mixed_log_is_measured_and_its_own_fields_are_not_labels(command):
    ranker.rank("owls", "Owls hunt.", log="log.jsonl")
    for state in ("my invoice", "my parcel"):
        ranker.decide(state, {"kind": TEAM}, log="log.jsonl")
    *others, last = map(json.loads, Path("log.jsonl").read_text().splitlines())
    write_lines("log.jsonl", [*others, last | {"outcome": "shipping"}])
    (question,) = succeeding(command("eval", "log.jsonl"))["questions"]
    assert (question["labels"], question["accuracy"]["value"]) == (1, 1)
