"""The `local` decider: each option or level is scored on its own, so their order cannot matter."""

import logging
import math
import os
from collections.abc import Mapping
from itertools import chain
from typing import Any, ClassVar

from ranker.base.errors import InputError
from ranker.base.judgment import Scale, Usage
from ranker.decisions.answers import Answer, ChoiceAnswer, NoulAnswer, ScoreAnswer
from ranker.decisions.decider import Limits
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Question, Request, Score, as_text
from ranker.models import published
from ranker.models.embedder import Embedder
from ranker.models.naming import named
from ranker.models.spec import ModelSpec
from ranker.providers.local.outcomes import Outcomes
from ranker.providers.local.scripts import in_another_script
from ranker.providers.local.softmax import softmax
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

_log = logging.getLogger("ranker")


class LocalDecider:
    """Answers with an embedder and the default judge's reader, which load on first use. `fast` has no reader."""

    name = "local"
    scale: Scale = "estimate"
    _PRESETS: ClassVar[dict[str, tuple[ModelSpec, ...]]] = {
        # MPNet picks 0.7 of the sample choices with many options right, where the judge's embedder picks 0.55.
        "balanced": (published.LARGE_EMBEDDER, published.READER),
        "fast": (published.EMBEDDER,),
    }

    def __init__(self, options: ProviderOptions) -> None:
        preset = "balanced" if options.model is None else os.fspath(options.model)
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
        self._specs = tuple(
            spec if name is None else named(name, spec.task)
            for spec, name in zip(self._PRESETS[preset], (options.embedder, options.reader), strict=False)
        )
        # Unlike a choice between options, `fit` rests on the level of each signal, which is a model's own.
        self._knows_fit = self._specs == LocalDecider._PRESETS[preset]
        self.model = "+".join(spec.name for spec in self._specs)
        self.embedder = Embedder(self._specs[0], self._loader)
        # Similarity tells topics apart, but not yes from no, nor much from little.
        self.limits = Limits() if self._reads else Limits(types=(Choice.type,))

    def decide(self, request: Request) -> Decision:
        """Answer every question."""
        state = as_text(request.state)
        revision = "+".join(map(self._revision, self._specs))
        if _READ_ENGLISH.intersection(self._specs) and in_another_script([state]):
            _log.warning("the local models read English, and this state is in another script; try --provider lm")
        outcomes = Outcomes(state, self._loader, self._specs[1] if self._reads else None)
        answered = {name: self._answer(question, outcomes) for name, question in request.questions.items()}
        return Decision(
            provider=self.name,
            model=self.model,
            scale=self.scale,
            answers={name: answer for name, (answer, _) in answered.items()},
            usage=Usage(outcomes.tokens),
            details={"revision": revision},
            explanations={name: signals for name, (_, signals) in answered.items() if request.explain},
        )

    def _revision(self, spec: ModelSpec) -> str:
        """Return which weights answer. A model that is not pinned is loaded to tell."""
        return str(spec.revision) if spec in published.ALL else self._loader.load(spec).prepared.revision

    def _answer(self, question: Question, outcomes: Outcomes) -> tuple[Answer, Any]:
        if isinstance(question, Choice):
            return self._choice(question, outcomes)
        return self._score(question, outcomes) if isinstance(question, Score) else self._noul(question, outcomes)

    def _choice(self, question: Choice, outcomes: Outcomes) -> tuple[Answer, Any]:
        instructions = as_text(question.instructions)
        parts = {name: _option_parts(name, description) for name, description in question.options.items()}
        texts = {name: ": ".join(option) for name, option in parts.items()}
        framed = {name: f"{instructions} {text}" for name, text in texts.items()}
        cosines = outcomes.similarities(self._specs[0], list({*chain(*parts.values(), framed.values())}))
        stretch = self.embedder.stretch
        # Either a name or a description may be the telling one, and embedded together they blur each other.
        signals = {
            name: {
                "similarity": stretch * max(map(cosines.__getitem__, option)),
                "framed": stretch * cosines[framed[name]],
            }
            for name, option in parts.items()
        }
        if self._reads:
            # Sorted by name too, so that a tie for the reader's last place does not depend on the order given.
            closest = sorted(signals, key=lambda name: (-sum(signals[name].values()), name))[:_OPTIONS_READ]
            shown = [texts[name] for name in closest]
            read = dict(zip(shown, outcomes.options(instructions, shown), strict=True))
            for name in signals:
                # An option that was not read is taken to be no better than the worst that was.
                signals[name]["support"] = read.get(texts[name], min(read.values()))
        best = {kind: max(option[kind] for option in signals.values()) for kind in self._weights["choice"]}
        # The best of many options looks good by chance alone.
        best["log_options"] = math.log(len(signals))
        probabilities = softmax([self._logit("choice", option) for option in signals.values()])
        fit = self._chance("fit", best) if self._knows_fit else None
        return ChoiceAnswer(probabilities=dict(zip(signals, probabilities, strict=True)), fit=fit), {"options": signals}

    def _score(self, question: Score, outcomes: Outcomes) -> tuple[Answer, Any]:
        supports = outcomes.levels(as_text(question.instructions), [as_text(level) for level in question.levels])
        levels = {str(number): {"support": support} for number, support in enumerate(supports)}
        probabilities = softmax([self._logit("score", signals) for signals in levels.values()])
        return ScoreAnswer.of(question.levels, probabilities), {"levels": levels}

    def _noul(self, question: Noul, outcomes: Outcomes) -> tuple[Answer, Any]:
        sides = {sign: as_text(side) for sign, side in ((1, question.true), (-1, question.false)) if side is not None}
        support, *described = outcomes.noul(as_text(question.instructions), list(sides.values()))
        signals = {"support": support, "sides": sum((s * d for s, d in zip(sides, described, strict=True)), 0.0)}
        return NoulAnswer(self._chance("noul", signals)), signals

    def _logit(self, what: str, signals: Mapping[str, float]) -> float:
        weights = self._weights[what]
        return sum((weights[kind] * value for kind, value in signals.items()), weights.get("bias", 0.0))

    def _chance(self, what: str, signals: Mapping[str, float]) -> float:
        return softmax([self._logit(what, signals), 0.0])[0]


def _option_parts(name: str, description: Any) -> tuple[str, ...]:
    words = name.replace("_", " ")
    return (words,) if description is None else (words, as_text(description))
