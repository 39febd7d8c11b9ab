"""The `local` and `gemma` deciders: each option or level is scored on its own, so their order cannot matter."""

import functools
import logging
import math
import os
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from ranker.base.background import side_by_side
from ranker.base.errors import InputError, ProviderError
from ranker.base.judgment import Scale, Usage
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer, softmax
from ranker.decisions.decider import Limits, decision_by
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Request, Score, as_text
from ranker.models import published
from ranker.models.embedder import Embedder, similarity
from ranker.models.naming import named
from ranker.models.reader import yes_logits
from ranker.models.runtime import Model
from ranker.models.spec import ModelSpec
from ranker.providers.local.scripts import in_another_script
from ranker.providers.options import ProviderOptions

#: Log-odds for a unit of each signal, as printed by `python -m benchmarks.fit_decisions`.
WEIGHTS: dict[str, dict[str, dict[str, float]]] = {
    "balanced": {
        "choice": {"similarity": 7.82, "framed": 13.47, "support": 1.33},
        "fit": {"similarity": 7.12, "framed": 3.98, "support": 2.04, "log_options": -0.2, "bias": 1.41},
        "score": {"support": 0.85},
        "noul": {"support": 1.34, "sides": 1.06},
    },
    "fast": {
        "choice": {"similarity": 7.98, "framed": 18.53},
        "fit": {"similarity": 5.43, "framed": 11.43, "log_options": -0.73, "bias": -0.08},
    },
}
# The reader is far slower than the embedder, so it reads only the closest options.
_OPTIONS_READ = 4
_READ_ENGLISH = set(published.ALL) - {published.MULTILINGUAL_EMBEDDER}

_GEMMA = ModelSpec("google/embeddinggemma-300m", None, "embed"), ModelSpec("google/gemma-3-1b-it", None, "read")
# An embedder, and any reader. Gemma's borrow the weights that were fitted for the others.
_PRESETS: dict[str, dict[str, tuple[ModelSpec, ...]]] = {
    # MPNet picks 0.7 of the sample choices with many options right, where the judge's embedder picks 0.55.
    "local": {"balanced": (published.LARGE_EMBEDDER, published.READER), "fast": (published.EMBEDDER,)},
    "gemma": {"balanced": _GEMMA, "fast": _GEMMA[:1]},
}

# Each follows the state. They did best of four wordings on benchmarks/decision_examples.yaml.
_OPTION = "\n\nQuestion: {}\nAnswer: {}\n\nIs this answer correct? yes or no"
_LEVEL = '\n\nBased on the text above, can we conclude that the answer to "{}" is "{}"?\n\nOPTIONS:\n- yes\n- no'
_NOUL = "\n\nBased on the text above, answer yes or no: {}"
_SIDE = "\n\nQuestion: {}\nBased on the text above, is it true that {}? Answer yes or no."
# The reader likes some wordings whatever the state. Its verdict on a state that says nothing measures that
# (Zhao et al. 2021, "Calibrate Before Use"), and this share of it is taken off.
_BLANK_STATE, _OPTION_BLANK_SHARE, _LEVEL_BLANK_SHARE = "N/A", 0.5, 1.0

_log = logging.getLogger("ranker")


class LocalDecider:
    """Answers with an embedder and the default judge's reader, which load on first use. `fast` has no reader.

    Its methods add the tokens that they read, remembered ones included, to the list `tokens`.
    """

    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions) -> None:
        self.name, preset = options.provider, "balanced" if options.model is None else os.fspath(options.model)
        if preset not in WEIGHTS:
            raise InputError(
                f"--provider {self.name} makes no decisions with the model {preset!r:.80}; choose "
                f"{' or '.join(WEIGHTS)}, name an --embedder or a --reader, or pass --provider lm for a language model"
            )
        if options.revision is not None:
            raise InputError(f"the preset {preset} pins its own revisions; leave out --revision")
        self._loader, self._weights, self._reads = options.model_loader(), WEIGHTS[preset], preset == "balanced"
        if options.reader is not None and not self._reads:
            raise InputError(f"--model {preset} has no reader to replace; leave out --model or --reader")
        chosen = zip(_PRESETS[self.name][preset], (options.embedder, options.reader), strict=False)
        self._specs = tuple(spec if name is None else named(name, spec.task) for spec, name in chosen)
        # Unlike a choice between options, `fit` rests on the level of each signal, which is a model's own.
        self._knows_fit = self._specs == _PRESETS["local"][preset]
        self.model = "+".join(spec.name for spec in self._specs)
        self.embedder = Embedder(self._specs[0], self._loader)
        # Similarity tells topics apart, but not yes from no, nor much from little.
        self.limits = Limits() if self._reads else Limits(types=(Choice.type,))

    def decide(self, request: Request) -> Decision:
        """Answer every question."""
        state, revision = as_text(request.state), "+".join(map(self._revision, self._specs))
        if _READ_ENGLISH.intersection(self._specs) and in_another_script([state]):
            _log.warning("the local models read English, and this state is in another script; try --provider lm")
        tokens: list[int] = []
        ways: dict[str, Any] = {"choice": self._choice, "score": self._score, "noul": self._noul}
        answered = {name: ways[question.type](state, question, tokens) for name, question in request.questions.items()}
        answers = {name: answer for name, (answer, _) in answered.items()}
        shown = {name: signals for name, (_, signals) in answered.items() if request.explain}
        return decision_by(self, answers, usage=Usage(sum(tokens)), details={"revision": revision}, explanations=shown)

    def _revision(self, spec: ModelSpec) -> str:
        """Return which weights answer. A model that is not pinned is loaded to tell."""
        try:
            return str(spec.revision) if spec in published.ALL else self._loader.load(spec).prepared.revision
        except ProviderError as error:
            if spec not in _GEMMA:
                raise
            raise ProviderError(
                f"{error} (Gemma models are gated, so a download needs their terms accepted and HF_TOKEN set; "
                "no other model is used in their place, and --provider local needs no account)"
            ) from error

    def _choice(self, state: str, question: Choice, tokens: list[int]) -> tuple[Answer, Any]:
        instructions = as_text(question.instructions)
        parts = {
            name: [name.replace("_", " "), *([] if about is None else [as_text(about)])]
            for name, about in question.options.items()
        }
        texts = {name: ": ".join(option) for name, option in parts.items()}
        framed = {name: f"{instructions} {text}" for name, text in texts.items()}
        compared, stretch = list({*chain(*parts.values(), framed.values())}), self.embedder.stretch
        found, count = similarity(self.embedder.model, state, compared, self._loader.threads)
        cosines = {text: stretch * cosine for text, cosine in zip(compared, found, strict=True)}
        tokens.append(count)
        # Either a name or a description may be the telling one, and embedded together they blur each other.
        signals = {
            name: {"similarity": max(cosines[part] for part in parts[name]), "framed": cosines[framed[name]]}
            for name in parts
        }
        if self._reads:
            # Sorted by name too, so that a tie for the reader's last place does not depend on the order given.
            closest = sorted(signals, key=lambda name: (-sum(signals[name].values()), name))[:_OPTIONS_READ]
            shown = [texts[name] for name in closest]
            prompts = [_OPTION.format(instructions, text) for text in shown]
            read = dict(zip(shown, self._support(state, prompts, _OPTION_BLANK_SHARE, tokens), strict=True))
            for name in signals:
                # An option that was not read is taken to be no better than the worst that was.
                signals[name]["support"] = read.get(texts[name], min(read.values()))
        best = {kind: max(option[kind] for option in signals.values()) for kind in self._weights["choice"]}
        # The best of many options looks good by chance alone.
        fit = self._chance("fit", best | {"log_options": math.log(len(signals))}) if self._knows_fit else None
        probabilities = softmax([self._logit("choice", option) for option in signals.values()])
        return ChoiceAnswer(probabilities=dict(zip(signals, probabilities, strict=True)), fit=fit), {"options": signals}

    def _score(self, state: str, question: Score, tokens: list[int]) -> tuple[Answer, Any]:
        prompts = [_LEVEL.format(as_text(question.instructions), as_text(level)) for level in question.levels]
        supports = self._support(state, prompts, _LEVEL_BLANK_SHARE, tokens)
        levels = {str(number): {"support": support} for number, support in enumerate(supports)}
        probabilities = softmax([self._logit("score", signals) for signals in levels.values()])
        return ScoreAnswer.of(question.levels, probabilities), {"levels": levels}

    def _noul(self, state: str, question: Noul, tokens: list[int]) -> tuple[Answer, Any]:
        instructions = as_text(question.instructions)
        sides = {sign: as_text(side) for sign, side in ((1, question.true), (-1, question.false)) if side is not None}
        prompts = [_NOUL.format(instructions), *(_SIDE.format(instructions, side) for side in sides.values())]
        support, *described = self._support(state, prompts, 0, tokens)
        signals = {"support": support, "sides": sum((s * d for s, d in zip(sides, described, strict=True)), 0.0)}
        return NoulAnswer(self._chance("noul", signals)), signals

    def _support(self, state: str, prompts: Sequence[str], blank_share: float, tokens: list[int]) -> list[float]:
        """Return the reader's log-odds of yes for each prompt."""
        model, threads = self._loader.load(self._specs[1]), self._loader.threads

        def read(prompt: str) -> float:
            # Prompts run side by side, and the pieces of a long state get the threads that are left over.
            [logit], count = yes_logits(model, "", [state], prompt, max(1, threads // len(prompts)))
            [blank], blank_count = _on_a_blank(model, prompt) if blank_share else ([0.0], 0)
            tokens.append(count + blank_count)
            return logit - blank_share * blank

        return side_by_side(read, prompts, threads)

    def _logit(self, what: str, signals: Mapping[str, float]) -> float:
        weights = self._weights[what]
        return sum((weights[kind] * value for kind, value in signals.items()), weights.get("bias", 0.0))

    def _chance(self, what: str, signals: Mapping[str, float]) -> float:
        return softmax([self._logit(what, signals), 0.0])[0]


@functools.lru_cache(maxsize=1024)
def _on_a_blank(model: Model, prompt: str) -> tuple[list[float], int]:
    return yes_logits(model, "", [_BLANK_STATE], prompt, 1)
