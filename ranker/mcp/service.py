"""What each tool does, over one collection and one ranker. It knows nothing of the protocol."""

import contextlib
import logging
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ranker.base.checks import Options
from ranker.base.context import LEAST_ANSWERED
from ranker.base.errors import InputError
from ranker.base.notices import hearing
from ranker.base.waiting import check_wanted
from ranker.mcp import replies
from ranker.pipeline.ranker import Ranker
from ranker.retrieval import sections
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.serving.offer import Offer, fetch
from ranker.sources.signed import public_url
from splitters.block import Block, Document, Unread
from splitters.declared import option
from splitters.links import is_url, linked
from splitters.surrogates import without_surrogates
from splitters.tokens import counter

# Other calls wait meanwhile, and the reply says if it stopped here.
_MOST_READ = 1000
_CITED = re.compile(r"(?P<name>.+):(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?")

_log = logging.getLogger("ranker")


@dataclass(frozen=True, slots=True, kw_only=True)
class McpOptions(Options):
    """What is offered, and how replies are written."""

    index: str | None = option(None, "offer a stored index instead of paths", metavar="INDEX")
    budget: int = option(2000, "tokens in a reply, unless a call says otherwise", least=replies.LEAST_TOKENS)
    min_answered: float = option(LEAST_ANSWERED, 'say "not here" if answered is lower', metavar="P", least=0, most=1)


class Service(Offer):
    """Each tool's reply, as text."""

    def __init__(self, paths: Sequence[str], options: McpOptions, keywords: Mapping[str, Any]) -> None:
        super().__init__(paths, options.index, keywords)
        if (collection := self.collection) is None:
            raise InputError("name the files and folders to offer, or an --index, which may hold URLs")
        self._options = options
        self._collection = collection
        self._shelf = collection.shelf
        self.settings = replace(self.settings, split=collection.split)
        self._working = threading.Lock()
        self.described = f"{'files named from' if collection.is_files else 'the index'} {collection.home}"
        #: What the models are doing, if anything.
        self.status: str | None = None

    def warm_up(self) -> None:
        try:
            with self._turn("reading the documents and loading the models"):
                super().warm_up()
                # Within the turn, or it would become the status of the call that has the next.
                _log.info("ready")
        except Exception as error:
            # The next search tries again, and tells the agent.
            _log.warning("%s", error)

    def search(
        self,
        question: str,
        source: str | None = None,
        top: int | None = None,
        budget: int | None = None,
        wordings: Sequence[str] = (),
        every: bool = False,
    ) -> str:
        self.settings.check_question(question)
        with self._within(source, "searching") as (ranker, store):
            if every:
                findings = ranker.finding_with({"top": top}).sweep(question, store, wordings, _MOST_READ)
                return replies.found(findings, self._budget(budget))
            asked = ranker.overridden({} if top is None else {"top": top}).ask(question, store, "rank", wordings)
            ranking = asked.ranking()
            if ranking.blocks and (ranking.answered or 0) >= self._options.min_answered:
                ranking = replace(ranking, blocks=(asked.with_span(ranking.blocks[0]), *ranking.blocks[1:]))
            meaning = self.scorer.traits.embedder
            if meaning and not store.embedder(meaning, Filter.of(ranker.settings.rank.conditions)):
                # Standard error says so too, but an agent never sees that.
                by_words = Unread(None, f"passages in other words may have been missed: {store.without_vectors()}")
                ranking = replace(ranking, unread=(*ranking.unread, by_words))
            return replies.searched(ranking, self._budget(budget), self._options.min_answered)

    def check(self, claim: str, source: str | None = None, budget: int | None = None, each: bool = False) -> str:
        claims = self.claims_in(claim) if each else None
        with self._within(source, "checking") as (ranker, store):
            if claims is not None:
                return replies.supported(claims.checked(ranker, store), self._budget(budget))
            return replies.checked(ranker.check(claim, store), self._budget(budget))

    def read(
        self,
        source: str,
        section: str | None = None,
        block: str | None = None,
        neighbours: int = 0,
        start: str | None = None,
        budget: int | None = None,
    ) -> str:
        # An agent often gives back a citation as it stands, with its lines.
        if (cited := _CITED.fullmatch(source)) and (is_url(source) or self._holds(source)):
            cited = None
        source, document, anchor = self._document(cited["name"] if cited else source)
        blocks: Sequence[Block] = document.blocks
        if block:
            at = sections.position(blocks, block)
            blocks = blocks[max(0, at - neighbours) : at + neighbours + 1]
        elif section := section or anchor:
            blocks = sections.section(blocks, section)
        elif cited:
            run = sections.on_lines(blocks, int(cited["first"]), int(cited["last"] or cited["first"]))
            blocks = blocks[max(0, run.start - neighbours) : run.stop + neighbours]
        blocks = blocks[sections.position(blocks, start) if start else 0 :]
        first = [linked(one, self.settings.rank.link_base) for one in blocks[:1]]
        room = self._budget(budget).naming(document.unread)
        return replies.read([*first, *blocks[1:]], room, stale=self._shelf.is_stale(source))

    def list(self, source: str | None = None, start: int = 0, budget: int | None = None) -> str:
        names = self._shelf.sources()
        wanted = source and (source if is_url(source) else self._named(source))
        if wanted and (is_url(wanted) or wanted in names):
            wanted, document, _ = self._document(wanted)
            lines, unread = replies.sections(sections.outline(document.blocks)), document.unread
            head = f"{wanted} has {len(lines)} section{'s' * (len(lines) != 1)}."
        else:
            lines = sorted(Filter.of({"source": wanted}).sources_among(names)) if wanted else names
            unread = self._collection.unread(wanted)
            head = f"{len(lines)} of {len(names)} documents, in {self.described}."
        status = f"\nBusy: {self.status}." if self.status else ""
        return replies.listed(head + status, lines, start, self._budget(budget).naming(unread))

    @contextlib.contextmanager
    def _turn(self, status: str) -> Iterator[None]:
        """Wait for the work before, since each piece uses every core. A call that was cancelled meanwhile ends here."""
        with self._working, hearing(self._hear):
            check_wanted()
            self.status = status
            try:
                yield
            finally:
                self.status = None

    def _hear(self, record: logging.LogRecord) -> bool:
        """The library's log tells of downloads and embedding."""
        if self.status and record.levelno == logging.INFO:
            self.status = record.getMessage()
        return True

    @contextlib.contextmanager
    def _within(self, source: str | None, status: str) -> Iterator[tuple[Ranker, Store]]:
        """Yield the ranker and the blocks for a call. A source that names nothing must not look like "not here"."""
        page = self._fetched(source)
        with self._turn(status):
            if page is not None:
                yield self.ranker, Corpus([page], self.settings.split)
                return
            store = self._collection.store()
            where = {"source": public_url(source) if is_url(source) else self._named(source)} if source else {}
            wanted = Filter.of(where)
            if not store.count(wanted):
                why = "; ".join(one.reason for one in store.unread(wanted)[:3]) or "list shows what there is"
                raise InputError(f"there is no text in {where.get('source', 'the collection'):.200}; {why}")
            yield self.ranker.overridden({"where": where}), store

    def _document(self, source: str) -> tuple[str, Document, str]:
        """Return the name and the document of what a source names, and the anchor that follows it after `#`."""
        name, _, anchor = source.partition("#")
        if (page := self._fetched(source)) is not None:
            return public_url(name), page, anchor
        if anchor and not is_url(source) and self._holds(source):
            name, anchor = source, ""
        name = public_url(name) if is_url(name) else self._named(name)
        unread = self._collection.unread(name)
        try:
            return name, Document(tuple(self._shelf.blocks(name)), unread=unread), anchor
        except InputError as error:
            raise next((InputError(one.reason) for one in unread if one.source == name), error) from None

    def _named(self, given: str) -> str:
        """Return a name as the shelf spells it. One that is not UTF-8 was sent with replacement characters."""
        name = self._shelf.named(given)
        if "\ufffd" not in name or name in (held := self._shelf.sources()):
            return name
        return next((one for one in held if without_surrogates(one) == name), name)

    def _holds(self, source: str) -> bool:
        return self._named(source) in self._shelf.sources()

    def _fetched(self, source: str | None) -> Document | None:
        """Return the page at a URL that the collection does not hold, or None for any other source."""
        if source is None or not is_url(source) or public_url(source) in self._shelf.sources():
            return None
        return fetch(source, self.settings).document()

    def _budget(self, tokens: int | None) -> replies.Budget:
        most = min(tokens or self._options.budget, replies.MOST_TOKENS)
        return replies.Budget(most, counter(self.settings.split.tokenizer))
