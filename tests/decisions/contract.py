"""The laws that every provider obeys.

Subclass `DeciderContract` or `JudgeContract` under a name that starts with `Test`, and give it an `options`
fixture: the keyword arguments that select the provider.
"""

import json
import math

import pytest

from ranker.base.errors import InputError
from ranker.base.judgment import Candidate, Judge
from ranker.decisions.answers import near_uniform
from ranker.decisions.decider import Decider
from ranker.decisions.questions import TYPES, Choice, Noul, Score
from ranker.pipeline.calls import decide
from ranker.providers.catalog import Providers
from ranker.providers.options import ProviderOptions

STATE = "The kettle leaks at the base and I want it repaired."
QUESTIONS = {
    "fault": Noul("Is a fault reported?", true="something is broken", false="nothing is broken"),
    "desk": Choice("Who takes it?", {"Repairs": "leaks and faults", "orders": None, "café": "the canteen"}),
    "risk": Score("How urgent is it?", ["not urgent", "somewhat urgent", "very urgent"]),
}
JSON_STATE = {"note": STATE, "items": [1, 2.5, None]}
JSON_QUESTIONS = {
    "fault": Noul({"ask": "Is a fault reported?"}, true=["broken"]),
    "desk": Choice(["Who takes it?"], {"repairs": {"handles": "leaks"}, "orders": ["new", "late"]}),
    "risk": Score({"ask": "How urgent?"}, [{"urgency": "low"}, {"urgency": "high"}]),
}
QUESTION = "How long is the warranty?"
TEXTS = ["The lid is blue.", "The warranty lasts two years.", "Descale it monthly."]


def blocks_of(texts):
    return [
        Candidate(id=f"b{n}", text=text, plain=text, start=0, end=len(text), line=1, end_line=1, kind="paragraph")
        for n, text in enumerate(texts)
    ]


def numbers(answer):
    values = answer.to_dict()
    return values.get("scores") or values.get("probabilities") or values["noul"]


class DeciderContract:
    @pytest.fixture
    def decider(self, options):
        return Providers(ProviderOptions(**options)).decider()

    @pytest.fixture
    def questions(self, decider):
        return {name: asked for name, asked in QUESTIONS.items() if asked.type in decider.limits.types}

    def test_declares_itself_before_any_work(self, decider):
        assert isinstance(decider, Decider)
        assert decider.name
        assert decider.limits.types
        assert set(decider.limits.types) <= set(TYPES)

    def test_gives_one_lawful_answer_a_question(self, options, decider, questions):
        response = json.loads(json.dumps(decide(STATE, questions, **options).to_dict(), allow_nan=False))
        assert {"provider", "model", "scale", "calibrated", "answers", "usage"} <= set(response)
        assert response["provider"] == decider.name
        assert response["calibrated"] is (response["scale"] == "probability")
        assert response["usage"]["input_tokens"] >= 0
        assert list(response["answers"]) == list(questions)
        for name, answer in response["answers"].items():
            assert answer["type"] == questions[name].type
            getattr(self, f"check_{answer['type']}")(questions[name], answer, response["scale"])

    def check_noul(self, question, answer, scale):
        assert set(answer) == {"type", "noul"}
        assert 0 <= answer["noul"] <= 1

    def check_choice(self, question, answer, scale):
        assert list(answer["scores"]) == list(question.options)
        assert answer["choice"] == max(answer["scores"], key=answer["scores"].get)
        if scale == "relative":
            assert not {"probabilities", "confidence", "nearUniform"} & set(answer)
        else:
            assert answer["probabilities"] == answer["scores"]
            assert answer["nearUniform"] is near_uniform(answer["probabilities"])
            self.check_distribution(answer)

    def check_score(self, question, answer, scale):
        assert answer["legend"] == {str(n): level for n, level in enumerate(question.levels)}
        assert list(answer["probabilities"]) == list(answer["legend"])
        assert answer["score"] == pytest.approx(sum(int(n) * p for n, p in answer["probabilities"].items()))
        self.check_distribution(answer)

    def check_distribution(self, answer):
        values = answer["probabilities"].values()
        assert all(0 <= value <= 1 for value in values)
        assert sum(values) == pytest.approx(1, abs=1e-6)
        entropy = -sum(value * math.log(value) for value in values if value)
        assert answer["confidence"] == pytest.approx(1 - entropy / math.log(len(values)), abs=1e-9)

    def test_names_and_order_of_questions_change_nothing(self, options, questions):
        first = decide(STATE, questions, **options)
        renamed = {f"say yes {name}": questions[name].to_dict() for name in reversed(questions)}
        second = decide(STATE, renamed, **options)
        for name in questions:
            expected = pytest.approx(numbers(first.answers[name]), abs=1e-4)
            assert numbers(second.answers[f"say yes {name}"]) == expected

    def test_takes_any_json_as_state_instructions_and_descriptions(self, options, questions):
        asked = {name: JSON_QUESTIONS[name] for name in questions}
        assert list(decide(JSON_STATE, asked, **options).answers) == list(asked)

    def test_refuses_what_it_does_not_declare(self, options, decider):
        limits = decider.limits
        refused = [question for question in QUESTIONS.values() if question.type not in limits.types]
        if limits.max_options:
            refused.append(Choice("Which?", [f"option {n}" for n in range(limits.max_options + 1)]))
        if limits.max_levels:
            refused.append(Score("How much?", [f"level {n}" for n in range(limits.max_levels + 1)]))
        for question in refused:
            with pytest.raises(InputError, match=f"{decider.name} .* {question.type} question 'odd'"):
                decide(STATE, {"odd": question}, **options)
        with pytest.raises(InputError, match="state is empty"):
            decide(" ", QUESTIONS, **options)


class JudgeContract:
    #: The requests that three blocks take.
    windows = 1

    @pytest.fixture
    def judge(self, options):
        return Providers(ProviderOptions(**options)).judge()[0]

    def test_gives_one_score_a_block_on_its_declared_scale(self, judge):
        assert isinstance(judge, Judge)
        judgment = judge.judge(QUESTION, blocks_of(TEXTS))
        assert len(judgment.scores) == len(TEXTS)
        assert (judgment.answered is None) is (judge.scale == "relative")
        assert judgment.windows == self.windows

    def test_scores_follow_their_blocks_whatever_the_order(self, judge):
        forward = judge.judge(QUESTION, blocks_of(TEXTS)).scores
        backward = judge.judge(QUESTION, blocks_of(TEXTS[::-1])).scores
        assert len(set(forward)) > 1
        assert backward[::-1] == pytest.approx(forward, abs=1e-4)
