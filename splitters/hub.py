"""Fetch files from the Hugging Face hub. This is the only importer of its client.

It lies in the lowest layer because a tokenizer is fetched here, and every model above.
"""

import hashlib
import logging
import os
import re
from pathlib import Path

# Without this the client also reports on its environment, in requests of its own.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import huggingface_hub
from huggingface_hub import constants, errors

# Weights are fetched last, so a cached model that has them has every other file that was wanted.
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "onnx/model.onnx", "model.onnx")
_ENDINGS_OF_WEIGHTS = (".safetensors", ".onnx", ".onnx_data", ".onnx.data")


class HubError(Exception):
    """A file could not be fetched. The message names the cause and the remedy."""


class HubNameError(HubError):
    """No model on the hub could have this name."""


class HubFiles:
    """The files of one hub model at one revision. Each is downloaded when first asked for."""

    def __init__(self, name: str, revision: str | None, log: logging.Logger) -> None:
        self._name, self._log, self._answers = name, log, True
        #: The commit, once a file has been found.
        self.revision = revision

    def cached(self, file: str) -> Path | None:
        """Return a file's place in the cache, if it is there. This neither checks it nor uses the network."""
        try:
            path = huggingface_hub.try_to_load_from_cache(self._name, file, revision=self.revision)
        except ValueError as error:
            raise self._explained(file, error) from error
        return Path(path) if isinstance(path, str) else None

    def find(self, file: str, *, listed: bool = False) -> Path | None:
        """Return the path of a whole file, or None if the model has no such file.

        When the hub does not answer, a cached model is taken to have only what is cached, unless the file is `listed`.
        """
        at_a_commit = re.fullmatch("[0-9a-f]{40}", self.revision or "")
        path = (self.cached(file) if at_a_commit else None) or self._fetch(file, listed=listed)
        if path is not None and not _intact(path):
            self._log.warning("the cached %s of %s is damaged; downloading it again", file, self._name)
            path = self._download(file, again=True)
        if path is not None:
            # The path ends in snapshots/<commit>/<file>. Pinning it keeps all the files from one commit.
            self.revision = path.parents[file.count("/")].name
        return path

    def _fetch(self, file: str, *, listed: bool) -> Path | None:
        cached = self.cached(file)
        if self._answers:
            try:
                url = huggingface_hub.hf_hub_url(self._name, file, revision=self.revision)
                size = huggingface_hub.get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT).size
            except Exception as error:  # Which HTTP library raises depends on the client's version.
                if _is_absent(error):
                    return None
                self._answers = listed or not any(map(self.cached, _WEIGHTS))
            else:
                if size and not cached and file.endswith(_ENDINGS_OF_WEIGHTS):
                    shown = f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
                    self._log.info("downloading %s of %s (%s)", file, self._name, shown)
            if not self._answers:
                self._log.info("the hub does not answer for %s; using only its cached files", self._name)
        return self._download(file, again=False) if self._answers or (listed and not cached) else cached

    def _download(self, file: str, *, again: bool) -> Path | None:
        try:
            return Path(huggingface_hub.hf_hub_download(self._name, file, revision=self.revision, force_download=again))
        except Exception as error:
            if _is_absent(error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error):
                return None
            raise self._explained(file, error) from error

    def _explained(self, file: str, error: Exception) -> HubError:
        name = self._name
        if isinstance(error, errors.HFValidationError):
            return HubNameError(f"{name!r:.80} is not a folder or a hub name (owner/name); check the path")
        if isinstance(error, errors.GatedRepoError):
            return HubError(
                f"{name} is gated; accept its terms at {constants.ENDPOINT}/{name}, "
                "and set HF_TOKEN to a token of that account"
            )
        if isinstance(error, errors.RevisionNotFoundError):
            return HubError(f"{name} has no revision {self.revision!r:.60}; give one of its branches, tags or commits")
        if isinstance(error, errors.RepositoryNotFoundError):
            return HubError(
                f"there is no folder or public hub model {name}; check the name, or set HF_TOKEN if it is private"
            )
        if constants.HF_HUB_OFFLINE:
            return HubError(f"{file} of {name} is not in the cache, and HF_HUB_OFFLINE is set; unset it for one run")
        status = _status(error) or _status(error.__cause__)
        return HubError(
            f"{file} of {name} could not be downloaded ({f'HTTP {status}' if status else type(error).__name__}); "
            "check the name, the network and the free disk space and try again, or give a folder"
        )


def sha256(path: Path) -> str:
    """Return a file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _status(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _is_absent(error: BaseException | None) -> bool:
    # A mirror may answer for a missing file without the hub's own error code.
    is_unknown = isinstance(error, errors.RepositoryNotFoundError | errors.RevisionNotFoundError)
    return _status(error) == 404 and not is_unknown


def _intact(path: Path) -> bool:
    # A snapshot links to a blob named by its hash: SHA-256 for large files, Git's blob hash for the rest.
    # That blob may link on to a store shared between models, where the name is Xet's hash, so follow only one link.
    expected = path.readlink().name if path.is_symlink() else ""
    if re.fullmatch("[0-9a-f]{64}", expected):
        return sha256(path) == expected
    if re.fullmatch("[0-9a-f]{40}", expected):
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest() == expected
    return True
