"""The default local decider, which needs the reader."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranker import Choice, Noul, Score, decide
from tests.decisions import contract
from tests.test_docs import examples

BALANCED = {"provider": "local", "threads": 1}
SPORTS = ["tennis", "rowing", "chess", "boxing", "cycling", "golf"]
LEVELS = ["disgusting", "acceptable", "delicious"]


def answer(state, question, **options):
    return decide(state, {"q": question}, **BALANCED | options).answers["q"]


class TestBalanced(contract.DeciderContract):
    @pytest.fixture
    def options(self):
        return BALANCED


def test_a_noul_tells_yes_from_no_on_one_topic():
    question = Noul("Are dogs allowed?")
    assert answer("Dogs are banned here.", question).noul < 0.5 < answer("Dogs are welcome here.", question).noul


def test_descriptions_decide_a_noul_that_says_nothing_by_itself():
    state, fruit, cars = "I ate an apple and a pear.", "it is about fruit", "it is about cars"
    assert answer(state, Noul("Keep it?", cars, fruit)).noul < 0.5 < answer(state, Noul("Keep it?", fruit, cars)).noul


def test_scores_rise_with_the_state():
    states = ["I spat it out. Vile.", "It was all right, I suppose.", "The best meal of my life!"]
    low, middle, high = (answer(state, Score("How was the food?", LEVELS)).score for state in states)
    assert low < middle < high
    assert high - low > 1


def test_the_reader_heeds_the_question():
    state, cities = "We flew from Oslo to Lima.", ["Oslo", "Lima"]
    start, end = (answer(state, Choice(f"Where did the flight {verb}?", cities)) for verb in ("start", "land"))
    assert start.probabilities["Oslo"] > 2 * end.probabilities["Oslo"]


def test_fit_is_low_when_no_option_applies():
    question = Choice("Which sport?", SPORTS)
    inside = answer("She served an ace at Wimbledon.", question)
    assert inside.choice == "tennis"
    assert answer("The invoice is overdue.", question).fit < 0.5 < inside.fit


@pytest.fixture(scope="module")
def in_given_order():
    return answer("He knocked his rival out.", Choice("Which sport?", SPORTS))


@settings(max_examples=4)
@given(st.permutations(SPORTS))
def test_reordering_options_changes_no_bit_on_any_threads(in_given_order, sports):
    assert answer("He knocked his rival out.", Choice("Which sport?", sports), threads=2) == in_given_order


def test_reversing_levels_mirrors_every_bit():
    forward, backward = (answer("Tasty.", Score("How was the food?", levels)) for levels in (LEVELS, LEVELS[::-1]))
    assert list(forward.probabilities.values()) == list(backward.probabilities.values())[::-1]


def test_a_repeated_request_gives_the_same_response():
    questions = {"q": Score("How cold is it?", ["warm", "icy"])}
    first, second = (decide("It snows.", questions, **BALANCED, explain=True).to_dict() for _ in range(2))
    assert first == second
    assert list(first["answers"]["q"]["explain"]["levels"]) == ["0", "1"]


def test_the_manuals_examples_run(clone, capsys):
    [script], [program] = (examples("docs/decisions.md", language, "Local deciders") for language in ("sh", "python"))
    printed = subprocess.run(["bash", "-ec", script], check=True, capture_output=True, encoding="utf-8").stdout
    assert '"choice": "returns"' in printed and '"forward_passes": 9' in printed
    exec(program, {})
    assert capsys.readouterr().out == "plumber\nnobody\n"
