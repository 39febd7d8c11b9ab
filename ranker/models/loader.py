"""Load models for one choice of device, number format and threads."""

import dataclasses

from ranker.base.errors import InputError
from ranker.models.backends.onnx_runtime import check_device
from ranker.models.cores import allowed_cores
from ranker.models.runtime import Model, load
from ranker.models.spec import ModelSpec
from ranker.models.store import is_prepared


class ModelLoader:
    """Where and how local models run. Making one checks the options and loads nothing."""

    def __init__(self, *, device: str = "cpu", precision: str | None = None, threads: int | None = None) -> None:
        self.device = device
        self.threads = threads or allowed_cores()
        usable = ("int8", "float32") if device == "cpu" else ("float32",)
        if precision not in (None, *usable):
            raise InputError(
                f"embedders, cross-encoders and readers cannot run in {precision} on {device}; "
                f"use --precision {' or '.join(usable)}"
            )
        self._quantized = (precision or usable[0]) == "int8"
        check_device(device)

    def load(self, spec: ModelSpec) -> Model:
        """Return a model, which is loaded once a process."""
        return load(dataclasses.replace(spec, quantized=self._quantized), self.device)

    def has(self, spec: ModelSpec) -> bool:
        """Say whether a model was used before, so that it needs no download."""
        return is_prepared(dataclasses.replace(spec, quantized=self._quantized))
