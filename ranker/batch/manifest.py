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


@dataclass(frozen=True, slots=True, kw_only=True)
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


def describe(
    job: Job, model: str | None, inputs: Mapping[str, str], *, shards: int, records: int, method: str | None = None
) -> Manifest:
    """Return the manifest of a job. `method` stands for a local model's weights, prompt and fit."""
    settings: dict[str, Any] = {"method": method} if method else {}
    inputs = dict(inputs)
    for field, value in _recorded(job):
        settings[_key(field)] = _as_stored(value)
        if field.name in _MAY_BE_FILES and value is not None and (fingerprint := local_fingerprint(value)):
            inputs[field.name] = fingerprint
    return Manifest(action=job.action, model=model, settings=settings, inputs=inputs, shards=shards, records=records)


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
    for field, _ in _recorded(job):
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


def _recorded(job: Job) -> Iterator[tuple["dataclasses.Field[Any]", Any]]:
    settings = job.settings
    ranking = (settings.rank, settings.provider) if job.action != "split" else ()
    groups: list[Any] = [settings.split, settings.read, *ranking, job.options]
    for group in groups:
        for field in dataclasses.fields(group):
            if not field.metadata["secret"] and field.name not in _NOT_RECORDED:
                yield field, getattr(group, field.name)
    if job.action == "split":
        yield from ((f, settings.rank.link_base) for f in dataclasses.fields(settings.rank) if f.name == "link_base")
    if job.options.embed:
        # The manifest's model stands for the preset.
        for field in dataclasses.fields(settings.provider):
            if field.name in ("embedder", "device", "precision"):
                yield field, getattr(settings.provider, field.name)


def _key(field: "dataclasses.Field[Any]") -> str:
    return flag(field.name).removeprefix("--")


def _as_stored(value: Any) -> Any:
    return json.loads(json.dumps(value, default=os.fspath))
