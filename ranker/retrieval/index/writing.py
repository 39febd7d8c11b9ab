"""Write files' rows, their vectors and the index's state, in one commit."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import tantivy

from ranker.base.errors import InputError, RankerError
from ranker.retrieval.index.commit import Commit
from ranker.retrieval.index.pending import Pending, forget_texts
from ranker.retrieval.index.places import Places
from ranker.retrieval.index.rows import STATE, Part, add_entry, file_term, rows, state_row
from ranker.retrieval.index.state import Entry, State, Vectors
from ranker.retrieval.index.vector_file import read_vectors, sweep_vectors, write_vectors
from ranker.retrieval.reading import as_read
from ranker.retrieval.terms import stemmer_version
from ranker.retrieval.vectors import Codes, Rows
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_HEAP_BYTES = 256_000_000
_CHUNK = 16_384
# A few seconds' work. Beyond it, an edit of one file waits until the dead rows are a tenth of those to rewrite.
_MOST_REWRITTEN_ROWS = 20_000


class Writer:
    """Changes to an index, which readers see all at once or not at all. The caller holds the lock.

    With an embedder, every block ends up with its vectors, and no other model's stay.
    """

    def __init__(self, base: Commit, settings: SplitOptions, embedder: "Embedder | None") -> None:
        self._base, self._folder, self.settings = base, base.folder, settings
        self.places = Places(base)
        self.entries = {entry.path: entry for entry in base.entries()}
        before = base.state or State(home="", stemmer="")
        #: The caller may replace the roots and the removed paths.
        self.state = dataclasses.replace(before, home=self.places.home, stemmer=stemmer_version())
        self._is_outdated, self._first_new_row = before.stemmer != stemmer_version(), before.next_row
        self._next_row = before.next_row
        self._opened: tantivy.IndexWriter | None = None
        self._process = os.getpid()
        #: The caller sets it to have dropped text leave the disk, whatever that takes.
        self.purges = False
        self._dropped: list[Entry] = []
        self._has_remains, self._makes_remains = before.has_remains and base.rows != base.stored_rows, False
        self._pending: Pending | None = None
        if embedder:
            old = before.vectors
            same = old is not None and old.are_of(embedder)
            self._pending = Pending(self._folder, embedder, read_vectors(self._folder, old) if old and same else None)

    def write(self, entry: Entry, parts: Iterable[Part], progress: Callable[[int], object] = lambda _: None) -> None:
        """Put a file's documents in place of its old ones, which stay if `parts` raises."""
        entry = dataclasses.replace(entry, first_row=self._next_row)
        first, file, last = self._next_row, file_term(entry), None
        terms, lead_terms, unread = 0, 0, list(entry.unread)
        try:
            for part in parts:
                for row in rows(file, self._next_row, part, self.settings.language):
                    # The last row waits, since it carries the entry, whose counts are not known before.
                    if last is not None:
                        self._add_row(last)
                    last, terms, lead_terms = row.fields, terms + row.terms, lead_terms + row.lead_terms
                    if row.block and self._pending:
                        self._pending.want(self._next_row, as_read(row.block, self.settings.max_block_chars).context)
                    self._next_row += 1
                unread += part.unread
                progress(len(part.blocks))
        except InputError:
            if last is not None:
                self._writer.delete_documents_by_term("file", file)
                self._makes_remains = True
                if self._pending:
                    self._pending.forget(first)
            raise
        if entry.path in self.entries:
            self.drop(self.entries[entry.path])
        if last is not None:
            count = self._next_row - first
            entry = dataclasses.replace(entry, rows=count, terms=terms, lead_terms=lead_terms, unread=unread)
            add_entry(last, entry)
            self._add_row(last)
            self.entries[entry.path] = entry

    def drop(self, entry: Entry) -> None:
        self._writer.delete_documents_by_term("file", file_term(entry))
        del self.entries[entry.path]
        self._dropped.append(entry)
        self._makes_remains |= (entry.first_row or 0) >= self._first_new_row and entry.first_row is not None

    def parts(self, entry: Entry) -> Iterator[Part]:
        """Yield a file's documents as they were before this update."""
        return self._base.parts(entry)

    def commit(self, *, ends_other_runs: bool = False) -> None:
        """Bring the untouched files up to this release's terms and this embedder, and publish it all."""
        kept = [
            entry for entry in self.entries.values() if entry.first_row is None or entry.first_row < self._first_new_row
        ]
        rewritten = {entry.path for entry in kept} if self._is_outdated else self._to_purge(kept)
        is_dropping = bool(self._dropped)
        for entry in kept:
            if entry.path in (rewritten or ()):
                self.write(entry, self._base.parts(entry))
            elif self._pending and self._pending.old is None:
                self._want_stored(entry, self._pending)
        entries = self.entries.values()
        state = dataclasses.replace(
            self.state,
            next_row=self._next_row,
            has_remains=self._makes_remains or (rewritten is None and (is_dropping or self._has_remains)),
            terms=sum(entry.terms for entry in entries),
            lead_terms=sum(entry.lead_terms for entry in entries),
        )
        if self._pending and (self._opened or self._pending.old is None):
            state = dataclasses.replace(state, vectors=self._embedded(self._pending))
        if self._opened or state != self._base.state:
            if self._folder.exists():
                # First, so that an older release refuses what it would misread.
                self._folder.publish_settings(self.settings)
            self._writer.delete_documents_by_term("file", STATE)
            self._add_row(state_row(state))
            self._writer.commit()
            self._folder.publish_settings(self.settings)
        if self._pending:
            self._pending.finish(with_others=ends_other_runs)
        if is_dropping:
            forget_texts(self._folder)
        if is_dropping and rewritten is None:
            logging.getLogger("ranker").info(
                "replaced text stays in the files of so large an index until: ranker index add INDEX --purge"
            )

    def close(self) -> None:
        """Let merges finish, and discard whatever was not committed."""
        if os.getpid() != self._process:
            # A forked child has none of the writer's threads to wait for, and the files are its parent's.
            _inherited.append(self)
            return
        writer, self._opened = self._opened, None
        if self._pending:
            self._pending.close()
        # What was committed is safe whether or not these succeed.
        if writer:
            with contextlib.suppress(ValueError):
                writer.wait_merging_threads()
        with contextlib.suppress(OSError, RankerError):
            self._folder.sweep()
            state = Commit(self._folder).state
            sweep_vectors(self._folder, state.vectors if state else None)

    @property
    def _writer(self) -> tantivy.IndexWriter:
        # One thread keeps up with splitting, and keeps rows in the order in which they were read.
        self._opened = self._opened or self._base.index.writer(_HEAP_BYTES, num_threads=1)
        return self._opened

    def _to_purge(self, kept: list[Entry]) -> set[str] | None:
        """Return the files to write anew so that no dropped text stays on disk, or None if that is not done now.

        tantivy only marks a row as deleted, and has no call to merge. It does delete a segment with no rows left.
        """
        if not (self._dropped or (self.purges and self._has_remains)):
            return None
        paths = None if self._has_remains else self._base.neighbours(self._dropped)
        chosen = [entry for entry in kept if paths is None or entry.path in paths]
        dead = self._base.stored_rows - self._base.rows + sum(entry.rows for entry in self._dropped)
        is_cheap = sum(entry.rows for entry in chosen) <= max(_MOST_REWRITTEN_ROWS, 10 * dead)
        return {entry.path for entry in chosen} if is_cheap or self.purges else None

    def _add_row(self, row: tantivy.Document) -> None:
        try:
            self._writer.add_document(row)
        except ValueError:
            # It only says that the indexing thread has died. Waiting for that thread gives the cause.
            self._writer.commit()
            raise

    def _want_stored(self, entry: Entry, pending: Pending) -> None:
        row = entry.first_row or 0
        for part in self._base.parts(entry):
            for number, block in enumerate(part.blocks, row):
                pending.want(number, as_read(block, self.settings.max_block_chars).context)
            row += len(part.blocks) or 1

    def _embedded(self, pending: Pending) -> Vectors:
        def chunks() -> Iterator[tuple[Rows, Rows, Codes]]:
            if pending.old is not None:
                spans = sorted((e.first_row or 0, (e.first_row or 0) + e.rows) for e in self.entries.values())
                bounds, table = np.array(spans, np.int64).ravel(), pending.old.table
                for start in range(0, len(table.rows), _CHUNK):
                    part = slice(start, start + _CHUNK)
                    # A row is inside a file's span when an odd number of bounds lie at or before it.
                    alive = bounds.searchsorted(table.rows[part], "right") % 2 == 1
                    yield table.rows[part][alive], pending.old.keys[part][alive], table.codes[part][alive]
            yield from pending.chunks()

        pending.embed()
        file, count, width = write_vectors(self._folder, chunks())
        spec = pending.embedder.spec
        return Vectors(
            model=spec.name,
            revision=spec.revision,
            version=pending.version,
            file=file,
            count=count,
            width=width,
            fingerprint=pending.embedder.fingerprint,
        )


_inherited: list[Writer] = []
