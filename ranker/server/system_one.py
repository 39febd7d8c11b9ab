"""The System One format, as TypeSafe's clients send and read it."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from ranker.base.errors import InputError
from ranker.decisions.answers import Answer, ChoiceAnswer, ScoreAnswer
from ranker.decisions.questions import as_text
from ranker.server.fields import Body
from ranker.server.refusals import too_large
from ranker.server.service import Service

_Text = str | dict[str, Any] | list[Any]
_CHARS_A_PIECE = 1500
# The format lets the criteria speak for themselves, whereas a decider always gets instructions.
_INSTRUCTIONS = {
    "noul": "Is this true of the text?",
    "choice": "Which option fits the text best?",
    "score": "Which level fits the text best?",
}


class NoulCriteria(Body):
    """What yes and no mean."""

    true: _Text | None = None
    false: _Text | None = None


class NoulQuestion(Body):
    """A yes/no question. It needs instructions or a described side."""

    type: Literal["noul"]
    instructions: _Text | None = None
    criteria: NoulCriteria | None = None


class ChoiceQuestion(Body):
    """One of the options, from name to description."""

    type: Literal["choice"]
    instructions: _Text | None = None
    criteria: dict[str, _Text | None] = Field(min_length=1)


class ScoreQuestion(Body):
    """A position on ordered levels, lowest first."""

    type: Literal["score"]
    instructions: _Text | None = None
    criteria: list[_Text] = Field(min_length=1)


_Question = NoulQuestion | ChoiceQuestion | ScoreQuestion


class SystemOneRequest(Body):
    """A state and named questions. Other fields are ignored."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"state": "The kettle leaks.", "questions": {"fault": {"type": "noul", "instructions": "A fault?"}}}
            ]
        }
    )

    state: _Text
    questions: dict[str, Annotated[_Question, Field(discriminator="type")]] = Field(min_length=1)
    model: str | None = Field(None, description="selects nothing; the reply names the model that answered")
    assets: dict[str, Any] | None = Field(None, description="refused unless empty, since no model here sees images")


def decide(service: Service, body: SystemOneRequest) -> dict[str, Any]:
    """Return one answer a question. Fields that the format lacks start with `x_`, but for `calibrated`."""
    if service.scorer.name == "bm25":
        raise InputError("this server runs bm25, which gives no probabilities; start it with --provider local")
    if body.assets:
        raise InputError("this server reads only text, and would answer without seeing the assets; leave them out")
    settled = {name: answer for name, asked in body.questions.items() if (answer := _only_answer(asked))}
    questions = {name: _question(asked) for name, asked in body.questions.items() if name not in settled}
    outcomes = sum(1 if isinstance(asked, NoulQuestion) else len(asked.criteria) for asked in body.questions.values())
    # A model reads the state anew for each question, and long text a piece at a time.
    pieces = (len(as_text(body.state)) * len(questions) + len(as_text(questions))) // _CHARS_A_PIECE
    if outcomes + pieces > service.options.max_judged:
        what = "the nouls, options, levels and pieces of text"
        raise too_large(what, service.options.max_judged, "--maxJudged", "ask less, or shorten the state")
    if not questions:
        return {
            "model": next(iter(service.models)),
            "answers": settled,
            "usage": {"input_tokens": 0, "output_tokens": 0},
            "calibrated": False,
            "x_provider": service.scorer.name,
            "x_scale": "estimate",
        }
    decision = service.decide(body.state, questions)
    return {
        "model": decision.model or decision.provider,
        "answers": {name: settled.get(name) or _answer(decision.answers[name]) for name in body.questions},
        "usage": {"input_tokens": decision.usage.input_tokens, "output_tokens": decision.usage.output_tokens},
        # Clients take a reply that lacks this for a calibrated one.
        "calibrated": decision.calibrated,
        "x_provider": decision.provider,
        "x_scale": decision.scale,
    }


def _only_answer(asked: _Question) -> dict[str, Any] | None:
    """Return the answer to a question with one outcome, which the format allows and no model need be asked."""
    if isinstance(asked, NoulQuestion) or len(asked.criteria) > 1:
        return None
    [outcome], certain = asked.criteria, {"type": asked.type, "confidence": 1.0}
    if isinstance(asked, ChoiceQuestion):
        return certain | {"choice": outcome, "probabilities": {outcome: 1.0}, "x_near_uniform": True}
    return certain | {"score": 0.0, "probabilities": {"0": 1.0}, "legend": {"0": outcome}}


def _question(asked: _Question) -> dict[str, Any]:
    criteria: Any = asked.criteria
    if isinstance(criteria, NoulCriteria):
        criteria = {side: meaning for side, meaning in criteria if meaning}
    instructions = asked.instructions or (_INSTRUCTIONS[asked.type] if criteria else None)
    return {"type": asked.type, "instructions": instructions, "criteria": criteria}


def _answer(answer: Answer) -> dict[str, Any]:
    """Return an answer with the format's own `confidence`, since its clients' thresholds assume that one."""
    if isinstance(answer, ChoiceAnswer):
        even = 1 / len(answer.scores)
        values = {
            "type": answer.type,
            "choice": answer.choice,
            "probabilities": dict(answer.scores),
            "confidence": max(0.0, (max(answer.scores.values()) - even) / (1 - even)),
            "x_near_uniform": answer.near_uniform,
        }
        return values if answer.fit is None else values | {"x_fit": answer.fit}
    if isinstance(answer, ScoreAnswer):
        chances = list(answer.probabilities.values())
        likeliest, middle = chances.index(max(chances)), (len(chances) - 1) / 2
        spread = sum(chance * abs(level - likeliest) for level, chance in enumerate(chances))
        even_spread = sum(abs(level - middle) for level in range(len(chances))) / len(chances)
        return {
            "type": answer.type,
            "score": answer.score,
            "probabilities": dict(answer.probabilities),
            "legend": dict(answer.legend),
            "confidence": max(0.0, 1 - spread / even_spread),
        }
    return answer.to_dict()
