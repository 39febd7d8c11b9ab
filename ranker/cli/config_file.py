"""Read a config file, YAML or JSON, into JSON values."""

import re
from typing import Any

from ranker.base.errors import InputError
from ranker.decisions.documents import read_json
from ranker.sources.decoding import decode
from ranker.sources.json_text import loads
from splitters.yaml_values import YamlError, YamlReader

_MOST_BYTES = 2**20
_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def read_config(path: str) -> Any:
    """Return the file's content. Only what JSON spells the same way is not text, so `no` and `007` are."""
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the config file {path} ({error.strerror}); check --configFile") from error
    if len(data) > _MOST_BYTES:
        raise InputError(f"the config file {path} is larger than 1 MiB; pass long texts as input instead")
    text = decode(data, path)
    if path.lower().endswith(".json"):
        return read_json(text, path)
    try:
        return YamlReader(typed=_typed, max_depth=200, max_values=200_000, refuses_repeats=True).read(text)
    except YamlError as error:
        raise InputError(f"{path} {error}") from None


def _typed(spelling: str) -> Any:
    return loads(spelling) if _JSON_SCALAR.fullmatch(spelling) else spelling
