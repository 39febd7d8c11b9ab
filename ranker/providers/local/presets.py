"""What `--model` names: a cascade of models, each reading the best blocks of the one before."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ranker.base.errors import InputError
from ranker.models import published
from ranker.models.adapter import digest_of
from ranker.models.published import tuned
from ranker.models.spec import ModelSpec
from ranker.providers.options import ProviderOptions

_CROSS_ENCODER = tuned(published.CROSS_ENCODER)


@dataclass(frozen=True, slots=True)
class Stage:
    """One step of a cascade: the signal that it gives, the model that gives it, and what that model reads."""

    signal: str
    model: ModelSpec
    #: How many of the best blocks so far are read. None means all.
    blocks: int | None = None
    #: A block further behind the best than this, in log-odds, is not worth reading.
    margin: float = math.inf
    #: Read a sentence by itself. With its context alone, the sentence after an answer looks as good as the answer.
    bare: bool = False
    #: If given, reading stops once no unread block could come first with a signal this high.
    ceiling: float | None = None


@dataclass(frozen=True, slots=True)
class Preset:
    """A cascade for each unit: "block", "sentence", and "locate" for the sentences of blocks already judged.

    One that does not embed by itself may have a cheaper one, "collection", for blocks that vectors have chosen.
    """

    name: str | None
    stages: Mapping[str, tuple[Stage, ...]]
    english_only: bool = False

    @property
    def specs(self) -> list[ModelSpec]:
        """Every model, in the order that they read."""
        return [stage.model for stage in self.stages["block"]]

    @property
    def model(self) -> str:
        return "+".join(spec.name for spec in self.specs)


def _one_model(name: str | None, model: ModelSpec) -> Preset:
    relevance = Stage("relevance", model)
    sentences = (relevance, Stage("bare_relevance", model, bare=True))
    return Preset(name, {"block": (relevance,), "sentence": sentences, "locate": sentences})


def _fast() -> Preset:
    stages = _one_model(None, _CROSS_ENCODER).stages
    collection = Stage("similarity", published.EMBEDDER), Stage("relevance", _CROSS_ENCODER, 24, margin=7)
    return Preset("fast", {**stages, "collection": collection}, english_only=True)


def _with_reader(name: str, embedder: ModelSpec, scored: int, verdict: Stage) -> Preset:
    similarity = Stage("similarity", embedder)
    stages = {
        "block": (similarity, Stage("relevance", _CROSS_ENCODER, scored, margin=7), verdict),
        "sentence": (
            similarity,
            Stage("relevance", _CROSS_ENCODER, 32, margin=7),
            Stage("bare_relevance", _CROSS_ENCODER, 32, bare=True),
            Stage("verdict", verdict.model, 4, margin=3.5),
        ),
        # The reader has read these sentences' blocks already, and its verdict counts through their scores.
        "locate": (
            Stage("bare_similarity", embedder, bare=True),
            Stage("bare_relevance", _CROSS_ENCODER, 8, margin=5, bare=True),
            Stage("relevance", _CROSS_ENCODER, 3, margin=2.5),
        ),
    }
    return Preset(name, stages, english_only=True)


PRESETS = {
    "fast": _fast(),
    "balanced": _with_reader(
        "balanced", published.EMBEDDER, 24, Stage("verdict", tuned(published.READER), 8, margin=5, ceiling=3)
    ),
    "best": _with_reader(
        "best", published.LARGE_EMBEDDER, 16, Stage("verdict", tuned(published.LARGE_READER), 6, margin=3.5, ceiling=4)
    ),
    "multilingual": _one_model("multilingual", published.MULTILINGUAL_CROSS_ENCODER),
}


def with_a_reader(preset: Preset) -> Preset:
    """Return a cascade that tells yes from no. One that has no reader ends with that of `balanced`."""
    if any(spec.task == "read" for spec in preset.specs):
        return preset
    borrowed = Stage("verdict", tuned(published.READER), 3)
    stages = {unit: chain if unit == "locate" else (*chain, borrowed) for unit, chain in preset.stages.items()}
    return replace(preset, stages=stages)


def preset_for(options: ProviderOptions) -> Preset:
    """Return the cascade that `model` and `revision` name."""
    name = "balanced" if options.model is None else os.fspath(options.model)
    if name in PRESETS:
        if options.revision is not None:
            raise InputError(f"the preset {name} pins its own revisions; give --model a hub name to use --revision")
        return PRESETS[name]
    if os.path.isdir(name):
        if options.revision is not None:
            raise InputError(f"the folder {name} has no revisions; leave out --revision")
    elif name.count("/") != 1 or name.startswith(("/", ".", "~")):
        raise InputError(
            f"the model {name!r:.80} is not a preset, a folder or a hub name (owner/name); "
            f"choose from {', '.join(PRESETS)}, or check the path"
        )
    for preset in PRESETS.values():
        if preset.model == name and options.revision is None:
            return preset
    return _one_model(None, ModelSpec(name, options.revision, "score", adapter=_adapter_of_copy(name)))


def _adapter_of_copy(folder: str) -> str | None:
    """Return the shipped adapter if a folder holds the weights that it was trained on."""
    weights = os.path.join(folder, "model.safetensors")
    if not os.path.isfile(weights) or os.path.getsize(weights) > 100_000_000:
        return None
    known = (preset for sha256, preset in published.PRESET_BY_WEIGHTS.items() if sha256.startswith(digest_of(weights)))
    return _CROSS_ENCODER.adapter if "fast" in known else None
