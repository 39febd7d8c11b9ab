"""Any server of OpenAI's chat format that gives log-probabilities. The word that it generates is never read."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ranker.base.checks import finite
from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Scale, Usage
from ranker.decisions.decider import Limits, unusable_answer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, as_text
from ranker.providers.lm.ballot import CUE, LETTERS, Ballot, Order, answer, combine, explanation
from ranker.providers.options import ProviderOptions
from ranker.providers.parallel import side_by_side
from ranker.providers.remote.endpoint import resolve
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate

# The most that OpenAI, Ollama and vLLM as it comes will list.
_LISTED_TOKENS = 20
# Servers write -9999 or the lowest float for "impossible", and one of those would outvote every other rotation.
_LEAST_LOG_PROBABILITY = -50.0
# A server takes these in a message for its template's own tokens. A space inside makes them ordinary text.
_CONTROL = re.compile(
    r"<[|｜][^\s<>]{1,40}>|<[^\s<>]{1,40}\|>|<(?:(?:start|end)_of_turn|[be]os|/?s|/?think)>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)


class _Turn(NamedTuple):
    """One question in one order, which is one request."""

    name: str
    order: Order
    rendering: str


class _Reading(NamedTuple):
    #: One for each offered letter.
    log_probabilities: list[float]
    #: The letters that the server did not list, whose numbers are upper bounds.
    unlisted: list[str]
    model: str | None


class ChatDecider:
    """Puts the ballots of `lm` to a server, and reads how likely each letter was as the first token."""

    name = "chat"
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        self._options, self.model = options, os.fspath(options.model) if options.model else None
        self.limits = Limits(
            max_options=len(LETTERS),
            max_levels=len(LETTERS),
            # Ollama reads 4,096 tokens unless told otherwise, and drops the rest without a word.
            question_tokens=2048,
            concurrency=options.concurrency,
        )
        if options.base_url is None:
            raise InputError("--provider chat needs the server's address; pass --baseUrl http://127.0.0.1:8080, say")
        endpoint = resolve(options.base_url, _route, options.api_key, hosted={}, variable="RANKER_CHAT_API_KEY")
        self._service = Service(self.name, self.model, endpoint, options, dry_run)

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Hold what the cache lacks to the budget."""

        def payloads() -> Iterator[Any]:
            for request in requests:
                turns = self._turns(request)
                known = self._cached(request.state, turns)
                yield from (self._payload(request.state, turn) for at, turn in enumerate(turns) if at not in known)

        return self._service.check_affordable(payloads())

    def decide(self, request: Request) -> Decision:
        """Send each rendering that the cache lacks in a request of its own."""
        turns = self._turns(request)
        readings = self._cached(request.state, turns)
        unknown = [at for at in range(len(turns)) if at not in readings]
        fresh = side_by_side(lambda at: self._ask(request.state, turns[at]), unknown, self.limits.concurrency)
        readings |= {at: reading for at, (reading, _) in zip(unknown, fresh, strict=True)}
        answers, explanations = {}, {}
        for name, question in request.questions.items():
            own = [(turn.order, readings[at]) for at, turn in enumerate(turns) if turn.name == name]
            log_scores = [dict(zip(order, reading.log_probabilities, strict=True)) for order, reading in own]
            answers[name] = answer(question, combine(log_scores))
            if request.explain:
                explanations[name] = explanation(Ballot.of(question), log_scores)
                for shown, (_, reading) in zip(explanations[name]["orders"], own, strict=True):
                    shown["unlisted"] = reading.unlisted
        return Decision(
            provider=self.name,
            model=", ".join(sorted({reading.model for reading in readings.values() if reading.model})) or None,
            scale=self.scale,
            answers=answers,
            usage=sum((usage for _, usage in fresh), Usage()),
            details={"permutations": self._options.permutations},
            explanations=explanations,
            requests=len(unknown),
        )

    def _turns(self, request: Request) -> list[_Turn]:
        ballots = {name: Ballot.of(question) for name, question in request.questions.items()}
        return [
            _Turn(name, order, ballot.rendering(order))
            for name, ballot in ballots.items()
            for order in ballot.orders(self._options.permutations)
        ]

    def _payload(self, state: Any, turn: _Turn) -> dict[str, Any]:
        text = _CONTROL.sub(lambda token: f"{token[0][0]} {token[0][1:]}", f"{as_text(state)}\n\n{turn.rendering}")
        messages = [{"role": "user", "content": text}]
        payload: dict[str, Any] = {"model": self.model} if self.model else {}
        payload |= {"messages": messages, "max_tokens": 1, "temperature": 0}
        payload |= {"logprobs": True, "top_logprobs": _LISTED_TOKENS}
        if not self._options.no_prefill:
            # Left to itself, a model opens with a word or with its thoughts. vLLM goes on from the cue only if told.
            messages.append({"role": "assistant", "content": CUE})
            payload |= {"continue_final_message": True, "add_generation_prompt": False}
            payload |= {"chat_template_kwargs": {"enable_thinking": False}}
        return payload

    def _cache_items(self, turns: Sequence[_Turn]) -> list[Any]:
        return [[turn.rendering, self._options.no_prefill] for turn in turns]

    def _cached(self, state: Any, turns: Sequence[_Turn]) -> dict[int, _Reading]:
        def read(at: int, entry: Any) -> _Reading:
            numbers = [finite(entry["log_probabilities"][n], "a log-probability") for n in range(len(turns[at].order))]
            return _Reading(numbers, list(entry["unlisted"]), entry["model"] and str(entry["model"]))

        return self._service.cache.get(state, self._cache_items(turns), read)

    def _ask(self, state: Any, turn: _Turn) -> tuple[_Reading, Usage]:
        answered = self._service.exchange(self._payload(state, turn), lambda reply: self._read(reply, turn))
        if answered is None:
            return _Reading([0.0] * len(turn.order), [], self.model), Usage()
        self._service.cache.put(state, self._cache_items([turn]), [answered[0]._asdict()])
        return answered

    def _read(self, reply: Any, turn: _Turn) -> _Reading:
        if not isinstance(reply, dict) or not reply.get("choices"):
            raise self._service.malformed("has no choices")
        letters = LETTERS[: len(turn.order)]
        try:
            listed = _first_tokens(reply)
            # "A" and " A" are one answer.
            chances = {
                letter: math.fsum(chance for token, chance in listed if token.strip() == letter) for letter in letters
            }
            if not any(chances.values()):
                raise ReplyError(
                    f"none of the letters A to {letters[-1]} is among the model's {len(listed)} likeliest first "
                    "tokens; choose a model that follows instructions and does not think first"
                )
        except ReplyError as error:
            raise unusable_answer(self.name, turn.name, error) from None
        # A letter that is not listed is no likelier than the last that is, nor than all that is left over.
        left_over = 1 - math.fsum(chance for _, chance in listed)
        bound = min(min(chance for _, chance in listed), left_over if left_over > 0 else 1)
        return _Reading(
            [math.log(chance or bound) for chance in chances.values()],
            [letter for letter, chance in chances.items() if not chance],
            self._service.model_in(reply) or self.model,
        )


def _first_tokens(reply: Any) -> list[tuple[str, float]]:
    """Return the tokens that could have come first, each with its probability."""
    try:
        entries = reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
        listed = [(str(entry["token"]), finite(entry["logprob"], "a log-probability")) for entry in entries]
    except (LookupError, TypeError):
        listed = []
    # A list of one is only the generated word.
    if len(listed) < 2:
        raise ReplyError(
            "the server gave no log-probabilities for the tokens that could come first; "
            "use one that supports logprobs and top_logprobs, such as llama.cpp, vLLM, or Ollama from 0.12.11"
        )
    if any(number > 1e-3 for _, number in listed):
        raise ReplyError("a log-probability is above 0; have the server give log-probabilities, not logits")
    return [(token, math.exp(max(number, _LEAST_LOG_PROBABILITY))) for token, number in listed]


def _route(path: str) -> str:
    return (path.removesuffix("/chat/completions") or "/v1") + "/chat/completions"
