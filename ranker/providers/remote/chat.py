"""Any server of OpenAI's chat format that gives log-probabilities. The word that it generates is never read."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ranker.base.background import side_by_side
from ranker.base.errors import ReplyError
from ranker.base.judgment import Scale
from ranker.decisions.decider import decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, as_text
from ranker.decisions.reading import unusable_answer
from ranker.providers.lm.ballot import LIMITS, Poll
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.cache import Replies
from ranker.providers.remote.chat_server import ChatServer, Letters, Payload
from ranker.providers.spending import Estimate


class ChatDecider:
    """Puts the ballots of `lm` to a server, and reads how likely each letter was as the first token."""

    name = "chat"
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None) -> None:
        self._options, self.model = options, os.fspath(options.model) if options.model else None
        # Ollama reads 4,096 tokens unless told otherwise.
        self.limits = replace(LIMITS, question_tokens=2048, concurrency=options.concurrency)
        self._server = ChatServer("--provider chat", self.model, options, dry_run)

    def check_affordable(self, requests: Sequence[Request]) -> int:
        """Hold what the cache lacks to the budget."""
        plans = map(self._plan, requests)
        return self._server.service.check_affordable(one for *_, payloads in plans for one in payloads.values())

    def decide(self, request: Request) -> Decision:
        """Send each rendering that the cache lacks in a request of its own."""
        poll, replies, payloads = self._plan(request)

        def ask(at: int) -> None:
            name, order, _ = poll.turns[at]

            def read(reply: Any) -> list[Letters]:
                try:
                    return [self._server.letters(reply, len(order))]
                except ReplyError as error:
                    raise unusable_answer(self.name, name, error) from None

            replies.add([at], *self._server.exchange(payloads[at], read, [Letters(self.model, [0.0] * len(order), [])]))

        side_by_side(ask, list(payloads), self.limits.concurrency)
        readings = [replies.known[at] for at in range(len(poll.turns))]
        notes = [{"unlisted": reading.unlisted} for reading in readings]
        answers, explanations = poll.count([reading.log_probabilities for reading in readings], notes)
        more = {"details": {"permutations": self._options.permutations}, "explanations": explanations}
        return decision_by(self, answers, model=replies.model, usage=replies.usage, requests=len(payloads), **more)

    def _plan(self, request: Request) -> tuple[Poll, Replies[Letters], dict[int, Payload]]:
        """Return the turns, what the cache has of them, and a payload for each that it lacks."""
        poll = Poll(request, self._options.permutations)
        server = self._server
        state = as_text(request.state)
        turns = poll.turns
        items = [[turn.rendering, self._options.no_prefill] for turn in turns]
        replies = server.service.replies(
            request.state, items, Letters, lambda at, one: one.checked(len(turns[at].order))
        )
        return poll, replies, {at: server.for_a_letter(f"{state}\n\n{turns[at].rendering}") for at in replies.missing}
