"""The cascade that the options name: models that each read the best blocks of the one before."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ranker.base.errors import InputError
from ranker.models import published
from ranker.models.adapter import digest_of, model_of
from ranker.models.naming import Name, named
from ranker.models.published import tuned
from ranker.models.spec import ModelSpec, Task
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

    @property
    def reads(self) -> bool:
        """True if it ends with a reader, and so tells yes from no."""
        return self.specs[-1].task == "read"

    def with_a_reader(self) -> "Preset":
        """Return a cascade that reads. One that has no reader ends with that of `balanced`."""
        borrowed = () if self.reads else (Stage("verdict", tuned(published.READER), 3),)
        stages = {unit: chain if unit == "locate" else chain + borrowed for unit, chain in self.stages.items()}
        return replace(self, stages=stages)

    def without_a_reader(self) -> "Preset":
        """Return the stages that choose what another reader reads."""
        stages = {unit: tuple(s for s in chain if s.model.task != "read") for unit, chain in self.stages.items()}
        return replace(self, stages=stages)

    def on(self, models: Mapping[Task, ModelSpec]) -> "Preset":
        """Return the same cascade on other models."""
        stages = {
            unit: tuple(replace(stage, model=models.get(stage.model.task, stage.model)) for stage in chain)
            for unit, chain in self.stages.items()
        }
        return replace(self, stages=stages)

    def replacements(self, options: ProviderOptions) -> dict[Task, ModelSpec]:
        """Return the models that `embedder` and `reader` name, by task, unless they are its own."""
        if options.reader is not None and not self.reads:
            raise InputError(
                f"--model {self.name or self.model} has no reader to replace; leave out --model or --reader"
            )
        names: dict[Task, Name | None] = {"embed": options.embedder, "read": options.reader}
        specs = (tuned(named(name, task)) for task, name in names.items() if name is not None)
        return {spec.task: spec for spec in specs if spec not in self.specs}

    def adapted(self, adapter: Name) -> "Preset":
        """Return it with a user's adapter in place of the shipped one, on the model that it was trained for."""
        model = model_of(path := os.path.abspath(adapter))
        if not (specs := [spec for spec in self.specs if spec.name == model]):
            raise InputError(
                f"{os.fspath(adapter)} adapts {model}, which is not used here; pass the --model that it was tuned with"
            )
        return self.on({specs[0].task: replace(specs[0], adapter=path)})


def _one_model(name: str | None, model: ModelSpec) -> Preset:
    relevance = Stage("relevance", model)
    sentences = (relevance, Stage("bare_relevance", model, bare=True))
    return Preset(name, {"block": (relevance,), "sentence": sentences, "locate": sentences})


def _fast() -> Preset:
    stages = _one_model(None, _CROSS_ENCODER).stages
    collection = Stage("similarity", published.EMBEDDER), Stage("relevance", _CROSS_ENCODER, 24, margin=7)
    return Preset("fast", {**stages, "collection": collection}, english_only=True)


def _with_reader(name: str, embedder: ModelSpec, relevance: Stage, verdict: Stage) -> Preset:
    similarity = Stage("similarity", embedder)
    stages = {
        "block": (similarity, relevance, verdict),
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
    # A ceiling of 3 has the reader read a sixth more, for another first block once in 60. Fewer than 24 lowers Hit@5.
    "balanced": _with_reader(
        "balanced",
        published.EMBEDDER,
        Stage("relevance", _CROSS_ENCODER, 24, margin=7),
        Stage("verdict", tuned(published.READER), 8, margin=5, ceiling=2),
    ),
    "best": _with_reader(
        "best",
        published.LARGE_EMBEDDER,
        Stage("relevance", _CROSS_ENCODER, 16, margin=7),
        Stage("verdict", tuned(published.LARGE_READER), 6, margin=3.5, ceiling=4),
    ),
    "multilingual": _one_model("multilingual", published.MULTILINGUAL_CROSS_ENCODER),
}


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
