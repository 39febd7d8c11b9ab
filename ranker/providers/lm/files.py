"""Bring a language model's data into one local folder. The network is used only for what is not cached."""

import hashlib
import logging
from pathlib import Path

from ranker.base.errors import ProviderError
from ranker.models.hub import TOKENIZER_FILES, VOCABULARIES, WEIGHTS, ModelFiles
from splitters.hub import sha256

_log = logging.getLogger("ranker")


def locate(name: str, revision: str | None) -> tuple[Path, str]:
    """Return a model's folder, and its hub commit or else the start of a hash of its weights."""
    files = ModelFiles(name, revision, cached_only=True)
    if Path(name).is_dir():
        digests = "".join(map(sha256, _gather(ModelFiles(name, None))))
        return Path(name), hashlib.sha256(digests.encode()).hexdigest()[:16]
    weights = files.weights() if files.find("config.json") and any(map(files.find, VOCABULARIES)) else []
    if not weights:
        _log.info("first use: downloading %s", name)
        weights = _gather(ModelFiles(name, revision))
    return weights[0].parent, weights[0].parent.name


def _gather(files: ModelFiles) -> list[Path]:
    remedy = "check --model and --revision, and choose a model in the hub's layout, saved as safetensors"
    if files.find("config.json") is None:
        raise ProviderError(f"{files.name} has no config.json; {remedy}")
    for file in TOKENIZER_FILES:
        files.find(file)
    if weights := files.weights():
        return weights
    raise ProviderError(f"{files.name} has no {WEIGHTS} (pickled weights are never loaded); {remedy}")
