"""The System One format, as TypeSafe's clients send and read it."""

import contextlib
import datetime
import functools
from typing import Annotated, Any, Literal

from pydantic import Field

from ranker.base.errors import InputError
from ranker.decisions.answers import Answer, ChoiceAnswer, ScoreAnswer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import as_text
from ranker.server.fields import Body
from ranker.server.service import Service

_Text = str | dict[str, Any] | list[Any]
_CHARS_A_PIECE = 1500
_STARTED = datetime.date.today().isoformat()
# The format lets the criteria speak for themselves, whereas a decider always gets instructions.
_INSTRUCTIONS = {
    "noul": "Is this true of the text?",
    "choice": "Which option fits the text best?",
    "score": "Which level fits the text best?",
}


class NoulCriteria(Body):
    true: _Text | None = None
    false: _Text | None = None


class NoulQuestion(Body):
    type: Literal["noul"]
    instructions: _Text | None = None
    criteria: NoulCriteria | None = Field(None, description="what yes and no mean; needed without instructions")


class ChoiceQuestion(Body):
    type: Literal["choice"]
    instructions: _Text | None = None
    criteria: dict[str, _Text | None] = Field(min_length=1, description="the options, from name to description")


class ScoreQuestion(Body):
    type: Literal["score"]
    instructions: _Text | None = None
    criteria: list[_Text] = Field(min_length=1, description="the levels, lowest first")


_Question = Annotated[NoulQuestion | ChoiceQuestion | ScoreQuestion, Field(discriminator="type")]


class SystemOneRequest(Body):
    """A state and named questions. Other fields are ignored."""

    state: _Text = Field(examples=["The kettle leaks."])
    questions: dict[str, _Question] = Field(min_length=1, examples=[{"q": {"type": "noul", "instructions": "Broken?"}}])
    model: str | None = Field(None, description="selects nothing; the reply names the model that answered")
    assets: dict[str, Any] | None = Field(None, description="refused unless empty, since no model here sees images")


@functools.lru_cache(1)
def models(service: Service) -> dict[str, Any]:
    """List the models, in System One's format."""
    ranks = service.scorer.model or service.scorer.name
    decides = None
    with contextlib.suppress(InputError):
        decides = service.ranker.answerer().decider.model
    uses = {decides: "Answers typed questions."} if decides else {}
    uses[ranks] = "Answers typed questions, and ranks." if ranks == decides else "Ranks."
    return {"models": [{"name": name, "description": use, "release_date": _STARTED} for name, use in uses.items()]}


def decide(service: Service, body: SystemOneRequest) -> dict[str, Any]:
    """Answer typed questions in System One's format. Fields that it lacks start with `x_`, but for `calibrated`."""
    if service.scorer.name == "bm25":
        raise InputError("this server runs bm25, which gives no probabilities; start it with --provider local")
    if body.assets:
        raise InputError("this server reads only text, and would answer without seeing the assets; leave them out")
    settled = {name: answer for name, asked in body.questions.items() if (answer := _only_answer(asked))}
    questions = {name: _question(asked) for name, asked in body.questions.items() if name not in settled}
    outcomes = sum(1 if isinstance(asked, NoulQuestion) else len(asked.criteria) for asked in body.questions.values())
    # A model reads the state anew for each question, and long text a piece at a time.
    pieces = (len(as_text(body.state)) * len(questions) + len(as_text(questions))) // _CHARS_A_PIECE
    what = "the nouls, options, levels and pieces of text"
    service.judged_limit.check(outcomes + pieces, what, "ask less, or shorten the state")
    if questions:
        decision = service.ranker.decide(body.state, questions, explain=False)
    else:
        model = models(service)["models"][0]["name"]
        decision = Decision(provider=service.scorer.name, model=model, scale="estimate", answers={})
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
    ours = answer.to_dict()
    values = {name: ours[name] for name in ("type", answer.type, "probabilities", "legend") if name in ours}
    if isinstance(answer, ChoiceAnswer):
        even = 1 / len(answer.scores)
        values["probabilities"] = ours["scores"]
        values["confidence"] = max(0.0, (max(answer.scores.values()) - even) / (1 - even))
        values |= {"x_near_uniform": answer.near_uniform} | ({} if answer.fit is None else {"x_fit": answer.fit})
    elif isinstance(answer, ScoreAnswer):
        chances = list(answer.probabilities.values())
        likeliest, middle = chances.index(max(chances)), (len(chances) - 1) / 2
        spread = sum(chance * abs(level - likeliest) for level, chance in enumerate(chances))
        even_spread = sum(abs(level - middle) for level in range(len(chances))) / len(chances)
        values["confidence"] = max(0.0, 1 - spread / even_spread)
    return values
