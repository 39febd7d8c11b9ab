"""A model's files, from a folder or the Hugging Face hub. Only data is fetched: never code, never a pickle."""

import hashlib
import json
import logging
import os
import re
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError, ProviderError

# Without this the client also reports on its environment, in requests of its own.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import huggingface_hub
from huggingface_hub import errors

_log = logging.getLogger("ranker")


class ModelFiles:
    """The files of one model at one revision. Each is downloaded when first asked for."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self._folder = Path(name) if Path(name).is_dir() else None
        #: For a hub model, the commit, once a file has been fetched.
        self.revision = revision

    def find(self, file: str) -> Path | None:
        """Return the path of a file, or None if the model has no such file."""
        if self._folder:
            return self._folder / file if (self._folder / file).is_file() else None
        path = self._download(file, again=False)
        if path is not None and not _intact(path):
            _log.warning("the cached %s of %s is damaged; downloading it again", file, self.name)
            path = self._download(file, again=True)
        if path is not None:
            # The path ends in snapshots/<commit>/<file>. Pinning it keeps all the files from one commit.
            self.revision = path.parents[file.count("/")].name
        return path

    def settings(self, file: str) -> dict[str, Any]:
        """Return a JSON file's content, or nothing if the model has no such file."""
        path = self.find(file)
        return dict(json.loads(path.read_bytes())) if path else {}

    def _download(self, file: str, *, again: bool) -> Path | None:
        try:
            if file.endswith((".safetensors", ".onnx", "data")):
                planned = huggingface_hub.hf_hub_download(self.name, file, revision=self.revision, dry_run=True)
                if planned.will_download:
                    _log.info("downloading %s of %s: %s MB", file, self.name, f"{planned.file_size / 1e6:,.0f}")
            return Path(huggingface_hub.hf_hub_download(self.name, file, revision=self.revision, force_download=again))
        except errors.RemoteEntryNotFoundError:
            return None
        except errors.HFValidationError as error:
            raise InputError(
                f"the model {self.name!r} is not a preset, a folder or a hub name; "
                "try fast, balanced or multilingual, or check the path"
            ) from error
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
            wanted = f"{self.name} at {self.revision}" if self.revision else self.name
            raise ProviderError(
                f"there is no folder or public hub model {wanted}; check the name, or set HF_TOKEN if it is private"
            ) from error
        except Exception as error:  # Which HTTP library raises depends on the client's version.
            # A mirror may answer for a missing file without the hub's own error code.
            if getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404:
                return None
            raise ProviderError(
                f"{file} of {self.name} could not be downloaded ({type(error).__name__}); check the name, "
                "the network and the free disk space and try again, or give --model a folder"
            ) from error


def _intact(path: Path) -> bool:
    # The hub's cache names each file by its hash: SHA-256 for large files, Git's blob hash for the rest.
    expected = path.resolve().name
    if re.fullmatch("[0-9a-f]{64}", expected):
        return sha256(path) == expected
    if re.fullmatch("[0-9a-f]{40}", expected):
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest() == expected
    return True


def sha256(path: Path) -> str:
    """Return a file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
