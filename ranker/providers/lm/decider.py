"""The `lm` decider: it generates nothing, and reads how likely each answer letter is as the next token."""

import importlib.util
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ranker.base.errors import InputError, missing_extra
from ranker.base.judgment import Scale, Usage
from ranker.decisions.decider import Limits
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, as_text
from ranker.models.cores import allowed_cores
from ranker.providers.lm.ballot import LETTERS, Ballot, answer, combine, explanation
from ranker.providers.lm.prompts import Prompts
from ranker.providers.local.presets import PRESETS
from ranker.providers.options import ProviderOptions

if TYPE_CHECKING:
    from ranker.providers.lm.runtime import LanguageModel

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_DEFAULT_REVISION = "31b70e2e869a7173562077fd711b654946d38674"
_HUB_NAME = re.compile(r"(?!.*(--|\.\.|\.git$))(\w[\w.-]*/)?\w([\w.-]{0,94}\w)?", re.ASCII)
# Text runs at about four characters a token. Far past that it is refused unread, since encoding it takes long.
_MOST_CHARS_A_TOKEN = 32


class LanguageModelDecider:
    """Answers with any causal language model from the hub or a folder, which loads on first use."""

    name = "lm"
    scale: Scale = "estimate"
    # A model's length is unknown until it loads, so a ranking's questions are cut to fit the shortest in use.
    limits = Limits(max_options=len(LETTERS), max_levels=len(LETTERS), question_tokens=1024)

    def __init__(self, options: ProviderOptions) -> None:
        self._options = options
        self.model = DEFAULT_MODEL if options.model is None else os.fspath(options.model)
        _check_model(self.model, options.revision)
        self._revision = options.revision or (_DEFAULT_REVISION if self.model == DEFAULT_MODEL else None)
        # Most processors have no arithmetic for the short formats, and are several times slower in them.
        self._precision = options.precision or ("float32" if options.device == "cpu" else "bfloat16")
        if self._precision == "int8":
            raise InputError("--provider lm cannot run in int8; use --precision float32, bfloat16 or float16")
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise missing_extra("--provider lm", "lm")

    def decide(self, request: Request) -> Decision:
        """Answer every question. Every rendering is checked before any is run."""
        model = self._load()
        ballots = {name: Ballot.of(question) for name, question in request.questions.items()}
        log_scores, usage = self.log_scores(as_text(request.state), ballots)
        explained = ballots if request.explain else {}
        return Decision(
            provider=self.name,
            model=self.model,
            scale=self.scale,
            answers={name: answer(question, combine(log_scores[name])) for name, question in request.questions.items()},
            usage=usage,
            details={
                "revision": model.revision,
                "chat_template": self._prompts(model).chat,
                "precision": self._precision,
                # A calibration replaces these two.
                "temperature": 1.0,
                "calibration": None,
                "permutations": self._options.permutations,
            },
            explanations={name: explanation(ballot, log_scores[name]) for name, ballot in explained.items()},
        )

    def log_scores(self, state: str, ballots: Mapping[str, Ballot]) -> tuple[dict[str, list[dict[str, float]]], Usage]:
        """Return, for each ballot and each of its orders, the log-probability of each outcome's letter."""
        model = self._load()
        prompts = self._prompts(model)
        letters = prompts.letters(max(len(ballot.texts) for ballot in ballots.values()))
        turns = [(name, order) for name in ballots for order in ballots[name].orders(self._options.permutations)]
        encoded = [_fitting(model, prompts, state, ballots[name].rendering(order), name) for name, order in turns]
        rows, usage = model.next_token(prompts.head(state), encoded, letters, self._options.threads or allowed_cores())
        log_scores: dict[str, list[dict[str, float]]] = {name: [] for name in ballots}
        for (name, order), row in zip(turns, rows, strict=True):
            log_scores[name].append(dict(zip(order, row, strict=False)))
        return log_scores, usage

    def _load(self) -> "LanguageModel":
        from ranker.providers.lm.runtime import load

        return load(self.model, self._revision, self._options.device, self._precision)

    def _prompts(self, model: "LanguageModel") -> Prompts:
        return Prompts(self.model, model.tokenizer, self._options.chat_template)


def _check_model(name: str, revision: str | None) -> None:
    if os.path.isdir(name):
        if revision is not None:
            raise InputError(f"the folder {name} has no revisions; leave out --revision")
    elif name in PRESETS:
        raise InputError(f"{name} is a preset of --provider local; pass that, or name a causal language model")
    elif not _HUB_NAME.fullmatch(name):
        raise InputError(
            f"the model {name!r:.80} is not a folder or a hub name; check the path, or try {DEFAULT_MODEL}"
        )


def _fitting(model: "LanguageModel", prompts: Prompts, state: str, rendering: str, name: str) -> list[int]:
    size = f"{len(state) + len(rendering):,} characters"
    if len(state) + len(rendering) <= model.window_tokens * _MOST_CHARS_A_TOKEN:
        ids = prompts.whole(state, rendering)
        if len(ids) <= model.window_tokens:
            return ids
        size = f"{len(ids):,} tokens"
    raise InputError(
        f"the state and question {name!r:.60} come to {size}, and {model.name} reads at most "
        f"{model.window_tokens:,} tokens; shorten them, or choose a model that reads more"
    )
