"""Put the model that `--embedder`, `--reader` or `--adapter` names in the place of a preset's own."""

import dataclasses
import os

from ranker.base.errors import InputError
from ranker.models.adapter import model_of
from ranker.models.naming import Name, named
from ranker.models.published import tuned
from ranker.models.spec import ModelSpec, Task
from ranker.providers.local.presets import Preset
from ranker.providers.options import ProviderOptions


def replacements(preset: Preset, options: ProviderOptions) -> dict[Task, ModelSpec]:
    """Return the models that the options name, by task, unless they are the preset's own."""
    names: dict[Task, Name | None] = {"embed": options.embedder, "read": options.reader}
    if options.reader is not None and all(spec.task != "read" for spec in preset.specs):
        raise InputError(
            f"--model {preset.name or preset.model} has no reader to replace; leave out --model or --reader"
        )
    specs = (tuned(named(name, task)) for task, name in names.items() if name is not None)
    return {spec.task: spec for spec in specs if spec not in preset.specs}


def replaced(preset: Preset, models: dict[Task, ModelSpec]) -> Preset:
    """Return the same cascade on other models."""
    stages = {
        unit: tuple(dataclasses.replace(stage, model=models.get(stage.model.task, stage.model)) for stage in chain)
        for unit, chain in preset.stages.items()
    }
    return dataclasses.replace(preset, stages=stages)


def without_a_reader(preset: Preset) -> Preset:
    """Return the stages that choose what a reader reads."""
    stages = {unit: tuple(s for s in chain if s.model.task != "read") for unit, chain in preset.stages.items()}
    return dataclasses.replace(preset, stages=stages)


def adapted(preset: Preset, adapter: Name | None) -> Preset:
    """Return the cascade with a user's adapter in place of the shipped one, on the model that it was trained for."""
    if adapter is None:
        return preset
    model = model_of(path := os.path.abspath(adapter))
    if not (specs := [spec for spec in preset.specs if spec.name == model]):
        raise InputError(
            f"{os.fspath(adapter)} adapts {model}, which is not used here; pass the --model that it was tuned with"
        )
    return replaced(preset, {specs[0].task: dataclasses.replace(specs[0], adapter=path)})
