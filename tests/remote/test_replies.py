import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError, ReplyError
from ranker.decisions.questions import Choice, Noul, Score
from ranker.pipeline.calls import decide
from ranker.providers.remote.rounding import absorb
from tests.decisions.contract import JSON_QUESTIONS, JSON_STATE, QUESTIONS, STATE
from tests.remote.scripted import Response


def edit(alias, **fields):
    return lambda reply: reply["answers"][alias].update(fields)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda reply: reply["answers"].pop("q1"), "'desk': the answer is missing"),
        (lambda reply: reply["answers"].update(q9={"type": "noul", "noul": 1}), "extra answer"),
        (lambda reply: reply["answers"].update(q0=0.5), "'fault': it is not an object"),
        (lambda reply: reply.update(answers=[]), "answers by name"),
        (lambda reply: reply.pop("answers"), "has no answers"),
        (lambda reply: reply.update(x_debug=math.nan), "holds NaN"),
        (edit("q0", type="choice"), "'fault': its type is not noul"),
        (edit("q0", noul=math.nan), "'fault': the noul is nan"),
        (edit("q0", noul=None), "'fault': the noul is missing"),
        (edit("q0", noul=True), "'fault': the noul is bool"),
        (edit("q0", noul="0.5"), "'fault': the noul is str"),
        (edit("q0", noul=10**400), "'fault': the noul is int"),
        (edit("q0", noul=1.2), "'fault': the noul is 1.2"),
        (edit("q1", probabilities=None), "'desk': it has no probabilities"),
        (edit("q1", probabilities={"Repairs": 0.5, "orders": 0.5}), "'desk'.*exactly the 3 options"),
        (edit("q1", probabilities={"Repairs": 0.5, "orders": 0.5, "café": 0.2}), "'desk'.*sum to 1.2"),
        (edit("q1", probabilities={"Repairs": 0, "orders": 0, "café": 0}), "'desk'.*sum to 0"),
        (edit("q1", probabilities={"Repairs": 1.2, "orders": -0.2, "café": 0}), "'desk'.*from 0 to 1"),
        (edit("q1", probabilities={"Repairs": 0.9, "orders": 0.1, "café": 0}, choice="orders"), "'desk'.*highest"),
        (edit("q1", choice=["orders"]), "'desk'.*not one of the options"),
        (edit("q2", score=2.5), "'risk': its score"),
        (edit("q2", legend={"1": "a", "2": "b", "3": "c"}), "'risk': its legend"),
    ],
)
def test_a_corrupt_answer_fails_the_call_and_is_not_cached(server, jev, tmp_path, change, said):
    server.tamper(change)
    with pytest.raises(ReplyError, match=said):
        decide(STATE, QUESTIONS, **jev, cache=tmp_path)
    assert len(server.received) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (b"<!DOCTYPE html><title>Sign in</title>", "HTML, not JSON"),
        (b'{"answers": {"q0"', "not valid JSON"),
        (b"", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b"null", "has no answers"),
        (b'{"answers": {"q0": {"type": "noul", "noul": 0, "noul": 1}}}', "two values"),
    ],
    ids=range(7),
)
def test_a_body_in_another_format_is_a_reply_error(server, jev, body, said):
    server.answer = Response(body)
    with pytest.raises(ReplyError, match=said):
        decide(STATE, {"fault": QUESTIONS["fault"]}, **jev)


@pytest.mark.parametrize(
    ("given_", "best", "near_uniform"),
    [
        ([0.0] * 200 + [0.6] + [0.0] * 54, 200, False),
        ([0.0] * 255, 0, True),
        ([0.01] * 130 + [0.3] + [0] * 124, 130, False),
    ],
)
def test_two_decimals_over_255_options_are_absorbed_without_inventing_certainty(
    server, jev, given_, best, near_uniform
):
    names = [f"option {n}" for n in range(255)]
    server.tamper(edit("q0", probabilities=dict(zip(names, given_, strict=True)), choice=names[best], nearUniform=None))
    answer = decide(STATE, {"pick": Choice("Which?", names)}, **jev).choice("pick")
    assert (answer.choice, answer.near_uniform, answer.provider_confidence) == (names[best], near_uniform, 0.5)
    assert math.fsum(answer.probabilities.values()) == pytest.approx(1, abs=1e-9)
    assert list(answer.probabilities.values()) == pytest.approx(given_, abs=0.0055)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=255).filter(lambda weights: sum(weights) > 0.01))
def test_any_rounded_distribution_is_absorbed_within_its_rounding(weights):
    rounded = [round(weight / sum(weights), 2) for weight in weights]
    exact = absorb(rounded, 0.005)
    assert math.fsum(exact) == pytest.approx(1, abs=1e-9)
    assert exact == pytest.approx(rounded, abs=0.0051)
    assert min(exact) >= 0


@pytest.mark.parametrize(
    ("fields", "scale"),
    [
        ({}, "probability"),
        ({"calibrated": None}, "probability"),
        ({"calibrated": 0}, "probability"),
        ({"calibrated": False}, "estimate"),
        ({"model": "typesafe/jev-1.13"}, "probability"),
        ({"model": "qwen3", "calibrated": True}, "estimate"),
        ({"model": "jevcompat-mock-0.1"}, "estimate"),
    ],
)
def test_only_a_jev_model_that_does_not_deny_it_is_calibrated(server, jev, fields, scale):
    server.tamper(lambda reply: reply.update(fields))
    decision = decide(STATE, QUESTIONS, **jev)
    assert (decision.scale, decision.calibrated) == (scale, scale == "probability")
    assert decision.model == fields.get("model", "jev-1.14.0")


def test_usage_is_optional_and_a_cost_appears_only_when_reported(server, jev):
    server.tamper(lambda reply: reply.pop("usage"))
    assert decide(STATE, QUESTIONS, **jev).to_dict()["usage"] == {"input_tokens": 0, "output_tokens": 0}
    server.tamper(lambda reply: reply.update(usage={"input_tokens": 7.0, "cost": 0.002}))
    assert decide(STATE, QUESTIONS, **jev).to_dict()["usage"] == {"input_tokens": 7, "output_tokens": 0, "cost": 0.002}


@pytest.mark.parametrize("provider", ["jev", "openai"])
def test_no_service_sees_a_name(server, provider):
    decide("text \ud800", {"secret_name": Noul("Is it?")}, provider=provider, base_url=server.url)
    assert "secret_name" not in str(server.received[0].body)


def test_jev_gets_structure_and_other_models_get_strings(server, jev):
    decide(JSON_STATE, JSON_QUESTIONS, **jev)
    decide(7, JSON_QUESTIONS, **jev, model="qwen3")
    to_jev, to_other = (sent.body for sent in server.received)
    assert set(to_jev) == {"model", "state", "questions"}
    assert (to_jev["state"], to_other["state"]) == (JSON_STATE, "7")
    assert to_jev["questions"]["q1"]["criteria"]["orders"] == ["new", "late"]
    assert to_other["questions"]["q1"]["criteria"]["orders"] == '["new","late"]'
    one_sided = {"type": "noul", "instructions": '{"ask":"Is a fault reported?"}\nYes means: ["broken"]'}
    assert to_jev["questions"]["q0"] == one_sided


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda answers: answers.__setitem__(0, {"type": "refusal", "name": "q0"}), "'fault': the model refused"),
        (lambda answers: answers.pop(1), "'desk': the answer is missing"),
        (lambda answers: answers.append(answers[0]), "extra answer"),
        (lambda answers: answers.append(3), "list of objects"),
        (lambda answers: answers[0].update(type="score"), "'fault': its type is not predicate"),
        (lambda answers: answers[1]["probabilities"][0].update(value=True), "'desk'.*values offered"),
        (lambda answers: answers[2]["probabilities"][0].update(value=1), "'risk'.*two probabilities"),
    ],
)
def test_an_openai_refusal_or_corrupt_answer_fails_the_call(server, change, said):
    server.tamper(lambda reply: change(reply["answers"]))
    with pytest.raises(ReplyError, match=said):
        decide(STATE, QUESTIONS, provider="openai", base_url=server.url)


def test_openai_answers_are_estimates_and_need_no_names(server):
    options = {"provider": "openai", "base_url": server.url}
    named = decide(STATE, QUESTIONS, **options)
    server.tamper(lambda reply: [answer.update(name=None) for answer in reply["answers"]])
    assert decide(STATE, QUESTIONS, **options) == named
    assert named.scale == "estimate"


@pytest.mark.parametrize(
    ("provider", "questions", "said"),
    [
        ("openai", {f"n{n}": Noul("Is it?") for n in range(401)}, "openai takes at most 400 questions"),
        ("jev", {"fine": Score("How?", list("abcdefghijk"))}, "jev .* score question 'fine'.* at most 10 levels"),
        ("rerank", QUESTIONS, "rerank only ranks"),
    ],
)
def test_what_a_service_cannot_take_is_not_sent(server, provider, questions, said):
    with pytest.raises(InputError, match=said):
        decide(STATE, questions, provider=provider, base_url=server.url)
    assert server.received == []
