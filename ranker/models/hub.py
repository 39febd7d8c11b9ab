"""A model's files, from a folder or the Hugging Face hub. Only data is fetched: never code, never a pickle."""

import json
import logging
import re
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError, ProviderError
from splitters.hub import HubError, HubFiles, HubNameError

WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
#: Every file that `transformers` may read for a tokenizer.
VOCABULARIES = ("tokenizer.json", "tokenizer.model", "spiece.model", "spm.model", "vocab.json", "vocab.txt")
TOKENIZER_FILES = (
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja", "merges.txt"),
    *VOCABULARIES,
)


class ModelFiles:
    """The files of one model at one revision. Ask for the weights last: offline, they show that the rest is there.

    With `cached_only`, the hub is never asked and nothing is checked.
    """

    def __init__(self, name: str, revision: str | None, *, cached_only: bool = False) -> None:
        self.name, self._cached_only = name, cached_only
        self._hub = None if Path(name).is_dir() else HubFiles(name, revision, logging.getLogger("ranker"))

    @property
    def revision(self) -> str | None:
        """For a hub model, the commit, once a file has been fetched."""
        return self._hub.revision if self._hub else None

    def find(self, file: str, *, listed: bool = False) -> Path | None:
        """Return the path of a file, or None if the model has no such file. Another file names a `listed` one."""
        if self._hub is None:
            return path if (path := Path(self.name, file)).is_file() else None
        try:
            return self._hub.cached(file) if self._cached_only else self._hub.find(file, listed=listed)
        except HubError as error:
            raise (InputError if isinstance(error, HubNameError) else ProviderError)(str(error)) from error

    def settings(self, file: str) -> dict[str, Any]:
        """Return a JSON file's content, or nothing if the model has no such file."""
        path = self.find(file)
        return dict(json.loads(path.read_bytes())) if path else {}

    def weights(self) -> list[Path]:
        """Return the safetensors files, which are several for a sharded model, or nothing if there are none."""
        if whole := self.find(WEIGHTS):
            return [whole]
        shards = []
        for file in self._shard_names():
            if shard := self.find(file, listed=True):
                shards.append(shard)
            elif self._cached_only:
                return []
            else:
                raise ProviderError(f"{self.name} lacks {file}, a shard of its weights; copy or save the model again")
        return shards

    def _shard_names(self) -> list[str]:
        if (index := self.find(INDEX)) is None:
            return []
        try:
            shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
            # Transformers would unpickle a shard with any other ending.
            if shards and all(re.fullmatch(r"[\w.-]+\.safetensors", shard) for shard in shards):
                return shards
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise ProviderError(
            f"{INDEX} of {self.name} is not a list of safetensors files beside it; save the model again"
        )
