"""A process that runs one call at a time, and does not outlive its parent."""

import contextlib
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ranker.base.errors import ProviderError

# Libraries size their thread pools from these when they are imported.
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


class WorkerLost(ProviderError):
    """A worker's process ended in the middle of a call."""


class Worker:
    """One process, started from the main thread. It starts again by itself for the next call after it was lost."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._start()

    def send(self, function: Callable[..., object], *arguments: object) -> None:
        """Begin a call."""
        if not self._process.is_alive():
            self._start()
        with contextlib.suppress(OSError):  # If the process is gone, `receive` says so.
            self._pipe.send((function, arguments))

    def receive(self) -> Any:
        """Return what the call returned, or raise what it raised, or WorkerLost."""
        try:
            value = self._pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            status = self._process.exitcode or 0
            self.stop()
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise WorkerLost(f"the worker's process died ({how}); check its memory, or use fewer --workers") from None
        if isinstance(value, Exception):
            raise value
        return value

    def call(self, function: Callable[..., object], *arguments: object) -> Any:
        self.send(function, *arguments)
        return self.receive()

    def stop(self) -> None:
        """End the process at once. Whatever it was writing has not been published."""
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        # A fork would inherit the output's lock, and threads in whatever state they are in.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,))
        # Ctrl-C reaches every process of the terminal. The child inherits that it is ignored, and the parent acts.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            with environment(dict.fromkeys(_THREAD_VARIABLES, str(self._threads))):
                self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()


@contextlib.contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for the processes that are started within the block."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _serve(pipe: Any) -> None:
    threading.Thread(target=_follow_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            try:
                value = function(*arguments)
            except Exception as error:
                error.add_note(traceback.format_exc())  # For RANKER_DEBUG: a traceback cannot be sent.
                value = error
            pipe.send(value)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
