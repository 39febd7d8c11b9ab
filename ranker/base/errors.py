"""The exceptions that noulrank raises. Each message is one sentence with the cause and the remedy."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager

from splitters.errors import SplitError


class RankerError(Exception):
    """The base of every error that noulrank raises."""


class InputError(RankerError, ValueError):
    """The caller's question, text, options or files cannot be used. The command exits with 2."""


class ProviderError(RankerError):
    """A model or service could not answer. The command exits with 3."""


class TransportError(ProviderError):
    """A service could not be reached, or refused the request."""


class ReplyError(ProviderError):
    """A provider answered, but the answer is malformed, incomplete or a refusal."""


class StorageError(RankerError):
    """An index, cache or output could not be read or written. The command exits with 3."""


def missing_extra(feature: str, extra: str, missing: str | None = None) -> InputError:
    """Return the error for a feature whose optional packages are not installed. `missing` is the module."""
    if missing == "anydoc" and (platform.system(), platform.machine()) == ("Windows", "ARM64"):
        return InputError(f"{feature} needs anydoc, which Windows on ARM lacks; save it as PDF or CSV, or use WSL")
    return InputError(f'{feature} needs the {extra} extra; in a clone of noulrank, run: pip install ".[{extra}]"')


@contextmanager
def as_input_error() -> Iterator[None]:
    """Raise a SplitError from within the block as the InputError that this package's callers catch."""
    try:
        yield
    except SplitError as error:
        raise InputError(str(error)) from error
