"""Which model `--embedder` or `--reader` names."""

import os
from pathlib import Path

from ranker.base.errors import InputError
from ranker.models import published
from ranker.models.spec import ModelSpec, Task

Name = str | os.PathLike[str]

_FLAGS = {"embed": "--embedder", "read": "--reader"}


def named(name: Name, task: Task) -> ModelSpec:
    """Return the model in a folder, or at OWNER/NAME[@REVISION]. A preset's model keeps its pinned commit."""
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{_FLAGS[task]} takes a hub name or a folder, not {name!r:.60}")
    text = os.fspath(name)
    if os.path.isdir(text):
        # An index remembers its embedder, and may be searched from another folder.
        return ModelSpec(str(Path(text).resolve()), None, task)
    hub_name, _, revision = text.partition("@")
    if hub_name.count("/") != 1 or hub_name.startswith(("/", ".", "~")):
        raise InputError(
            f"{_FLAGS[task]} {text!r:.80} is not a folder or a hub name (owner/name or owner/name@revision); "
            "check the name or the path"
        )
    pinned = {spec.name: spec.revision for spec in published.ALL}
    return ModelSpec(hub_name, revision or pinned.get(hub_name), task)


def name_of(spec: ModelSpec) -> str:
    """Return what to type for a model."""
    return spec.name if spec.revision is None or spec in published.ALL else f"{spec.name}@{spec.revision}"


def embedder_of(preset: object, embedder: Name | None = None) -> ModelSpec:
    """Return the model that makes vectors: `embedder`, or else a preset's. None stands for the default preset."""
    name = "balanced" if preset is None else str(preset)
    if name not in published.EMBEDDERS:
        raise InputError(
            f"vectors are made by a preset, not {name!r:.80}; give --model one of {', '.join(published.EMBEDDERS)}, "
            "or name a model with --embedder"
        )
    return published.EMBEDDERS[name] if embedder is None else named(embedder, "embed")
