"""What the local models make of each outcome of a question. No model ever sees two outcomes together."""

import functools
from collections.abc import Sequence

from ranker.base.errors import InputError
from ranker.models.embedder import similarity
from ranker.models.loader import ModelLoader
from ranker.models.reader import yes_logits
from ranker.models.runtime import Model
from ranker.models.spec import ModelSpec
from ranker.providers.parallel import side_by_side

# Each follows the state. They did best of four wordings on benchmarks/decision_examples.yaml.
_OPTION = "\n\nQuestion: {question}\nAnswer: {outcome}\n\nIs this answer correct? yes or no"
_LEVEL = (
    '\n\nBased on the text above, can we conclude that the answer to "{question}" is "{outcome}"?'
    "\n\nOPTIONS:\n- yes\n- no"
)
_NOUL = "\n\nBased on the text above, answer yes or no: {question}"
_SIDE = "\n\nQuestion: {question}\nBased on the text above, is it true that {outcome}? Answer yes or no."

# The reader likes some wordings whatever the state. Its verdict on a state that says nothing measures that
# (Zhao et al. 2021, "Calibrate Before Use"), and this share of it is taken off.
_BLANK_STATE = "N/A"
_OPTION_BLANK_SHARE, _LEVEL_BLANK_SHARE = 0.5, 1.0


class Outcomes:
    """Readings of one state. `tokens` counts what they stand for, remembered ones included."""

    def __init__(self, state: str, loader: ModelLoader, reader: ModelSpec | None) -> None:
        self._state, self._loader, self._reader = state, loader, reader
        self.tokens = 0

    def similarities(self, embedder: ModelSpec, texts: Sequence[str]) -> dict[str, float]:
        """Return each text's cosine with the state. Texts are embedded once for all states."""
        cosines, tokens = similarity(self._loader.load(embedder), self._state, texts, self._loader.threads)
        self.tokens += tokens
        return dict(zip(texts, cosines, strict=True))

    def options(self, question: str, texts: Sequence[str]) -> list[float]:
        """Return the reader's support for each option, in log-odds."""
        return self._support([_OPTION.format(question=question, outcome=text) for text in texts], _OPTION_BLANK_SHARE)

    def levels(self, question: str, texts: Sequence[str]) -> list[float]:
        """Return the reader's support for each level, in log-odds."""
        return self._support([_LEVEL.format(question=question, outcome=text) for text in texts], _LEVEL_BLANK_SHARE)

    def noul(self, question: str, sides: Sequence[str]) -> list[float]:
        """Return the reader's support for yes, and then for each description of a side, in log-odds."""
        described = (_SIDE.format(question=question, outcome=side) for side in sides)
        return self._support([_NOUL.format(question=question), *described], 0)

    def _support(self, prompts: list[str], blank_share: float) -> list[float]:
        if self._reader is None:
            raise InputError("--model fast has no reader, so it answers only a choice; leave out --model")
        model, threads = self._loader.load(self._reader), self._loader.threads
        # Prompts run side by side, and the pieces of a long state get the threads that are left over.
        spare = max(1, threads // len(prompts))

        def read(prompt: str) -> tuple[float, int]:
            logit, tokens = _verdict(model, self._state, prompt, spare)
            blank, blank_tokens = _blank_verdict(model, prompt) if blank_share else (0.0, 0)
            return logit - blank_share * blank, tokens + blank_tokens

        readings = side_by_side(read, prompts, threads)
        self.tokens += sum(tokens for _, tokens in readings)
        return [support for support, _ in readings]


def _verdict(model: Model, state: str, prompt: str, threads: int) -> tuple[float, int]:
    [logit], tokens = yes_logits(model, "", [state], prompt, threads)
    return logit, tokens


@functools.lru_cache(maxsize=1024)
def _blank_verdict(model: Model, prompt: str) -> tuple[float, int]:
    return _verdict(model, _BLANK_STATE, prompt, 1)
