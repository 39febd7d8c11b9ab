"""The `lm` decider: it generates nothing, and reads how likely each answer letter is as the next token."""

import importlib.util
import os
import re
from dataclasses import replace

from ranker.base.errors import InputError, missing_extra
from ranker.base.judgment import Scale
from ranker.decisions.decider import decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Request, as_text
from ranker.models.cores import allowed_cores
from ranker.providers.lm.ballot import LIMITS, Poll
from ranker.providers.lm.prompts import Prompts
from ranker.providers.local.presets import PRESETS
from ranker.providers.options import ProviderOptions

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_DEFAULT_REVISION = "31b70e2e869a7173562077fd711b654946d38674"
_HUB_NAME = re.compile(r"(?!.*(--|\.\.|\.git$))(\w[\w.-]*/)?\w([\w.-]{0,94}\w)?", re.ASCII)


class LanguageModelDecider:
    """Answers with any causal language model from the hub or a folder, which loads on first use."""

    name = "lm"
    scale: Scale = "estimate"
    # A model's length is unknown until it loads, so a ranking's questions are cut to fit the shortest in use.
    limits = replace(LIMITS, question_tokens=1024)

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
        from ranker.providers.lm.runtime import load

        options = self._options
        state = as_text(request.state)
        model = load(self.model, self._revision, options.device, self._precision)
        poll = Poll(request, options.permutations)
        prompts = Prompts(self.model, model.tokenizer, options.chat_template)
        letters = prompts.letters(max(len(turn.order) for turn in poll.turns))
        encoded = [prompts.fitting(state, turn, model.window_tokens) for turn in poll.turns]
        rows, usage = model.next_token(prompts.head(state), encoded, letters, options.threads or allowed_cores())
        answers, explanations = poll.count(rows)
        details = {
            "revision": model.revision,
            "chat_template": prompts.chat,
            "precision": self._precision,
            # A calibration replaces these two.
            "temperature": 1.0,
            "calibration": None,
            "permutations": options.permutations,
        }
        return decision_by(self, answers, usage=usage, details=details, explanations=explanations)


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
