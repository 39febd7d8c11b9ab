"""Embed a long document in the background, so that meanwhile it can be read, and searched by its words."""

import contextlib
import threading
import weakref

from ranker.base.errors import RankerError
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import MOST_EMBEDDED, Corpus
from ranker.retrieval.store import Store
from ranker.server.desk.progress import Progress
from ranker.server.service import Service
from splitters.block import Document

# Embedding fewer takes a few seconds, which a reader can wait.
_LEAST_BLOCKS = 1000
_FIRST_LOOK_BLOCKS = 150


class Preparer:
    """One store at a time, on a thread that is not one of the workers. Threads share it."""

    def __init__(self, service: Service, progress: Progress) -> None:
        self._service, self._progress = service, progress
        self._done: weakref.WeakSet[Corpus] = weakref.WeakSet()
        self._busy = threading.Lock()

    def is_ready(self, store: Store) -> bool:
        """Tell whether a question need not wait for vectors. If it must, begin on them, unless others come first."""
        if not (self._service.embeds and isinstance(store, Corpus)) or store in self._done:
            return True
        if not _LEAST_BLOCKS < len(store.blocks) <= MOST_EMBEDDED:
            return True
        if self._busy.acquire(blocking=False):
            threading.Thread(target=self._prepare, args=(store,), daemon=True).start()
        return False

    def _prepare(self, corpus: Corpus) -> None:
        try:
            # The next question meets the same failure, and reports it.
            with self._progress.followed(), contextlib.suppress(RankerError):
                self._service.embed(corpus)
        finally:
            self._done.add(corpus)
            self._busy.release()


def first_look(question: str, store: Store) -> Store:
    """Return the few blocks that share most words with the question."""
    matches = store.query(question, Filter.of({}), None).matching(_FIRST_LOOK_BLOCKS)
    best = sorted(matches, key=lambda match: -match.bm25)[:_FIRST_LOOK_BLOCKS]
    return Corpus([Document(tuple(match.block for match in best))], store.split_options)
