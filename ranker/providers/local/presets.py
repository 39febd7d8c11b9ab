"""What `--model` names: a cascade of models, each reading the best blocks of the one before."""

import os
from dataclasses import dataclass

from ranker.errors import InputError
from ranker.providers.local import models
from ranker.providers.local.store import ModelSpec
from ranker.providers.options import ProviderOptions


@dataclass(frozen=True, slots=True)
class Stage:
    """One model of a cascade, and how many of the best blocks it reads. None means all."""

    model: ModelSpec
    blocks: int | None = None


@dataclass(frozen=True, slots=True)
class Preset:
    """A cascade. A caller's own cross-encoder is a cascade of one, with no name."""

    name: str | None
    stages: tuple[Stage, ...]
    english_only: bool = False

    @property
    def model(self) -> str:
        """Every model that answers, in the order that they read."""
        return "+".join(stage.model.name for stage in self.stages)


PRESETS = {
    preset.name: preset
    for preset in (
        Preset("fast", (Stage(models.CROSS_ENCODER),), english_only=True),
        Preset(
            "balanced",
            (Stage(models.EMBEDDER), Stage(models.CROSS_ENCODER, 40), Stage(models.READER, 4)),
            english_only=True,
        ),
        Preset("multilingual", (Stage(models.MULTILINGUAL_CROSS_ENCODER),)),
    )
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
            f"choose from {', '.join(map(str, PRESETS))}, or check the path"
        )
    for preset in PRESETS.values():
        if preset.model == name and options.revision is None:
            return preset
    return Preset(None, (Stage(ModelSpec(name, options.revision, "score")),))
