"""Write files' rows, their vectors and the index's state, in one commit."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import tantivy
from msgspec.structs import replace

from ranker.base.errors import InputError, RankerError
from ranker.retrieval.index.commit import Commit
from ranker.retrieval.index.pending import Pending, forget_texts, unfinished
from ranker.retrieval.index.places import Places
from ranker.retrieval.index.rows import BLANK, FILE, PARTLY_READ, SCHEMA, STATE, Part, Row, file_term, rows, with_record
from ranker.retrieval.index.state import Entry, State
from ranker.retrieval.index.vector_file import sweep_vectors
from ranker.retrieval.passages import as_read
from ranker.retrieval.terms import stemmer_version
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

_HEAP_BYTES = 256_000_000
# A few seconds' work. Beyond it, an edit of one file waits until the dead rows are a tenth of those to rewrite.
_MOST_REWRITTEN_ROWS = 20_000

_log = logging.getLogger("ranker")


class Writer:
    """Changes to an index, which readers see all at once or not at all. The caller holds the lock.

    With an embedder, every block ends up with its vectors, and no other model's stay.
    """

    def __init__(self, base: Commit, settings: SplitOptions, embedder: "Embedder | None", *, purges: bool) -> None:
        self.base = base
        self._folder = base.folder
        self.places = Places(base)
        # The format belongs to the files of one update, and not to the index.
        self.settings = dataclasses.replace(settings, input_format="auto")
        #: Whether dropped text is to leave the disk, whatever that takes.
        self.purges = purges
        self.entries = {entry.path: entry for entry in base.entries()}
        self._before = base.state or State(home="", stemmer="")
        self.state = replace(self._before, home=self.places.home, stemmer=stemmer_version())
        self._opened: tantivy.IndexWriter | None = None
        self._process = os.getpid()
        self._dropped: list[Entry] = []
        self._has_remains = self._before.has_remains and base.rows != base.stored_rows
        self._makes_remains = False
        self._pending = Pending(self._folder, embedder, base.vectors) if embedder else None

    def write(self, entry: Entry, parts: Iterable[Part], progress: Callable[[int], object] = lambda _: None) -> None:
        """Put a file's documents in place of its old ones, which stay if `parts` raises."""
        first = self.state.next_row
        last = None
        terms = 0
        lead_terms = 0
        unread = list(entry.unread)
        entry = replace(entry, first_row=first)
        try:
            for part in parts:
                self._want(part, self.state.next_row)
                for row, own, lead in rows(self.state.next_row, part, self.settings.language):
                    # The last row waits, since it carries the entry, whose counts are not known before.
                    if last:
                        self._add(last, file_term(entry))
                    last = row
                    terms += own
                    lead_terms += lead
                    self.state.next_row += 1
                unread += part.unread
                progress(len(part.blocks))
        except InputError:
            if last:
                self._delete(entry)
            if self._pending:
                self._pending.forget(first)
            raise
        if entry.path in self.entries:
            self.drop(self.entries[entry.path])
        if last:
            count = self.state.next_row - first
            entry = replace(entry, rows=count, terms=terms, lead_terms=lead_terms, unread=tuple(unread))
            marks = [FILE, PARTLY_READ] if unread else [FILE]
            self._add(with_record(last, entry, *marks), file_term(entry))
            self.entries[entry.path] = entry

    def drop(self, entry: Entry) -> None:
        self._delete(entry)
        self._dropped.append(self.entries.pop(entry.path))

    def commit(self, *, ends_other_runs: bool = False) -> None:
        """Bring the untouched files up to this release's terms and this embedder, and publish it all."""
        state = self.state
        pending = self._pending
        is_dropping = bool(self._dropped)
        kept = [entry for entry in self.entries.values() if not self._is_new(entry)]
        rewritten = self._to_purge(kept) if self._before.stemmer == state.stemmer else {entry.path for entry in kept}
        for entry in kept:
            if entry.path in (rewritten or ()):
                self.write(entry, self.base.parts(entry))
            elif pending and not pending.old:
                row = entry.first_row or 0
                for part in self.base.parts(entry):
                    self._want(part, row)
                    row += len(part.blocks) or 1
        state.has_remains = self._makes_remains or (rewritten is None and (is_dropping or self._has_remains))
        state.terms = sum(entry.terms for entry in self.entries.values())
        state.lead_terms = sum(entry.lead_terms for entry in self.entries.values())
        if pending and not state.vectors:
            # The first vectors may take hours, so the blocks are committed before, to be searched by their words.
            self._publish()
        if pending and (self._opened or not pending.old):
            state.vectors = pending.written(self.entries.values())
        self._publish()
        if pending:
            pending.finish(with_others=ends_other_runs)
        if is_dropping:
            forget_texts(self._folder)
        if is_dropping and rewritten is None:
            _log.info("replaced text stays in the files of so large an index until: ranker index add INDEX --purge")
        if left := unfinished(self._folder):
            remedy = "to go on, run that command again, with --embed"
            _log.warning(f"embedding with {left['embedder']} was begun and is not finished; {remedy}")

    def close(self) -> None:
        """Let merges finish, and discard whatever was not committed."""
        if os.getpid() != self._process:
            # A forked child has none of the writer's threads to wait for, and the files are its parent's.
            _inherited.append(self)
            return
        if self._pending:
            self._pending.close()
        # What was committed is safe whether or not these succeed.
        if self._opened:
            with contextlib.suppress(ValueError):
                self._opened.wait_merging_threads()
        with contextlib.suppress(OSError, RankerError):
            self._folder.sweep()
            sweep_vectors(self._folder, Commit(self._folder).vectors)

    @property
    def _writer(self) -> tantivy.IndexWriter:
        # One thread keeps up with splitting, and keeps rows in the order in which they were read.
        self._opened = self._opened or self.base.index.writer(_HEAP_BYTES, num_threads=1)
        return self._opened

    def _is_new(self, entry: Entry) -> bool:
        return entry.first_row is not None and entry.first_row >= self._before.next_row

    def _want(self, part: Part, first_row: int) -> None:
        if self._pending:
            for number, block in enumerate(part.blocks, first_row):
                self._pending.want(number, as_read(block, self.settings.max_block_chars).context)

    def _add(self, row: Row, file: str) -> None:
        document = tantivy.Document.from_dict(row | {"file": file}, SCHEMA)
        try:
            self._writer.add_document(document)
        except ValueError:
            # It only says that the indexing thread has died. Waiting for that thread gives the cause.
            self._writer.commit()
            raise

    def _delete(self, entry: Entry) -> None:
        self._writer.delete_documents_by_term("file", file_term(entry))
        self._makes_remains |= self._is_new(entry)

    def _to_purge(self, kept: list[Entry]) -> set[str] | None:
        """Return the files to write anew so that no dropped text stays on disk, or None if that is not done now.

        tantivy only marks a row as deleted, and has no call to merge. It does delete a segment with no rows left.
        """
        if not (self._dropped or (self.purges and self._has_remains)):
            return None
        paths = None if self._has_remains else self.base.neighbours(self._dropped)
        chosen = [entry for entry in kept if paths is None or entry.path in paths]
        dead = self.base.stored_rows - self.base.rows + sum(entry.rows for entry in self._dropped)
        is_cheap = sum(entry.rows for entry in chosen) <= max(_MOST_REWRITTEN_ROWS, 10 * dead)
        return {entry.path for entry in chosen} if is_cheap or self.purges else None

    def _publish(self) -> None:
        if self._opened or self.state != self.base.state:
            if self._folder.exists():
                # First, so that an older release refuses what it would misread.
                self._folder.publish_settings(self.settings)
            self._writer.delete_documents_by_term("file", STATE)
            self._add(with_record({}, self.state, STATE, BLANK), STATE)
            self._writer.commit()
            self._folder.publish_settings(self.settings)


_inherited: list[Writer] = []
