import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranker import Choice, Noul, decide
from ranker.base.errors import InputError
from ranker.decisions.answers import softmax
from ranker.models import published
from ranker.models.loader import ModelLoader
from ranker.models.runtime import Model
from ranker.providers.options import ProviderOptions
from tests.decisions import contract
from tests.decisions.several import decide_each

FAST = {"provider": "local", "model": "fast", "threads": 1}
TRADES = {
    "plumber": "pipes, taps and drains",
    "electrician": "wiring, sockets and lights",
    "lock_smith": None,
    "roofer": "tiles and gutters",
    "gardener": "lawns and hedges",
}


def trade(state, options=TRADES, **more):
    return decide(state, {"trade": Choice("Who should come?", options)}, **FAST, **more)


class TestFast(contract.DeciderContract):
    @pytest.fixture
    def options(self):
        return FAST


@pytest.mark.parametrize(
    ("state", "expected"),
    [("The toilet is overflowing.", "plumber"), ("My key snapped.", "lock_smith"), ("Mow the grass.", "gardener")],
)
def test_chooses_by_meaning_with_no_word_shared(state, expected):
    assert trade(state).choice("trade").choice == expected


def test_fit_tells_being_torn_from_having_no_option():
    torn = trade("The taps drip and the sockets spark.").choice("trade")
    outside = trade("Who composed the Goldberg Variations?").choice("trade")
    assert torn.confidence < trade("The taps drip.").choice("trade").confidence
    assert outside.fit < 0.5 < torn.fit


@settings(max_examples=25)
@given(st.permutations(list(TRADES)))
def test_reordering_options_changes_no_bit(names):
    state = "Water drips through the ceiling lamp."
    first, second = trade(state).choice("trade"), trade(state, {name: TRADES[name] for name in names}).choice("trade")
    assert list(second.probabilities) == names
    assert (second.probabilities, second.fit, second.confidence) == (first.probabilities, first.fit, first.confidence)


def test_order_does_not_matter_between_options_that_join_to_one_text():
    options = {"plumber": "pipes and taps", "plumber: pipes and taps": None, "roofer": "tiles"}
    first, second = (
        trade("The taps drip.", dict(items)).choice("trade") for items in (options.items(), reversed(options.items()))
    )
    assert (second.probabilities, second.fit) == (first.probabilities, first.fit)
    # Only the first has a name and a description that are compared apart.
    shown = trade("Pipes and taps.", options, explain=True).explanations["trade"]["options"]
    assert shown["plumber"]["similarity"] > shown["plumber: pipes and taps"]["similarity"]


def test_a_short_spelling_of_a_precision_is_the_long_one():
    spelled = [ProviderOptions(precision=short).precision for short in ("f32", "f16", "bf16")]
    assert spelled == ["float32", "float16", "bfloat16"]


@given(st.lists(st.floats(-800, 800), min_size=2, max_size=40))
def test_softmax_is_exact_in_any_order(logits):
    assert softmax(logits[::-1])[::-1] == softmax(logits)
    assert sum(softmax(logits)) == pytest.approx(1)


def test_options_that_read_alike_tie_and_the_first_wins():
    answer = trade("My key snapped.", ["lock_smith", "lock smith"]).choice("trade")
    assert answer.probabilities == {"lock_smith": 0.5, "lock smith": 0.5}
    assert answer.choice == "lock_smith"


def test_options_are_embedded_once_for_all_states(monkeypatch):
    runs, run = [], Model._run_one
    monkeypatch.setattr(Model, "_run_one", lambda model, tokens: runs.append(tokens) or run(model, tokens))
    question = {"room": Choice("Which room?", [f"room number {n}" for n in range(30)])}
    first, _, again = decide_each(["the ninth room", "the room next to it", "the ninth room"], question, **FAST)
    assert len(runs) == 2 * 30 + 2
    assert again == first


def test_the_end_of_a_long_state_is_read():
    state = "The minutes of the last meeting were approved. " * 80 + "The taps leak and the drains are blocked. " * 9
    assert trade(state).choice("trade").choice == "plumber"


def test_explain_shows_what_each_option_was_given():
    shown = trade("The toilet is overflowing.", explain=True).to_dict()["answers"]["trade"]["explain"]["options"]
    assert list(shown) == list(TRADES)
    assert max(shown, key=lambda name: shown[name]["similarity"]) == "plumber"


def test_another_script_is_warned_of(caplog):
    trade("The toilet is overflowing.")
    assert "another script" not in caplog.text
    trade("水龙头漏水了")
    assert "another script" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "fast"}, "answers only choice"),
        ({"model": "multilingual"}, "choose balanced or fast"),
        ({"model": "some/model"}, "pass --provider lm"),
        ({"revision": "main"}, "pins its own revisions"),
        ({"precision": "float16"}, "cannot run in float16"),
        ({"precision": "bf16"}, "cannot run in bfloat16 on cpu; use --precision int8 or float32"),
    ],
)
def test_refusals_come_before_any_model_loads(monkeypatch, options, message):
    monkeypatch.setattr(ModelLoader, "load", lambda *_: pytest.fail("a model was loaded"))
    with pytest.raises(InputError, match=message):
        decide("It leaks.", {"leak": Noul("Does it leak?")}, provider="local", **options)


def test_the_decide_command_takes_another_provider(cli):
    request = {"state": "Mow the grass.", "questions": {"trade": Choice("Who should come?", TRADES).to_dict()}}
    done = cli("decide", "--request", "-", "--provider", "local", "--model", "fast", stdin=json.dumps(request))
    response = json.loads(done.stdout)
    assert response == trade("Mow the grass.").to_dict()
    assert (response["model"], response["scale"]) == (published.EMBEDDER.name, "estimate")
