import dataclasses
from pathlib import Path

import numpy as np
import pytest

from ranker.base.errors import InputError, ProviderError, ReplyError, StorageError
from ranker.decisions.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.decider import Limits
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Score
from ranker.pipeline.calls import decide, locate, rank
from tests.decisions.contract import QUESTION, QUESTIONS, STATE, TEXTS
from tests.decisions.several import decide_each

TEAM = {"team": Choice("Which team?", {"shipping": "parcels", "billing_desk": "invoices, refunds"})}
LATE = {"late": Noul("Is it late?")}
STORED = Path(__file__).parent / "recording-v1.jsonl"


def by_word(state, questions):
    return {name: 0.9 if "two years" in question.instructions else 0.1 for name, question in questions.items()}


@dataclasses.dataclass
class Fixed:
    answers: dict
    name, model, scale, limits = "fixed", "m", "estimate", Limits()

    def decide(self, request):
        return Decision(provider=self.name, model=self.model, scale=self.scale, answers=self.answers)


@pytest.mark.parametrize("state", ["I was refunded twice", "ask billing", {"note": "hello\ninvoice"}])
def test_bm25_reads_names_descriptions_and_json_states(state):
    answer = decide(state, TEAM).to_dict()["answers"]["team"]
    assert (answer["choice"], answer["matched"], answer["scores"]["shipping"]) == ("billing_desk", True, 0)


def test_a_deciders_options_are_put_in_the_order_offered_and_other_levels_are_refused():
    tie = ChoiceAnswer(probabilities={"billing_desk": 0.5, "shipping": 0.5})
    assert decide(STATE, TEAM, provider=Fixed({"team": tie})).choice("team").choice == "shipping"
    reversed_levels = Fixed({"risk": ScoreAnswer.of(["high", "low"], [0.9, 0.1])})
    with pytest.raises(ReplyError, match="exactly the levels offered"):
        decide(STATE, {"risk": Score("How risky?", ["low", "high"])}, provider=reversed_levels)


def test_bm25_says_when_nothing_matches(caplog):
    answer = decide("hello there", TEAM).to_dict()["answers"]["team"]
    assert (answer["choice"], answer["matched"]) == ("shipping", False)
    assert "no option of question 'team' matched" in caplog.text


def test_nothing_is_answered_until_every_state_is_checked():
    calls = []
    with pytest.raises(InputError, match="sample 2: the state is empty"):
        decide_each(["a", ""], LATE, provider=lambda *request: calls.append(request))
    assert calls == []


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"provider": "jevv"}, "no provider 'jevv'"),
        ({"provider": "custom"}, "pass the callable"),
        ({"provider": 3}, "not a int"),
        ({"provider": "static"}, "--recording"),
        ({"recording": "file"}, "--provider static"),
        ({"apikey": "x"}, "no option 'apikey'"),
    ],
)
def test_a_bad_provider_or_option_is_refused(options, said):
    with pytest.raises(InputError, match=said):
        decide(STATE, TEAM, **options)


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        ({}, "'team': the answer is missing"),
        ({"team": NoulAnswer(1)}, "'team': it is (a noul, )?not a choice"),
        (
            {"team": ChoiceAnswer(probabilities={"shipping": 1, "other": 0})},
            "'team': it(s probabilities do| does) not cover",
        ),
        ({"team": ChoiceAnswer(probabilities={"shipping": 1, "billing_desk": 0}), "x": NoulAnswer(1)}, "not asked"),
        ({"team": ChoiceAnswer(relative_scores={"shipping": 3, "billing_desk": 0})}, "not on its estimate scale"),
    ],
)
def test_a_callers_decider_or_callable_is_held_to_the_contract(answers, said):
    for provider in (Fixed(answers), lambda state, questions: answers):
        with pytest.raises(ReplyError, match=said):
            decide(STATE, TEAM, provider=provider)


@pytest.mark.parametrize(
    "answer",
    [[0.25, 0.75], {"billing_desk": 0.75, "shipping": 0.25}, {"type": "choice", "probabilities": [0.25, 0.75]}],
)
def test_a_callable_may_give_plain_numbers(answer):
    decision = decide(STATE, TEAM, provider=lambda state, questions: {"team": answer})
    assert list(decision.choice("team").probabilities.items()) == [("shipping", 0.25), ("billing_desk", 0.75)]


@pytest.mark.parametrize(("questions", "answer"), [(TEAM, "shipping"), (TEAM, [2, 6]), (LATE, True), (LATE, None)])
def test_probabilities_are_never_invented_from_a_label(questions, answer):
    with pytest.raises(ReplyError, match="no usable answer"):
        decide(STATE, questions, provider=lambda state, asked: dict.fromkeys(asked, answer))


def test_a_callable_that_raises_is_a_failed_provider():
    with pytest.raises(ProviderError, match="ZeroDivisionError") as raised:
        decide(STATE, LATE, provider=lambda state, questions: 1 / 0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_a_callable_ranks_and_a_decider_without_nouls_cannot():
    ranking = rank(QUESTION, TEXTS, provider=by_word)
    assert (ranking.blocks[0].text, ranking.answered, ranking.windows) == (TEXTS[1], 0.9, 1)
    chooser = Fixed({})
    chooser.limits = Limits(types=("choice",))
    with pytest.raises(InputError, match="fixed answers no nouls"):
        rank(QUESTION, TEXTS, provider=chooser)


def test_a_recording_replays_decisions_and_rankings_and_nothing_else(tmp_path):
    path, text = tmp_path / "recorded.jsonl", "The lid is blue. It shines.\n\nIt is covered. That is for two years."
    for call in (
        lambda **options: decide(STATE, TEAM, **options),
        lambda **options: locate(QUESTION, text, **{"provider": by_word} | options),
    ):
        recorded = call(record=path).to_dict()
        assert call(provider="static", recording=path).to_dict() == recorded | {"provider": "static"}
    with pytest.raises(ProviderError, match="no recording of these questions about 'Other'"):
        decide("Other", TEAM, provider="static", recording=path)
    with pytest.raises(ProviderError, match="no recording"):
        rank("Other?", text, provider="static", recording=path)


def test_a_recording_from_the_first_release_still_replays():
    options = {"provider": "static", "recording": STORED}
    assert decide(STATE, QUESTIONS, **options).score("risk").score == pytest.approx(1.1)
    assert rank(QUESTION, TEXTS, **options).blocks[0].text == TEXTS[1]


@pytest.mark.parametrize(
    ("content", "said"),
    [('{"version": 2}', "newer release"), ('\n{"version": 1, "decision": {}}', "line 2 "), ('{"vers', "line 1 ")],
)
def test_a_newer_or_damaged_recording_is_refused(tmp_path, content, said):
    (tmp_path / "recorded.jsonl").write_text(content)
    with pytest.raises(InputError, match=said):
        decide(STATE, TEAM, provider="static", recording=tmp_path / "recorded.jsonl")


def test_a_recording_that_cannot_be_written_costs_no_request(tmp_path):
    calls = []
    with pytest.raises(StorageError, match="cannot add to the recording"):
        decide(STATE, LATE, provider=lambda *request: calls.append(request), record=tmp_path)
    assert calls == []


@pytest.mark.parametrize("flag", ["log", "record"])
@pytest.mark.parametrize("content", ["# Notes\n", '{"state": "a request", "version": 1}\n'])
def test_another_file_is_never_added_to_and_costs_no_request(tmp_path, flag, content):
    path, calls = tmp_path / "other", []
    path.write_text(content)
    with pytest.raises(InputError, match=f"give --{flag} a new file"):
        decide(STATE, LATE, provider=lambda *request: calls.append(request), **{flag: path})
    assert (path.read_text(), calls) == (content, [])


def test_a_recording_that_lost_its_last_line_end_still_grows(tmp_path):
    path = tmp_path / "recorded.jsonl"
    decide("first", TEAM, record=path)
    path.write_text(path.read_text().rstrip())
    decide("second", TEAM, record=path)
    for state in ("first", "second"):
        decide(state, TEAM, provider="static", recording=path)


def test_a_callable_may_give_its_options_in_any_order():
    answer = ChoiceAnswer(probabilities={"billing_desk": 0.5, "shipping": 0.5})
    assert decide(STATE, TEAM, provider=lambda *_: {"team": answer}).choice("team").choice == "shipping"


def test_a_callable_may_number_its_levels_but_not_give_a_boolean():
    asked = {"q": {"type": "score", "instructions": "How late?", "levels": ["a bit", "very"]}}
    assert decide(STATE, asked, provider=lambda *_: {"q": {1: 0.75, 0: 0.25}}).score("q").score == 0.75
    with pytest.raises(ReplyError, match="not a finite number"):
        decide(STATE, LATE, provider=lambda _, questions: dict.fromkeys(questions, np.True_))
