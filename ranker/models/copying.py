"""Copy a model for sentence-transformers, leaving out whatever could make it unpickle, fetch or run anything."""

import importlib.util
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ranker.base.errors import ProviderError, missing_extra
from ranker.models.hub import INDEX, TOKENIZER_FILES, VOCABULARIES, WEIGHTS, ModelFiles
from ranker.models.recipe import MODULES, SETTINGS, TRANSFORMER, Recipe

_EXTRA = "sentence-transformers"
_LAYERS = "torch.nn.modules."
_LATER_KINDS = ("Pooling", "Normalize", "Dense", "LayerNorm", "LogitScore")
# Each can name another file, another model, or code on the hub.
_UNSAFE_KEYS = {
    *("transformers_weights", "tokenizer_name_or_path", "configuration_files", "fast_tokenizer_files"),
    *("attn_implementation", "_attn_implementation", "experts_implementation", "_experts_implementation"),
    *("model_args", "model_kwargs", "tokenizer_args", "processor_kwargs", "config_args", "config_kwargs"),
    *("use_kernels", "kernel_config", "gguf_file", "tokenizer_file", "vocab_file", "merges_file"),
}


def require_extra(subject: str) -> None:
    """Refuse a model that needs sentence-transformers, if that is not installed."""
    if importlib.util.find_spec("sentence_transformers") is None:
        raise ProviderError(str(missing_extra(subject, _EXTRA)))


def copy_model(files: ModelFiles, recipe: Recipe, folder: Path) -> list[Path]:
    """Copy a model's data into an empty folder, and return the files that its weights came from."""
    _refuse_code(files, recipe)
    if not any(map(files.find, VOCABULARIES)):
        raise ProviderError(f"{files.name} has no tokenizer.json; save its tokenizer in that form beside it")
    for file in ("config.json", MODULES, SETTINGS, TRANSFORMER, *TOKENIZER_FILES):
        _copy(files, file, folder)
    weights = []
    for module in recipe.modules[1:]:
        (folder / module.folder).mkdir(exist_ok=True)
        _copy(files, f"{module.folder}/config.json", folder)
        if module.kind in ("Dense", "LayerNorm"):
            weights.append(_copy(files, f"{module.folder}/{WEIGHTS}", folder))
    shards = files.weights()
    if not shards or None in weights:
        raise ProviderError(
            f"{files.name} has no {WEIGHTS} for each of its parts (pickled weights are never loaded); "
            "save it as safetensors, or choose another"
        )
    for file in [shard.name for shard in shards] + ([] if shards[0].name == WEIGHTS else [INDEX]):
        _copy(files, file, folder)
    return shards + list(filter(None, weights))


def _refuse_code(files: ModelFiles, recipe: Recipe) -> None:
    config, modules = files.settings("config.json"), recipe.modules
    dense = [files.settings(f"{module.folder}/config.json") for module in modules if module.kind == "Dense"]
    if (
        config.get("auto_map")
        or files.settings("tokenizer_config.json").get("auto_map")
        or not all(module.type.startswith("sentence_transformers.") for module in modules)
        or not all(layer.get("activation_function", _LAYERS).startswith(_LAYERS) for layer in dense)
    ):
        raise ProviderError(f"{files.name} needs code of its own, which is never run; choose another model")
    for at, module in enumerate(modules):
        if module.kind not in (_LATER_KINDS if at else ("Transformer",)) or bool(module.folder) != bool(at):
            raise ProviderError(
                f"{files.name} has a {module.kind} module in {module.folder or 'its own folder'}, "
                "which is not run here; choose another model"
            )
    if config.get("quantization_config"):
        raise ProviderError(f"{files.name} is quantized for kernels that are not run here; choose the original model")


def _copy(files: ModelFiles, file: str, folder: Path) -> Path | None:
    source = files.find(file)
    if source and "config" in Path(file).name:
        (folder / file).write_text(json.dumps(json.loads(source.read_bytes(), object_hook=_without_unsafe_keys)))
    elif source:
        shutil.copyfile(source, folder / file)
    return source


def _without_unsafe_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in _UNSAFE_KEYS}
