"""The System One format: TypeSafe's Jev, OpenRouter, and local servers that speak it."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ranker.base.errors import ReplyError
from ranker.decisions.answers import Answer, NoulAnswer
from ranker.decisions.decider import Limits
from ranker.decisions.questions import Noul, Question, Score, as_text, outcomes
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.decider import RemoteDecider, with_sides
from ranker.providers.remote.endpoint import Endpoint, chosen_address, environment
from ranker.providers.remote.rounding import distributed
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate

_HOSTED = {
    "api.typesafe.ai": "TYPESAFE_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "ai-gateway.vercel.sh": "AI_GATEWAY_API_KEY",
}
# Ollama and vLLM take 64 questions. Jev takes 64k tokens, and 32k for the state and one question.
_LIMITS = Limits(max_options=255, max_levels=10, window_questions=64, window_tokens=56_000, question_tokens=28_000)
_JEV_MODEL = re.compile(r"(~?typesafe(-ai)?/)?jev($|[-:@])", re.IGNORECASE)


class JevDecider(RemoteDecider):
    """Sends only `model`, `state` and `questions`, since some servers refuse any other field."""

    name = "jev"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        self.model = os.fspath(options.model or environment("TYPESAFE_DEFAULT_MODEL") or "jev-latest")
        self._is_jev = bool(_JEV_MODEL.match(self.model))
        self.scale = "probability" if self._is_jev else "estimate"
        self.limits = replace(_LIMITS, concurrency=options.concurrency)
        self._service = Service(self.name, self.model, _endpoint(options), options, dry_run)

    def _payload(self, state: Any, questions: Mapping[str, Question]) -> Any:
        asked = {name: self._question(question) for name, question in questions.items()}
        return {"model": self.model, "state": _structured(state), "questions": asked}

    def _question(self, question: Question) -> dict[str, Any]:
        # Jev reads structured text as it is. Servers of other models may take only strings.
        text = _structured if self._is_jev else as_text
        form = {"type": question.type, "instructions": text(question.instructions)}
        criteria = {name: None if about is None else text(about) for name, about in outcomes(question).items()}
        if not isinstance(question, Noul):
            return form | {"criteria": list(criteria.values()) if isinstance(question, Score) else criteria}
        if None not in criteria.values():
            return form | {"criteria": {"true": criteria["true"], "false": criteria["false"]}}
        # OpenRouter refuses criteria with one side.
        return form | {"instructions": with_sides(question)} if any(criteria.values()) else form

    def _by_name(self, answers: Any) -> Mapping[str, Any]:
        if not isinstance(answers, dict):
            raise self._service.malformed("does not give its answers by name")
        return answers

    def _answer(self, question: Question, stated: Mapping[str, Any]) -> Answer:
        if stated.get("type") != question.type:
            raise ReplyError(f"its type is not {question.type}")
        if isinstance(question, Noul):
            return NoulAnswer(stated.get("noul"))  # type: ignore[arg-type]
        legend = stated.get("legend") if isinstance(question, Score) else None
        if legend is not None and (not isinstance(legend, dict) or set(legend) != set(outcomes(question))):
            raise ReplyError("its legend does not number the levels offered from 0")
        return distributed(question, stated.get("probabilities"), stated)

    def _calibrated(self, reply: Mapping[str, Any], model: str) -> bool:
        # Speaking the format proves nothing, so the model that answered must be Jev.
        return bool(_JEV_MODEL.match(model)) and reply.get("calibrated") is not False


def _endpoint(options: ProviderOptions) -> Endpoint:
    broker = chosen_address(options.broker_url, "AUX4_INFERENCE_BROKER_URL", "")
    # Whoever half names a broker does not want their text to go to the default host.
    broker_meant = broker or options.broker_url is not None or options.broker_token
    if options.broker_url or (broker_meant and options.base_url is None):
        flags = ("--brokerUrl", "--brokerToken")
        return Endpoint(broker, _route, options.broker_token, {}, "AUX4_INFERENCE_BROKER_TOKEN", flags)
    address = chosen_address(options.base_url, "TYPESAFE_BASE_URL", "https://api.typesafe.ai")
    return Endpoint(address, _route, options.api_key, _HOSTED, "TYPESAFE_API_KEY")


def _route(path: str) -> str:
    return path.removesuffix("/systemone").removesuffix("/v1") + "/v1/systemone"


def _structured(value: Any) -> Any:
    return value if isinstance(value, Mapping | list | tuple) else as_text(value)
