"""The `local` judge: a cascade of small models on this machine."""

import dataclasses
import functools
import hashlib
import json
from collections.abc import Sequence

import numpy as np

from ranker.base.judgment import Candidate, Judgment, Scale, Usage
from ranker.base.notices import say_once
from ranker.calibration.logistic import sigmoid
from ranker.models import published, reader
from ranker.models.adapter import digest_of
from ranker.models.naming import name_of
from ranker.providers.local import fusion
from ranker.providers.local.cascade import gather, pointers_of, read_together, unit_of
from ranker.providers.local.presets import preset_for
from ranker.providers.local.scripts import in_another_script
from ranker.providers.options import ProviderOptions
from ranker.providers.traits import Traits
from ranker.retrieval.passages import PASSAGES_VERSION
from ranker.retrieval.shortlist import SHORTLIST_VERSION

#: The fit for a reader that follows a cascade which has none.
_BORROWED = "reader"
#: The fit of the cross-encoder without its adapter, whose logits are like those of most others.
_UNTUNED = "untuned"


class LocalJudge:
    """Reads blocks with local models, which load on first use. `fits` replaces the shipped parameters.

    With `verdicts` it tells yes from no even if its preset has no reader. Without `reads` it stops before the reader.
    """

    name = "local"
    scale: Scale = "estimate"

    def __init__(
        self,
        options: ProviderOptions,
        fits: dict[str, fusion.Fit] | None = None,
        *,
        verdicts: bool = False,
        reads: bool = True,
    ) -> None:
        preset, self._loader, self._fits = preset_for(options), options.model_loader(), fits
        self._others, self._verdicts = preset.replacements(options), verdicts
        preset = preset.with_a_reader() if verdicts else preset if reads else preset.without_a_reader()
        preset = preset.on(self._others)
        self._preset = preset if options.adapter is None else preset.adapted(options.adapter)
        self.model, self.models = self._preset.model, self._preset.specs
        if "read" in self._others and not verdicts:
            # `answered` is read off the reader's log-odds, whose size and lean differ from one model to the next.
            self.scale = "relative"

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return a score for each block, and `answered`."""
        self._check_script(question, blocks)
        # An order of their own, so that neither a tie nor a rounding depends on the order given.
        order = sorted(range(len(blocks)), key=lambda at: (blocks[at].context, blocks[at].bm25, blocks[at].pointer))
        ordered, unit = [blocks[at] for at in order], unit_of(blocks, self._preset)
        fit = self._fit(unit)
        signals, tokens = self.signals(question, ordered, unit, fit)
        scores, answered, best_share = fusion.nouls(fit, signals, pointers_of(ordered))
        each, together = fusion.chances(fit, signals, pointers_of(ordered))
        return Judgment(
            scores=scores[np.argsort(order)].tolist(),
            answered=None if self.scale == "relative" else answered,
            scale=self.scale,
            revision="+".join(self._loader.load(spec).prepared.revision for spec in self._preset.specs),
            usage=Usage(tokens),
            chances={order[at]: chances for at, chances in each.items()},
            together=together,
            best_share=best_share,
        )

    def signals(
        self, question: str, blocks: Sequence[Candidate], unit: str, fit: fusion.Fit
    ) -> tuple[fusion.Signals, int]:
        """Return the models' raw signals, which is what the parameters are fitted on, and the tokens read."""
        stages, loader = self._preset.stages[unit], self._loader
        signals, tokens = gather(question, blocks, stages, fit.merit, loader)
        if stages[-1].model.task != "read":
            return signals, tokens
        model = loader.load(stages[-1].model)
        signals, more = read_together(question, blocks, signals, fit.merit, model, loader.threads)
        return signals, tokens + more

    @functools.cached_property
    def traits(self) -> Traits:
        """What the first stage needs to know of this cascade."""
        preset, first = self._preset, self._preset.specs[0]
        fits = self._fits or fusion.shipped_fits()[preset.name or _UNTUNED]
        described: dict[str, object] = {
            "shortlist": SHORTLIST_VERSION,
            "scores": fusion.SCORES_VERSION,
            "stages": {
                unit: [(s.signal, s.blocks, s.margin, s.bare, s.ceiling) for s in chain]
                for unit, chain in preset.stages.items()
            },
            "fits": {unit: fit.to_dict() for unit, fit in fits.items()},
        }
        if preset.reads:
            borrowed = fusion.shipped_fits()[_BORROWED]["block"]
            described["reading"] = [reader.PROMPT, PASSAGES_VERSION, borrowed.to_dict()]
        if adapters := [digest_of(spec.adapter) for spec in preset.specs if spec.adapter]:
            described["adapters"] = adapters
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

    def _check_script(self, question: str, blocks: Sequence[Candidate]) -> None:
        foreign = in_another_script(block.plain for block in blocks)
        if self._verdicts and "read" not in self._others and (foreign or in_another_script([question])):
            say_once("the local reader reads English, and this text is in another script; try --provider lm")
        elif self._preset.english_only and foreign:
            say_once(
                f"the {self._preset.name} model reads English, and this text is in another script; "
                "use --model multilingual"
            )

    def _download_notice(self) -> str | None:
        missing = [
            spec for spec in self._preset.specs if spec.name in published.MEGABYTES and not self._loader.has(spec)
        ]
        if len(self._preset.specs) == 1 or not missing:
            return None
        size = sum(published.MEGABYTES[spec.name] for spec in missing) / 1000
        least = sum(published.MEGABYTES[spec.name] for spec in (published.EMBEDDER, published.CROSS_ENCODER)) / 1000
        return f"first use: {self._preset.name} downloads up to {size:.1f} GB; --model fast up to {least:.1f} GB"

    def _fit(self, unit: str) -> fusion.Fit:
        name = self._preset.name
        if name is None:
            # A copy of a preset's model, in a folder or at another commit, is known by its weights.
            name = published.PRESET_BY_WEIGHTS.get(self._loader.load(self._preset.specs[0]).prepared.weights_sha256)
            name = _UNTUNED if name == "fast" and not self._preset.specs[0].adapter else name
        if name is None:
            say_once(
                f"{self.model} has no fitted scale, so its scores borrow that of {published.CROSS_ENCODER.name}; "
                "fit your own with ranker calibrate before you rely on a threshold"
            )
        if others := [spec.name for spec in self._preset.specs if spec in self._others.values()]:
            say_once(
                f"{name} has no fitted scale with {' and '.join(others)}, so its scores "
                f"{'only give an order' if self.scale == 'relative' else 'borrow that of its own models'}; "
                "fit your own with ranker calibrate before you rely on a threshold"
            )
        fit = (self._fits or fusion.shipped_fits()[name or _UNTUNED])[unit]
        if len(fit.merit) == len(self._preset.stages[unit]):
            return fit
        if len(fit.merit) > len(self._preset.stages[unit]):
            return fusion.Fit(fit.merit[:-1], fusion.shipped_fits()["fast"][unit].answered, fit.share)
        last = fusion.shipped_fits()[_BORROWED]["block"]
        return dataclasses.replace(last, merit=(*fit.merit, {**fit.merit[-1], **last.merit[-1]}), share=fit.share)


class LocalAlone(LocalJudge):
    """A block's score is the chance that it is not silent. A preset with no reader borrows one, as for verdicts."""

    def __init__(self, options: ProviderOptions) -> None:
        super().__init__(options, verdicts=True)

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return scores that do not depend on which other blocks are given."""
        self._check_script(question, blocks)
        model = self._loader.load(self._preset.specs[-1])
        texts = [by_itself(block).context for block in blocks]
        odds, tokens = reader.read(model, question, texts, self._loader.threads)
        # As `answered` is for a text of this one block.
        stated = fusion.weigh(self._fit("block").answered or {}, {"verdict": np.array([one.stated for one in odds])})
        scores = sigmoid(stated).tolist()
        return Judgment(scores=scores, answered=max(scores), revision=model.prepared.revision, usage=Usage(tokens))


def by_itself(block: Candidate) -> Candidate:
    """Return a block without the neighbours whose answer it would be credited with. A list's lead-in stays."""
    return dataclasses.replace(block, lead=block.lead if block.sentence is None else None)
