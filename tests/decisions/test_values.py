import math
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError, ReplyError, TransportError
from ranker.decisions.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer, near_uniform
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Request, Score, read_questions

NOUL = {"type": "noul", "instructions": "Is it?"}
CHOICE = {"type": "choice", "instructions": "Which?"}
SCORE = {"type": "score", "instructions": "How much?"}

REFUSED = [
    (" \n", {"q": NOUL}, "the state is empty"),
    ("s", {}, "there are no questions"),
    ("s", {" ": NOUL}, "a question's id is empty"),
    ("s", {"q": NOUL | {"instructions": ""}}, "'q': the instructions are empty"),
    ("s", {"q": CHOICE | {"options": ["a"]}}, "'q': a choice needs at least two options"),
    ("s", {"q": SCORE | {"levels": ["a"]}}, "'q': a score needs at least two levels"),
    ("s", {"q": CHOICE | {"options": {"a": None, "": "b"}}}, "'q': an option's name is empty"),
    ("s", {"q": CHOICE | {"options": ["a", {"name": "a"}]}}, "'q': the option name 'a' is repeated"),
    ("s", {"q": SCORE | {"levels": ["a", None]}}, "'q': level 1 is empty"),
    (None, {"q": NOUL}, "the state is empty"),
    ({}, {"q": NOUL}, "the state is empty"),
    ({"n": math.nan}, {"q": NOUL}, "in the state, .*Out of range float"),
    (b"bytes", {"q": NOUL}, "in the state, .*type bytes"),
    ("s", [NOUL], "must be an object"),
    ("s", {1: NOUL}, "not text"),
    ("s", {"q": "Is it?"}, "'q': it must be an object"),
    ("s", {"q": {"instructions": "Is it?"}}, "'q': it has no type"),
    ("s", {"q": NOUL | {"type": ["noul"]}}, "'q': there is no type"),
    ("s", {"q": NOUL | {"options": ["a", "b"]}}, "'q': a noul has no field 'options'"),
    ("s", {"q": NOUL | {"criteria": {"maybe": "x"}}}, "'q': a noul's criteria"),
    ("s", {"q": CHOICE | {"options": "ab"}}, "'q': a choice's options must be"),
    ("s", {"q": CHOICE | {"options": [True, False]}}, "'q': the option name True is not text"),
    ("s", {"q": CHOICE | {"options": ["a", "b"], "criteria": ["c", "d"]}}, "'q': both options and criteria"),
    ("s", {"q": SCORE | {"levels": {"0": "a", "1": "b"}}}, "'q': a score's levels must be a list"),
]


@pytest.mark.parametrize(("state", "questions", "said"), REFUSED)
def test_a_bad_request_is_refused_in_its_own_sentence(state, questions, said):
    with pytest.raises(InputError, match=said):
        Request(state, questions)


@pytest.mark.parametrize("state", [0, False, [""], {"a": None}])
def test_a_falsy_state_is_not_an_empty_one(state):
    assert Request(state, {"q": NOUL}).state == state


@pytest.mark.parametrize("field", ["options", "levels", "criteria"])
def test_outcomes_have_three_spellings_and_keep_their_order(field):
    read = read_questions({"c": CHOICE | {field: {"z": None, "a": [1]}}, "s": SCORE | {field: ["z", {"a": 1}]}})
    assert list(read["c"].options.items()) == [("z", None), ("a", [1])]
    assert read["s"] == Score("How much?", criteria=["z", {"a": 1}])


@pytest.mark.parametrize(
    "question", [Noul("Is it?"), Noul({"a": 1}, false="no"), Choice("Which?", ["b", "a"]), Score("How?", [0, 1])]
)
def test_a_question_survives_its_json_form(question):
    assert read_questions({"q": question.to_dict()}) == {"q": question}


def test_a_choice_does_not_follow_later_edits_of_its_options():
    options = {"a": None, "b": None}
    choice = Choice("Which?", options)
    options.clear()
    assert list(choice.options) == ["a", "b"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.30, 0.25, 0.25, 0.20], True),
        ({"a": 0.55, "b": 0.45}, True),
        ([0.5501, 0.4499], False),
        ([0.3, 0.3], False),
        ([math.nan, 0.5], False),
        ([1.0], True),
        ([], False),
    ],
)
def test_near_uniform_includes_its_bound(values, expected):
    assert near_uniform(values) is expected


@pytest.mark.parametrize("values", [(0.5, 0.49), (1.1, -0.1), (math.nan, 1), (math.inf, 0), (True, False), ("1", 0)])
def test_the_core_takes_only_a_true_distribution(values):
    with pytest.raises(ReplyError):
        ChoiceAnswer(probabilities=dict(zip("ab", values, strict=True)))
    with pytest.raises(ReplyError):
        ScoreAnswer.of("ab", values)


def test_the_arithmetic_matches_worked_examples():
    choice = ChoiceAnswer(probabilities={"a": 0.0998, "b": 0.8412, "c": 0.0590})
    score = ScoreAnswer.of("abc", [0.2082, 0.6404, 0.1514])
    assert (choice.choice, choice.confidence) == ("b", pytest.approx(0.5061, abs=3e-4))
    assert (score.score, score.confidence) == pytest.approx((0.9432, 0.1827), abs=1e-4)
    assert ChoiceAnswer(probabilities={"z": 0.5, "a": 0.5}).choice == "z"


@given(st.lists(st.floats(0, 1), min_size=2, max_size=30).filter(lambda weights: sum(weights) > 1e-3))
def test_score_and_confidence_stay_in_range(weights):
    answer = ScoreAnswer.of(range(len(weights)), [weight / math.fsum(weights) for weight in weights])
    assert 0 <= answer.score <= len(weights) - 1 + 1e-9
    assert 0 <= answer.confidence <= 1


def test_levels_come_in_numeric_order():
    keys = sorted(map(str, range(11)))
    answer = ScoreAnswer(probabilities={key: float(key == "10") for key in keys}, legend={key: key for key in keys})
    assert answer.levels == [str(level) for level in range(11)]
    assert answer.score == 10


def test_an_accessor_says_whether_an_answer_is_absent_or_of_another_type():
    decision = Decision(provider="p", model=None, scale="estimate", answers={"late": NoulAnswer(0.2)})
    assert decision.noul("late").noul == 0.2
    with pytest.raises(InputError, match="no answer 'team'"):
        decision.choice("team")
    with pytest.raises(InputError, match="'late' is a noul, not a score"):
        decision.score("late")


def test_details_and_explanations_join_the_json_and_replace_nothing():
    extras = {"details": {"revision": "abc", "scale": "other"}, "explanations": {"late": [1]}}
    response = Decision(provider="p", model="m", scale="estimate", answers={"late": NoulAnswer(1)}, **extras).to_dict()
    assert (response["revision"], response["scale"]) == ("abc", "estimate")
    assert response["answers"] == {"late": {"type": "noul", "noul": 1.0, "explain": [1]}}


def test_the_three_kinds_of_failure_are_distinct():
    kinds = (InputError, ReplyError, TransportError)
    assert [[issubclass(a, b) for b in kinds].count(True) for a in kinds] == [1, 1, 1]


def test_deciding_imports_nothing_heavy():
    code = "import sys; from ranker import decide; print(*{'httpx', 'yaml', 'numpy', 'asyncio'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
