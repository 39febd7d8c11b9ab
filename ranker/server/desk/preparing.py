"""Embed a long document in the background, so that meanwhile it can be read, and searched by its words."""

import threading
import time
import weakref
from concurrent.futures import wait

from ranker.base.background import in_background
from ranker.base.waiting import waiting
from ranker.retrieval.memory import MOST_EMBEDDED, Corpus
from ranker.retrieval.store import Store
from ranker.server.service import Service

# Embedding fewer takes a few seconds, which a reader can wait.
_LEAST_BLOCKS = 1000
# A page that waits asks every second. After this long without that, the reader has cancelled or left.
_PATIENCE_SECONDS = 5.0


class Preparer:
    """One store at a time, on a thread that is not one of the workers. Threads share it."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._busy = threading.Lock()
        self._done: weakref.WeakSet[Store] = weakref.WeakSet()
        self._asked: weakref.WeakKeyDictionary[Store, float] = weakref.WeakKeyDictionary()

    def is_ready(self, store: Store) -> bool:
        """Tell whether a question need not wait for vectors. If it must, begin on them, unless others come first."""
        is_long = isinstance(store, Corpus) and _LEAST_BLOCKS < len(store.blocks) <= MOST_EMBEDDED
        if not (self._service.embeds and is_long) or store in self._done:
            return True
        self._asked[store] = time.monotonic()
        if self._busy.acquire(blocking=False):
            threading.Thread(target=self._prepare, args=(store,), daemon=True).start()
        return False

    def _prepare(self, store: Store) -> None:
        with waiting():
            # If it fails, the next question meets the same failure, and reports it.
            work = in_background(self._service.progress.followed()(lambda: self._service.rehearse(store)))
            while not work.done() and time.monotonic() - self._asked[store] < _PATIENCE_SECONDS:
                wait([work], _PATIENCE_SECONDS / 10)
            if work.done():
                self._done.add(store)
        wait([work])
        self._busy.release()
