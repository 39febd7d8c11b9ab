import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ranker
from ranker import Choice, InputError, Noul, Score
from ranker.calibration.artifact import load
from ranker.calibration.head import Head
from ranker.calibration.logistic import distribution, fit_softmax
from tests.evaluation.test_reports import succeeding, write_lines

FAST = "--provider", "local", "--model", "fast", "--threads", 1
OPTIONS = {"provider": "local", "model": "fast", "threads": 1}
# Which desk takes what is a habit of the house, and no description tells it.
DESKS = {"north": "the north desk", "south": "the south desk", "garden": "lawns, hedges and flowers"}
DESK = Choice("Which desk takes it?", DESKS)
THINGS = {
    "north": ["invoice", "payment", "refund", "bill", "receipt", "credit card charge"],
    "south": ["parcel", "delivery", "shipment", "package", "courier", "tracking number"],
}
FRAMES = ["Where is my {}?", "The {} is wrong.", "Please check the {}.", "A question about my {}."]
ROWS = [{"state": frame.format(thing), "label": desk} for desk in THINGS for thing in THINGS[desk] for frame in FRAMES]
UNSEEN = {"You charged me twice.": "north", "The postman lost the box.": "south", "Mow the lawn.": "garden"}
# `fast` leans to the garden for the first of those. Labels do not overrule it on an option that has none, so a head
# that is fitted anew leaves a near tie, which int8 rounding tips either way.
CLEAR = {"I want my money back.": "north", "The postman lost the box.": "south", "Mow the lawn.": "garden"}


def learn(command, rows, *flags, question=DESK):
    write_lines("set.jsonl", rows)
    asked = json.dumps(question.to_dict())
    return command("calibrate", "set.jsonl", "--questions", asked, "--learn", "--output", "head.json", *flags)


def choices(question=DESK, states=UNSEEN, **options):
    return {state: ranker.decide(state, {"q": question}, **options).choice("q").choice for state in states}


def test_labels_change_the_choices_and_an_option_with_none_still_works(command):
    report = succeeding(learn(command, ROWS, *FAST))
    [part] = report["questions"]
    assert part["learning"]["accuracy"]["before"] < 0.7 < 0.9 < part["learning"]["accuracy"]["after"]
    assert (part["learning"]["kept"], part["learning"]["unlabelled"], "head" in part) == (True, ["garden"], False)
    assert part["threshold"]["precision"] >= 0.9
    assert choices(states=CLEAR, **OPTIONS) != CLEAR == choices(states=CLEAR, **OPTIONS, calibration="head.json")
    stray = ranker.decide("You charged me twice.", {"q": DESK}, **OPTIONS, calibration="head.json").choice("q")
    assert stray.probabilities["north"] > 10 * stray.probabilities["south"]
    decision = ranker.decide("Where is my bill?", {"q": DESK}, **OPTIONS, calibration="head.json")
    assert (decision.scale, decision.to_dict()["learned"]) == ("probability", ["q"])
    turned = Choice(DESK.instructions, dict(reversed(DESKS.items())))
    again = ranker.decide("Where is my bill?", {"q": turned}, **OPTIONS, calibration="head.json").choice("q")
    assert again.probabilities == decision.choice("q").probabilities
    stored = Path("head.json").read_text()
    assert json.loads(stored)["version"] == 2
    assert not [row for row in ROWS if row["state"] in stored]


def test_a_head_that_has_nothing_to_learn_is_not_kept(command):
    chance = random.Random(0)
    done = learn(command, [row | {"label": chance.choice(list(DESKS))} for row in ROWS], *FAST, "--format", "pretty")
    assert "not kept" in done.stderr
    assert "Confused: wanted" in done.stdout
    stored = json.loads(Path("head.json").read_text())
    assert (stored["version"], stored["passed"], "head" in stored["questions"][0]) == (2, False, False)
    assert choices(**OPTIONS, calibration="head.json") == choices(**OPTIONS)


def test_a_few_labels_help_but_never_pass_for_probabilities(command):
    report = succeeding(learn(command, [*ROWS[::4], {"state": "Trim the roses.", "label": "garden"}], *FAST))
    assert (report["questions"][0]["learning"]["kept"], report["passed"]) == (True, False)
    assert choices(**OPTIONS, calibration="head.json") == UNSEEN
    assert "needs at least 5" in learn(command, ROWS[::12], *FAST).stderr
    assert "only one class" in learn(command, ROWS[:12], *FAST).stderr


@pytest.mark.parametrize(
    ("question", "labels", "field"),
    [
        (Noul("Is it ours?"), {"north": "no", "south": "yes"}, "noul"),
        (Score("How soon?", ["later", "soon", "now"]), {"north": "later", "south": "now"}, "score"),
    ],
)
def test_nouls_and_scores_learn_over_a_service(command, server, question, labels, field):
    rows = [row | {"label": labels[row["label"]]} for row in ROWS]
    succeeding(learn(command, rows, "--provider", "jev", "--baseUrl", server.url, question=question))
    asker = ranker.Ranker(provider="jev", base_url=server.url, calibration="head.json")
    low, high = (getattr(asker.decide(state, {"q": question}).answers["q"], field) for state in list(UNSEEN)[:2])
    assert high - low > (0.4 if field == "noul" else 0.5)


def test_two_documents_are_enough_to_hold_one_out(command, server):
    rows = [row | {"label": row["label"] == "north", "document": number % 2} for number, row in enumerate(ROWS)]
    report = succeeding(learn(command, rows, "--provider", "jev", "--baseUrl", server.url, question=Noul("Ours?")))
    [part] = report["questions"]
    assert (part["heldOutBy"], part["groups"], part["learning"]["kept"]) == ("document", 2, True)


def test_bm25_learns_from_a_named_column_of_a_spreadsheet(command):
    with open("tickets.csv", "w", newline="") as file:
        rows = (["Ohio", row["state"], row["label"]] for row in ROWS)
        csv.writer(file, delimiter=";").writerows([["Tickets"], ["State", "Message Body", "Desk"], *rows])
    flags = "--column", "message body", "--questions", json.dumps({"desk": DESK.to_dict()})
    succeeding(command("calibrate", "tickets.csv", *flags, "--learn", "--output", "head.json"))
    assert choices(calibration="head.json") == UNSEEN
    measured = succeeding(command("eval", "tickets.csv", *flags, "--calibration", "head.json"))
    assert measured["questions"][0]["accuracy"]["value"] == 1


def test_a_log_is_learned_from_with_the_embedder_that_it_names(command):
    for row in ROWS:
        ranker.decide(row["state"], {"q": DESK}, **OPTIONS, log="log.jsonl")
    entries = map(json.loads, Path("log.jsonl").read_text().splitlines())
    write_lines("log.jsonl", [entry | {"outcome": row["label"]} for entry, row in zip(entries, ROWS, strict=True)])
    for flags in ((), FAST[:4]):
        succeeding(command("calibrate", "log.jsonl", "--learn", "--output", "head.json", *flags))
        assert choices(states=CLEAR, **OPTIONS, calibration="head.json") == CLEAR


def test_rankings_cannot_be_learned(command, corpora):
    done = command("calibrate", corpora / "questions.jsonl", "--learn")
    assert (done.returncode, "--learn is for typed decisions" in done.stderr) == (2, True)


STORED = Path(__file__).with_name("decisions-v2.json")


def test_a_stored_head_still_applies():
    assert choices(**OPTIONS, calibration=STORED) == UNSEEN


def test_changed_options_are_refused_by_name():
    changed = Choice(DESK.instructions, {"north": "bills", "south": DESKS["south"], "west": None})
    with pytest.raises(InputError, match="new: 'west'; missing: 'garden'; described otherwise: 'north'"):
        choices(changed, **OPTIONS, calibration=STORED)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda stored, head: head["weights"].pop("north"), "damaged"),
        (lambda stored, head: head["weights"].update(north="AAAA"), "damaged"),
        (lambda stored, head: head.update(own="1"), "damaged"),
        (lambda stored, head: head.update(weights=dict.fromkeys(DESKS, "AAAAAAAAAAA=")), "do not fit its embedder"),
        (lambda stored, head: stored.update(vectors="another"), "the vectors of another, not .*MiniLM"),
    ],
)
def test_a_damaged_head_or_one_for_other_vectors_is_refused(tmp_path, change, message):
    stored = json.loads(STORED.read_text())
    change(stored, stored["questions"][0]["head"])
    (tmp_path / "head.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=message):
        load(tmp_path / "head.json")
        choices(**OPTIONS, calibration=tmp_path / "head.json")


@settings(max_examples=30)
@given(st.integers(0, 2**32 - 1))
def test_an_outcome_without_labels_or_a_handicap_is_chosen_exactly_when_it_was_before(seed):
    chance, labelled = np.random.default_rng(seed), np.array([True, False, True, True, False])
    weights = 10 * chance.normal(size=(5, 4))
    head = Head(outcomes="abcde", own=chance.normal(), weights=weights, unlabelled={"b": 0.0, "e": 0.0})
    before = chance.normal(size=(50, 5))
    was, now = before.argmax(axis=1), head(chance.normal(size=(50, 3)), before).argmax(axis=1)
    assert np.where(labelled[was], -1, was).tolist() == np.where(labelled[now], -1, now).tolist()


def test_the_regression_ends_where_its_gradient_vanishes():
    chance = np.random.default_rng(0)
    labels = chance.integers(4, size=200)
    rows = np.eye(12)[labels] + chance.normal(size=(200, 12))
    weights, truth = fit_softmax(rows, labels, 4, l2=0.5), np.eye(4)[labels]
    gradient = (distribution(rows @ weights.T) - truth).T @ rows + 0.5 * weights
    assert np.linalg.norm(gradient) < 0.01 * np.linalg.norm((0.25 - truth).T @ rows)
