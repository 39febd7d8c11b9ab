"""Embed a long document in the background, so that meanwhile it can be read, and searched by its words."""

import contextlib
import contextvars
import threading
import time
import weakref

from ranker.base.errors import RankerError
from ranker.base.waiting import waiting
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import MOST_EMBEDDED, Corpus
from ranker.retrieval.store import Store
from ranker.server.desk.progress import Progress
from ranker.server.service import Service
from splitters.block import Document

# Embedding fewer takes a few seconds, which a reader can wait.
_LEAST_BLOCKS = 1000
_FIRST_LOOK_BLOCKS = 150
# A page that waits asks every second. After this long without that, the reader has cancelled or left.
_PATIENCE_SECONDS = 5.0


class Preparer:
    """One store at a time, on a thread that is not one of the workers. Threads share it."""

    def __init__(self, service: Service, progress: Progress) -> None:
        self._service, self._progress = service, progress
        self._done: weakref.WeakSet[Corpus] = weakref.WeakSet()
        self._busy = threading.Lock()
        self._asked: weakref.WeakKeyDictionary[Corpus, float] = weakref.WeakKeyDictionary()

    def is_ready(self, store: Store) -> bool:
        """Tell whether a question need not wait for vectors. If it must, begin on them, unless others come first."""
        if not (self._service.embeds and isinstance(store, Corpus)) or store in self._done:
            return True
        if not _LEAST_BLOCKS < len(store.blocks) <= MOST_EMBEDDED:
            return True
        self._asked[store] = time.monotonic()
        if self._busy.acquire(blocking=False):
            threading.Thread(target=self._prepare, args=(store,), daemon=True).start()
        return False

    def _prepare(self, corpus: Corpus) -> None:
        with waiting():
            work = threading.Thread(target=contextvars.copy_context().run, args=(self._embed, corpus), daemon=True)
            work.start()
            while work.is_alive() and time.monotonic() - self._asked[corpus] < _PATIENCE_SECONDS:
                work.join(_PATIENCE_SECONDS / 10)
            if not work.is_alive():
                self._done.add(corpus)
        work.join()
        self._busy.release()

    def _embed(self, corpus: Corpus) -> None:
        # The next question meets the same failure, and reports it.
        with self._progress.followed(), contextlib.suppress(RankerError):
            self._service.embed(corpus)


def first_look(question: str, store: Store) -> Store:
    """Return the few blocks that share most words with the question."""
    matches = store.query(question, Filter.of({}), None).matching(_FIRST_LOOK_BLOCKS)
    best = sorted(matches, key=lambda match: -match.bm25)[:_FIRST_LOOK_BLOCKS]
    return Corpus([Document(tuple(match.block for match in best))], store.split_options)
