"""The record of which job an output folder belongs to. It holds no key and no service's address."""

import dataclasses
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError, StorageError
from ranker.batch.files import local_fingerprint
from ranker.batch.job import Job
from splitters.declared import flag

FORMAT_VERSION = 1

# These change how rows come about, and never what they hold. Inputs are known by their content instead.
_NOT_RECORDED = {
    *("threads", "timeout", "retries", "concurrency", "max_input_tokens", "cache", "record", "log"),
    *("output", "questions", "index"),
}
# These may name a file or folder, which can change under the same name.
_MAY_BE_FILES = ("calibration", "recording", "tokenizer", "model", "embedder", "reader")


@dataclass(frozen=True, slots=True)
class Manifest:
    """Everything that decides a job's rows. `settings` goes by flag, and `inputs` holds fingerprints."""

    action: str
    #: The model that the settings stand for, which an environment variable or a release can change.
    model: str | None
    settings: Mapping[str, Any]
    inputs: Mapping[str, str]
    shards: int
    records: int

    def to_bytes(self) -> bytes:
        return json.dumps({"version": FORMAT_VERSION, **dataclasses.asdict(self)}, indent=2).encode() + b"\n"


def recorded(job: Job) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the options that decide a job's rows, by flag, and the fingerprints of the files that they name."""
    settings = {}
    files = {}
    for field, value in _options(job):
        settings[_key(field)] = _as_stored(value)
        if field.name in _MAY_BE_FILES and value and (fingerprint := local_fingerprint(value)):
            files[field.name] = fingerprint
    return settings, files


def read_manifest(data: bytes, name: str) -> Manifest:
    """Return a stored manifest, refusing one that is damaged or from a newer release."""
    try:
        stored = json.loads(data)
        if stored.pop("version") > FORMAT_VERSION:
            raise InputError(f"{name} is in a newer format; upgrade noulrank, or start over with --restart")
        return Manifest(**stored | {"settings": {**stored["settings"]}, "inputs": {**stored["inputs"]}})
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise StorageError(f"{name} is damaged; restore it, or start over with --restart") from error


def difference(stored: Manifest, wanted: Manifest, job: Job) -> str | None:
    """Return the first way in which `job`, described by `wanted`, is not the stored one, or None."""
    if stored.action != wanted.action:
        return f"it was a {stored.action} job"
    for field, _ in _options(job):
        # An option that is newer than the manifest must have been left alone.
        before, now = stored.settings.get(_key(field), _as_stored(field.default)), wanted.settings[_key(field)]
        if before != now:
            return f"{flag(field.name)} was {json.dumps(before):.80} and is now {json.dumps(now):.80}"
    if stored.model != wanted.model and not is_outdated(stored, wanted):
        return f"the model was {stored.model} and is now {wanted.model}"
    for name in sorted({*stored.inputs, *wanted.inputs}):
        if stored.inputs.get(name) != wanted.inputs.get(name):
            return f"the {name} changed in content or in name"
    return None


def is_outdated(stored: Manifest, wanted: Manifest) -> bool:
    """Tell whether the same options now give other scores, as they can after an upgrade."""
    return stored.settings.get("method") != wanted.settings.get("method")


def _options(job: Job) -> Iterator[tuple["dataclasses.Field[Any]", Any]]:
    ranking = job.settings.rank, job.settings.provider
    # The manifest's model stands for the preset of a job that embeds.
    for_split = ("link_base", "embedder", "device", "precision") if job.options.embed else ("link_base",)
    for group in (job.settings.split, job.settings.read, *ranking, job.options):
        for field in dataclasses.fields(group):
            applies = job.action != "split" or group not in ranking or field.name in for_split
            if applies and not field.metadata["secret"] and field.name not in _NOT_RECORDED:
                yield field, getattr(group, field.name)


def _key(field: "dataclasses.Field[Any]") -> str:
    return flag(field.name).removeprefix("--")


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value, default=os.fspath))
