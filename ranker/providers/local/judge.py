"""The `local` judge: a cascade of small models on this machine."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence

import numpy as np

from ranker.base.judgment import Candidate, Judgment, Scale, Usage
from ranker.base.notices import say_once
from ranker.models import published
from ranker.models.naming import name_of
from ranker.providers.local import fusion
from ranker.providers.local.cascade import gather, pointers_of, unit_of
from ranker.providers.local.conditions import main_clause
from ranker.providers.local.presets import preset_for
from ranker.providers.local.replacing import replaced, replacements
from ranker.providers.local.scripts import in_another_script
from ranker.providers.options import ProviderOptions
from ranker.providers.traits import Traits
from ranker.retrieval.shortlist import SHORTLIST_VERSION

_READ_AGAIN, _RUNNER_UP = 24, 0.9


class LocalJudge:
    """Scores blocks with local models, which load on first use. `fits` replaces the shipped parameters."""

    name = "local"
    scale: Scale = "estimate"

    def __init__(self, options: ProviderOptions, fits: dict[str, fusion.Fit] | None = None) -> None:
        preset, self._loader, self._fits = preset_for(options), options.model_loader(), fits
        self._others = replacements(preset, options)
        self._preset = replaced(preset, self._others)
        self.model = self._preset.model
        if "read" in self._others:
            # `answered` is read off the reader's log-odds, whose size and lean differ from one model to the next.
            self.scale = "relative"

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return a score for each block, and `answered`."""
        if self._preset.english_only and in_another_script(block.plain for block in blocks):
            say_once(
                f"the {self._preset.name} model reads English, and this text is in another script; "
                "use --model multilingual"
            )
        # An order of their own, so that neither a tie nor a rounding depends on the order given.
        order = sorted(range(len(blocks)), key=lambda at: (blocks[at].context, blocks[at].bm25, blocks[at].pointer))
        ordered, unit = [blocks[at] for at in order], unit_of(blocks, self._preset)
        fit = self._fit(unit)
        signals, tokens = self.signals(question, ordered, unit, fit)
        scores, answered = fusion.nouls(fit, signals, pointers_of(ordered))
        if unit == "block" and "verdict" in signals and (clause := main_clause(question)):
            scores, more = self._with_main_clause(clause, ordered, signals["similarity"], scores)
            tokens += more
        return Judgment(
            scores=scores[np.argsort(order)].tolist(),
            answered=None if self.scale == "relative" else answered,
            scale=self.scale,
            revision="+".join(self._loader.load(spec).prepared.revision for spec in self._preset.specs),
            usage=Usage(tokens),
        )

    def signals(
        self, question: str, blocks: Sequence[Candidate], unit: str, fit: fusion.Fit
    ) -> tuple[fusion.Signals, int]:
        """Return the models' raw signals, which is what the parameters are fitted on, and the tokens read."""
        return gather(question, blocks, self._preset.stages[unit], fit.merit, self._loader)

    @functools.cached_property
    def traits(self) -> Traits:
        """What the first stage needs to know of this cascade."""
        preset, first = self._preset, self._preset.specs[0]
        fits = self._fits or fusion.shipped_fits()[preset.name or "fast"]
        described = {
            "shortlist": SHORTLIST_VERSION,
            "stages": {
                unit: [(s.signal, s.blocks, s.margin, s.bare, s.ceiling) for s in chain]
                for unit, chain in preset.stages.items()
            },
            "fits": {unit: fit and dataclasses.asdict(fit) for unit, fit in fits.items()},
        }
        # A model of the user's own may be for another language, or be the only one that may be downloaded.
        own = first if first.task == "embed" else published.EMBEDDERS.get(preset.name or "")
        if (embedder := self._others.get("embed", own)) and embedder != own:
            # It is not among the models that answer, yet it chooses what they read.
            described["embedder"] = name_of(embedder)
        return Traits(
            embedder=embedder,
            weighs_similarity=first.task == "embed",
            scores_compete=True,
            notice=self._download_notice(),
            method=hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:12],
        )

    def _with_main_clause(
        self, clause: str, blocks: Sequence[Candidate], cosines: fusion.Numbers, scores: fusion.Numbers
    ) -> tuple[fusion.Numbers, int]:
        """Raise the block that best answers the main clause, but never to the top.

        Small models are drawn to blocks about a question's condition, and away from those about what it asks.
        Yet the condition is often what matters, and mixing the two readings evenly lost more than it won.
        """
        fit, best = self._fit("block"), np.sort(fusion.best_first(cosines, pointers_of(blocks))[:_READ_AGAIN])
        again = [dataclasses.replace(blocks[at], bm25=0.0, similarity=None) for at in best.tolist()]
        signals, tokens = gather(clause, again, self._preset.stages["block"], fit.merit, self._loader)
        second, _ = fusion.nouls(fit, signals, pointers_of(again))
        raised, at = scores.copy(), best[fusion.best_first(second, pointers_of(again))[0]]
        raised[at] = max(scores[at], min(second.max(), _RUNNER_UP * scores.max()))
        return raised, tokens

    def _download_notice(self) -> str | None:
        missing = [spec for spec in self._preset.specs if spec in published.MEGABYTES and not self._loader.has(spec)]
        if len(self._preset.specs) == 1 or not missing:
            return None
        size = sum(published.MEGABYTES[spec] for spec in missing) / 1000
        return f"first use: {self._preset.name} downloads up to {size:.1f} GB; --model fast needs 0.1 GB"

    def _fit(self, unit: str) -> fusion.Fit:
        name = self._preset.name
        if name is None:
            # A copy of a preset's model, in a folder or at another commit, is known by its weights.
            name = published.PRESET_BY_WEIGHTS.get(self._loader.load(self._preset.specs[0]).prepared.weights_sha256)
        if name is None:
            say_once(
                f"{self.model} has no fitted scale, so its scores borrow that of --model fast; "
                "fit your own with ranker calibrate before you rely on a threshold"
            )
        if others := [spec.name for spec in self._preset.specs if spec in self._others.values()]:
            say_once(
                f"{name} has no fitted scale with {' and '.join(others)}, so its scores "
                f"{'only give an order' if self.scale == 'relative' else 'borrow that of its own models'}; "
                "fit your own with ranker calibrate before you rely on a threshold"
            )
        return (self._fits or fusion.shipped_fits()[name or "fast"])[unit]
