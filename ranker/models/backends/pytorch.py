"""Share PyTorch's thread count and transformers' verbosity, which belong to the process, between models."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

OWN_FILES_ONLY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}

#: Held while a model loads or runs.
turn = threading.Lock()


@contextmanager
def cores(threads: int) -> Iterator[None]:
    """Let PyTorch use so many threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back transformers' warnings and progress bars."""
    settings: Any = transformers.utils.logging
    verbosity, bars = settings.get_verbosity(), settings.is_progress_bar_enabled()
    settings.set_verbosity_error()
    settings.disable_progress_bar()
    try:
        yield
    finally:
        settings.set_verbosity(verbosity)
        if bars:
            settings.enable_progress_bar()
