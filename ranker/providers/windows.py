"""Cut work into requests that fit a provider, and cut again when it says that one does not."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from ranker.base.background import side_by_side
from ranker.base.errors import TransportError
from ranker.decisions.decider import Decider, ask
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Question, Request, as_text
from ranker.providers.spending import Metered

T = TypeVar("T")
R = TypeVar("R")

# English runs at about four bytes a token and other scripts at fewer, so this errs towards too many.
_BYTES_PER_TOKEN = 3


class Overflow(TransportError):
    """A provider refused a request as too large. Smaller ones may pass."""


def estimate_tokens(text: str | bytes) -> int:
    """Return a generous guess at a text's tokens. The services publish no tokenizer."""
    size = len(text.encode(errors="replace") if isinstance(text, str) else text)
    return -(-size // _BYTES_PER_TOKEN)


def least(*limits: int | None) -> float:
    """Return the tightest of the limits that are set."""
    return min(math.inf if limit is None else limit for limit in limits)


def pack(sizes: Mapping[T, int], most_items: float, most_size: float) -> list[list[T]]:
    """Return runs of items within both limits. An item that is too large by itself stands alone."""
    windows: list[list[T]] = []
    used = 0
    for item, size in sizes.items():
        if not windows or len(windows[-1]) == most_items or used + size > most_size:
            windows.append([])
            used = 0
        windows[-1].append(item)
        used += size
    return windows


def send_all(send: Callable[[Sequence[T]], R], windows: Sequence[Sequence[T]], concurrency: int) -> list[R]:
    """Return what `send` gives for each window, or for its halves in turn wherever it overflows."""

    def halving(window: Sequence[T]) -> list[R]:
        try:
            return [send(window)]
        except Overflow as error:
            if len(window) == 1:
                raise Overflow(f"{error} (this was a single block: lower --maxBlockChars)") from error
        middle = len(window) // 2
        return halving(window[:middle]) + halving(window[middle:])

    return [result for results in side_by_side(halving, windows, concurrency) for result in results]


class Windows:
    """Puts questions about one state to a decider, within its limits."""

    def __init__(self, decider: Decider, state: str) -> None:
        self._decider = decider
        self._limits = decider.limits
        self._state = state

    def fits(self, question: Question) -> bool:
        """Tell whether there is room for one question beside the state."""
        return _tokens(question) <= self._room(self._limits.question_tokens)

    def that_fit(self, texts: Sequence[str], about: Callable[[Sequence[str]], Question]) -> Sequence[str]:
        """Return the first texts, as many as one question `about` them has room for, and at least one."""
        return next((texts[:n] for n in range(len(texts), 1, -1) if self.fits(about(texts[:n]))), texts[:1])

    def cut(self, questions: Mapping[str, Question], most: int | None = None) -> list[list[str]]:
        """Return the questions' names, a list a request. `most` replaces the decider's own size of window."""
        sizes = {name: _tokens(question) for name, question in questions.items()}
        return pack(sizes, least(most or self._limits.window_questions, self._limits.max_questions), self._room())

    def ask(self, questions: Mapping[str, Question]) -> Decision:
        """Return the decision of one request."""
        return ask(self._decider, Request(self._state, questions))

    def ask_all(
        self, questions: Mapping[str, Question], most: int | None = None, then: Question | None = None
    ) -> list[Decision]:
        """Return the decisions of as many requests as it takes. The budget must also last for the question `then`."""
        windows = self.cut(questions, most)
        decider = self._decider
        plan = [Request(self._state, {name: questions[name] for name in window}) for window in windows]
        if isinstance(decider, Metered) and decider.check_affordable(plan) and then:
            decider.check_affordable([*plan, Request(self._state, {"then": then})])
        return send_all(lambda names: self.ask({n: questions[n] for n in names}), windows, self._limits.concurrency)

    def _room(self, limit: int | None = None) -> float:
        return least(limit, self._limits.window_tokens) - estimate_tokens(self._state)


def _tokens(question: Question) -> int:
    return estimate_tokens(as_text(question.to_dict()))
