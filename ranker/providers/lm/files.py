"""Bring a language model's data into one local folder. The network is used only for what is not cached."""

import hashlib
import json
import logging
import re
from pathlib import Path

from ranker.base.errors import ProviderError
from ranker.models.hub import ModelFiles, sha256

_WEIGHTS, _INDEX = "model.safetensors", "model.safetensors.index.json"
_VOCABULARIES = ("tokenizer.json", "tokenizer.model", "vocab.json")
_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")

_log = logging.getLogger("ranker")


def locate(name: str, revision: str | None) -> tuple[Path, str]:
    """Return a model's folder, and its hub commit or else the start of a hash of its weights."""
    if not Path(name).is_dir():
        snapshot = _cached(name, revision) or _download(name, revision)
        return snapshot, snapshot.name
    folder = Path(name)
    for file in ("config.json", *_weight_files(name, folder)):
        if not (folder / file).is_file():
            raise _lacks(name, file)
    digests = "".join(sha256(folder / file) for file in _weight_files(name, folder))
    return folder, hashlib.sha256(digests.encode()).hexdigest()[:16]


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_weights = all((folder / file).is_file() for file in _weight_files(name, folder))
    return folder if has_weights and any((folder / file).is_file() for file in _VOCABULARIES) else None


def _download(name: str, revision: str | None) -> Path:
    files = ModelFiles(name, revision)
    config = files.find("config.json")
    if config is None:
        at = f" at the revision {revision!r:.60}" if revision else ""
        raise ProviderError(f"the hub has no model {name} with a config.json{at}; check --model and --revision")
    _log.info("first use: downloading %s", name)
    listed = _listing(name, config.parent.name)
    for file in (*_SETTINGS, *_VOCABULARIES, "merges.txt", _INDEX):
        if file in listed:
            files.find(file)
    # The weights come last, so that their presence shows that a download ran to its end.
    for file in _weight_files(name, config.parent):
        if file not in listed or files.find(file) is None:
            raise _lacks(name, file)
    return config.parent


def _listing(name: str, commit: str) -> list[str]:
    from huggingface_hub import list_repo_files

    try:
        return list_repo_files(name, revision=commit)
    except Exception as error:  # Which HTTP library raises depends on the client's version.
        raise ProviderError(
            f"the files of {name} could not be listed ({type(error).__name__}); "
            "check the network and try again, or give --model a folder"
        ) from error


def _weight_files(name: str, folder: Path) -> list[str]:
    if (folder / _WEIGHTS).is_file() or not (folder / _INDEX).is_file():
        return [_WEIGHTS]
    try:
        shards = sorted(set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values()))
        # Transformers would unpickle a shard with any other ending.
        if shards and all(re.fullmatch(r"[\w.-]+\.safetensors", shard) for shard in shards):
            return shards
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise ProviderError(f"{_INDEX} of {name} is not a list of safetensors files beside it; save the model again")


def _lacks(name: str, file: str) -> ProviderError:
    note = " (pickled weights are never loaded)" if file == _WEIGHTS else ""
    return ProviderError(f"{name} has no {file}{note}; choose a model in the hub's layout, saved as safetensors")
