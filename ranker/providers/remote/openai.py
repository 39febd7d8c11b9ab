"""OpenAI's Decisions API."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ranker.base.errors import InputError, ReplyError
from ranker.decisions.answers import Answer, NoulAnswer
from ranker.decisions.decider import Limits
from ranker.decisions.questions import Choice, Noul, Question, Score, as_text
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.decider import RemoteDecider, with_sides
from ranker.providers.remote.endpoint import Endpoint, chosen_address
from ranker.providers.remote.rounding import distributed
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate

_KEY = "OPENAI_API_KEY"
# No context size is published. These are modest, and a request that overflows is halved.
_LIMITS = Limits(max_questions=400, max_options=255, window_tokens=56_000, question_tokens=28_000)
_TYPES = {"noul": "predicate", "choice": "choice", "score": "score"}


class OpenAiDecider(RemoteDecider):
    """The service makes no claim of calibration, so its numbers are estimates."""

    name = "openai"
    scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        self.model = os.fspath(options.model or "gpt-6-luna")
        self.limits = replace(_LIMITS, concurrency=options.concurrency)
        if options.broker_url and options.base_url is None:
            raise InputError("--brokerUrl is for --provider jev; give openai a proxy's address as --baseUrl")
        address = chosen_address(options.base_url, "OPENAI_BASE_URL", "https://api.openai.com/v1")
        endpoint = Endpoint(address, _route, options.api_key, {"api.openai.com": _KEY}, _KEY)
        self._service = Service(self.name, self.model, endpoint, options, dry_run)

    def _payload(self, state: Any, questions: Mapping[str, Question]) -> Any:
        asked = [{"type": _TYPES[one.type], "name": name, **_fields(one)} for name, one in questions.items()]
        return {"model": self.model, "input": as_text(state), "questions": asked}

    def _by_name(self, answers: Any) -> Mapping[str, Any]:
        if not isinstance(answers, list) or not all(isinstance(answer, dict) for answer in answers):
            raise self._service.malformed("does not give its answers as a list of objects")
        # Answers come in the questions' order, and need not repeat their names.
        named = {str(answer.get("name") or f"q{number}"): answer for number, answer in enumerate(answers)}
        if len(named) < len(answers):
            raise self._service.malformed("has an extra answer, to a question that it had answered")
        return named

    def _answer(self, question: Question, stated: Mapping[str, Any]) -> Answer:
        if stated.get("type") == "refusal":
            raise ReplyError("the model refused it; reword the question or leave out the text")
        if stated.get("type") != _TYPES[question.type]:
            raise ReplyError(f"its type is not {_TYPES[question.type]}")
        if isinstance(question, Noul):
            return NoulAnswer(stated.get("probability"))  # type: ignore[arg-type]
        entries, kind = stated.get("probabilities"), str if isinstance(question, Choice) else int
        if not isinstance(entries, list) or not all(
            isinstance(entry, dict) and type(entry.get("value")) is kind for entry in entries
        ):
            raise ReplyError("its probabilities are not a list of the values offered")
        probabilities = {str(entry["value"]): entry.get("probability") for entry in entries}
        if len(probabilities) < len(entries):
            raise ReplyError("it gives two probabilities for one value")
        return distributed(question, probabilities, stated)


def _fields(question: Question) -> dict[str, Any]:
    if isinstance(question, Noul):
        return {"instructions": with_sides(question)}
    instructions = as_text(question.instructions)
    if isinstance(question, Score):
        return {"instructions": instructions, "levels": [{"label": as_text(level)} for level in question.levels]}
    choices = [
        {"value": name} | ({} if about is None else {"description": as_text(about)})
        for name, about in question.options.items()
    ]
    return {"instructions": instructions, "choices": choices}


def _route(path: str) -> str:
    return (path.removesuffix("/decisions") or "/v1") + "/decisions"
