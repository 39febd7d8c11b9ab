"""The `Store` of one committed state of an index."""

import dataclasses
import functools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ranker.base.errors import InputError
from ranker.models.spec import ModelSpec
from ranker.retrieval.filters import Filter
from ranker.retrieval.index.commit import Commit, blocks_in, having, in_range
from ranker.retrieval.index.pending import unfinished
from ranker.retrieval.index.places import Places
from ranker.retrieval.index.rows import DOCUMENT, FILE, hashed, source_term
from ranker.retrieval.index.searching import IndexSearch, Lexicon, Scope
from ranker.retrieval.index.vector_file import read_vectors
from ranker.retrieval.store import Search
from ranker.retrieval.vectors import encoded
from splitters.block import Block, Unread
from splitters.declared import flag
from splitters.links import is_url
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder


class Snapshot:
    """Threads may share it. Later updates do not change what it sees."""

    def __init__(self, commit: Commit, split_options: SplitOptions) -> None:
        self.commit = commit
        self.split_options = split_options
        self.vectors = commit.vectors
        with commit.folder.failures("read"):
            # Mapped at once, since the next commit deletes the file.
            self._table = read_vectors(commit.folder, self.vectors).table if self.vectors else None
        self._scope = functools.lru_cache(maxsize=16)(functools.partial(Scope, commit))

    def embedder(self, offered: ModelSpec | None, wanted: Filter) -> ModelSpec | None:
        return self.vectors.spec if self.vectors else None

    def without_vectors(self) -> str:
        path = self.commit.folder.path
        return f"the index at {path} has no vectors to search by meaning; add them with: ranker index add INDEX --embed"

    def count(self, wanted: Filter) -> int:
        return self._scope(wanted).candidates

    def unread(self, wanted: Filter) -> tuple[Unread, ...]:
        return self._scope(wanted).unread

    def query(self, question: str, wanted: Filter, embedder: "Embedder | None" = None) -> Search:
        meaning = None
        if embedder and self.vectors and self._table:
            # Until an update makes them again, an earlier release's vectors are asked as it would have.
            embedder = embedder.at(self.vectors.version)
            meaning = self._table, encoded(embedder.question(question))
            if not self.vectors.are_of(embedder) or self.vectors.width not in (0, len(meaning[1])):
                raise InputError(
                    f"the vectors of the index at {self.commit.folder.path} were made in another way, "
                    f"or {embedder.spec.name} has changed since; make them again with: ranker index add INDEX --embed"
                )
        return IndexSearch(question, self._scope(wanted), self._lexicon, meaning)

    def around(self, block: Block, count: int) -> tuple[Sequence[Block], Sequence[Block]]:
        commit = self.commit
        source = having(source=source_term(block.source or ""))
        count = min(count, 2**24)
        names = [hashed(name) for name in (block.id, block.block) if name is not None]
        for address in commit.addresses(having(source, id=names)):
            if count and block.text in commit.block(address).text:
                [place] = commit.numbers([address])
                near = having(source, commit.file_of(address), in_range("place", max(place - count, 0), place + count))
                placed = [(at, commit.block(row)) for at, row in commit.placed(near)]
                return [one for at, one in placed if at < place], [one for at, one in placed if at > place]
        return (), ()

    def is_stale(self, source: str | None) -> bool:
        files = map(self.commit.file_of, self.commit.addresses(having(source=source_term(source or "")), 1))
        return any(self._places.has_changed(entry) for file in files for entry in self.commit.entries(file, limit=1))

    @functools.cached_property
    def sources(self) -> list[str]:
        """The names of the documents, in order."""
        commit = self.commit
        held = self.commit.terms_from("source", "")
        if commit.rows != commit.stored_rows:
            held = [name for name in held if commit.count(having(source=name))]
        # A source is indexed as a path, which leaves a URL one slash short.
        urls = {source_term(entry.name): entry.name for entry in commit.entries() if is_url(entry.name)}
        return sorted(urls.get(name, name) for name in held)

    def blocks_of(self, source: str) -> list[Block]:
        """Return a document's blocks in reading order, or none if it is not held."""
        return [self.commit.block(row) for _, row in self.commit.placed(blocks_in(having(source=source_term(source))))]

    def info(self) -> dict[str, Any]:
        """Return the JSON of `ranker index info`."""
        folder = self.commit.folder
        state = self.commit.state
        scope = self._scope(Filter.of({}))
        settings = dataclasses.asdict(self.split_options)
        del settings["input_format"]
        with folder.failures("read"):
            return {
                "path": str(folder.path),
                "version": folder.stored_settings()["version"] if state else 1,
                "files": self.commit.count(having(mark=FILE)),
                "documents": self.commit.count(having(mark=DOCUMENT)),
                "blocks": scope.candidates,
                "skipped": scope.skipped,
                "bytes": sum(status.st_size for status in folder.files().values()),
                "fingerprint": self.fingerprint(),
                "settings": {flag(name).removeprefix("--"): value for name, value in settings.items()},
                "folders": list(dict.fromkeys(root.name for root in state.roots)) if state else [],
                "embedder": self.vectors.model if self.vectors else None,
                "vectors": self.vectors.count if self.vectors else 0,
                "unfinished": unfinished(folder),
            }

    def fingerprint(self) -> str:
        """Return a hash of the settings, the embedder, and each file's name, content and reader. Batch jobs hold it."""
        files = sorted(((e.name, e.digest, e.reading, e.reader) for e in self.commit.entries()), key=lambda f: f[:3])
        if self.commit.state is None:
            return hashed(repr((self.split_options, [file[:3] for file in files])))
        made = self.vectors
        vectors = made and (made.model, made.fingerprint or made.revision, made.version)
        return hashed(json.dumps([dataclasses.asdict(self.split_options), self.commit.state.stemmer, vectors, files]))

    @functools.cached_property
    def _places(self) -> Places:
        return Places(self.commit)

    @functools.cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.commit, self.split_options, self.count(Filter.of({})))
