"""Any server of OpenAI's chat format that gives log-probabilities. The word that it generates is never read."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ranker.base.checks import finite
from ranker.base.errors import ReplyError
from ranker.base.judgment import Scale, Usage
from ranker.decisions.decider import Limits, unusable_answer
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, as_text
from ranker.providers.lm.ballot import LETTERS, Ballot, Order, answer, combine, explanation
from ranker.providers.options import ProviderOptions
from ranker.providers.parallel import side_by_side
from ranker.providers.remote.chat_server import ChatServer, Letters, Payload
from ranker.providers.spending import Estimate


class _Turn(NamedTuple):
    """One question in one order, which is one request."""

    name: str
    order: Order
    rendering: str


class ChatDecider:
    """Puts the ballots of `lm` to a server, and reads how likely each letter was as the first token."""

    name = "chat"
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        self._options, self.model = options, os.fspath(options.model) if options.model else None
        self.limits = Limits(
            max_options=len(LETTERS),
            max_levels=len(LETTERS),
            # Ollama reads 4,096 tokens unless told otherwise.
            question_tokens=2048,
            concurrency=options.concurrency,
        )
        self._server = ChatServer("--provider chat", self.model, options, dry_run)

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Hold what the cache lacks to the budget."""

        def payloads() -> Iterator[Any]:
            for request in requests:
                turns = self._turns(request)
                known = self._cached(request.state, turns)
                yield from (self._payload(request.state, turn) for at, turn in enumerate(turns) if at not in known)

        return self._server.service.check_affordable(payloads())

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

    def _payload(self, state: Any, turn: _Turn) -> Payload:
        return self._server.for_a_letter(f"{as_text(state)}\n\n{turn.rendering}")

    def _cache_items(self, turns: Sequence[_Turn]) -> list[Any]:
        return [[turn.rendering, self._options.no_prefill] for turn in turns]

    def _cached(self, state: Any, turns: Sequence[_Turn]) -> dict[int, Letters]:
        def read(at: int, entry: Any) -> Letters:
            numbers = [finite(entry["log_probabilities"][n], "a log-probability") for n in range(len(turns[at].order))]
            return Letters(numbers, list(entry["unlisted"]), entry["model"] and str(entry["model"])).checked()

        return self._server.service.cache.get(state, self._cache_items(turns), read)

    def _ask(self, state: Any, turn: _Turn) -> tuple[Letters, Usage]:
        def read(reply: Any) -> Letters:
            try:
                return self._server.letters(reply, len(turn.order)).checked()
            except ReplyError as error:
                raise unusable_answer(self.name, turn.name, error) from None

        answered = self._server.exchange(self._payload(state, turn), read)
        if answered is None:
            return Letters([0.0] * len(turn.order), [], self.model), Usage()
        self._server.service.cache.put(state, self._cache_items([turn]), [answered[0]._asdict()])
        return answered
