"""Check each part of each sentence of a text against its sources."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from ranker.base.errors import InputError, ProviderError
from ranker.base.judgment import OUTCOMES, Chances, Usage
from ranker.base.support import Claim, Part, Support
from ranker.base.verdict import Verdict, likeliest
from ranker.pipeline.grounding.clauses import is_negated, leans, with_subject
from ranker.pipeline.grounding.copies import without_copies
from ranker.pipeline.grounding.particulars import changed_names, changed_numbers
from ranker.pipeline.grounding.statements import Statement, is_denial, statements_in
from ranker.pipeline.opening import Source
from ranker.pipeline.options import Settings
from ranker.retrieval.filters import Filter
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.sources.reading import read_file, read_text
from splitters.block import Block, Document
from splitters.formats.outline import head
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.pipeline.ranker import Ranker

_HOLDERS, _NEAR_BLOCKS = 20, 2
_WORST_FIRST = {"no": 0, "unstated": 1, "yes": 2}


class Text:
    """A text to be checked. Making one refuses a text that claims nothing, before any source is read."""

    def __init__(self, text: "str | os.PathLike[str] | Document", settings: Settings) -> None:
        if isinstance(text, str):
            text = read_text(text, splitting(settings), settings.read)
        elif isinstance(text, os.PathLike):
            text = read_file(text, splitting(settings), settings.read)
        elif not isinstance(text, Document):
            raise InputError(f"cannot check a {type(text).__name__}; give the text as a string, or a Path")
        self._document = text
        self.statements, self._unchecked = statements_in(text, settings)

    def checked(self, ranker: "Ranker", source: Source | Store) -> Support:
        """Return what the sources say of each sentence."""
        store = ranker.opened(source)
        checker = _Checker(ranker, without_copies(store, self._document.blocks))
        claims = tuple(map(checker.claim, self.statements))
        unread = (*self._document.unread, *store.unread(Filter.of(ranker.settings.rank.conditions)))
        return Support(claims=claims, skipped_spans=(*self._document.skipped, *self._unchecked), unread=unread)


def splitting(settings: Settings) -> SplitOptions:
    """Return how the text is split. The other splitting options are for its sources."""
    return SplitOptions(language=settings.split.language, segmenter=settings.split.segmenter)


class _Checker:
    """Takes a text's sentences in order, and remembers what "it" may stand for."""

    def __init__(self, ranker: "Ranker", store: Store) -> None:
        # All that was read is looked at, so that `top` changes no verdict.
        self._ranker, self._shown = ranker.overridden({"top": 0}), ranker.settings.rank.most_hits
        self._store, self._usage = store, Usage()
        self._before, self._before_holds = "", False

    def claim(self, statement: Statement) -> Claim:
        parts = self._parts(statement)
        worst = min((part.verdict for part in parts), key=lambda v: (_WORST_FIRST[v.verdict], v.probabilities["yes"]))
        unit = statement.unit
        blocks = worst.blocks[: self._shown]
        verdict = replace(worst, claim=statement.claim, blocks=blocks, usage=self._usage, unread=())
        return Claim(text=unit.text, start=unit.start, end=unit.end, line=unit.line, verdict=verdict, parts=(*parts,))

    def _parts(self, statement: Statement) -> list[Part]:
        self._usage = Usage()
        try:
            return [self._part(statement, *clause) for clause in statement.parts]
        except ProviderError:
            if statement.claim not in self._ranker.scorer("check").traits.earlier_shortlists:
                raise
        # An earlier release recorded each sentence whole, and read it after nothing else.
        self._usage = Usage()
        self._before = ""
        return [self._part(statement._replace(lead=""), statement.claim, statement.claim)]

    def _part(self, statement: Statement, text: str, whole: str) -> Part:
        own, before = f"{statement.lead} {whole}".lstrip(), self._before if leans(whole) else ""
        verdict = self._in_context(statement.lead, whole, before) if before else self._check(own)
        topic = f"{statement.unit.heading or ''}\n{before if self._before_holds else ''}"
        missing = self._missing(own, topic, verdict) if verdict.verdict == "yes" else []
        yes, no, unstated = (verdict.probabilities[outcome] for outcome in OUTCOMES)
        is_disowned = any(block.kind == "item" and is_denial(block.lead or "") for block in verdict.blocks[:1])
        is_withheld = missing or (verdict.verdict == "yes" and is_disowned and not is_negated(whole))
        if is_withheld or statement.denied:
            yes, no, unstated = (0.0, no, unstated + yes) if is_withheld else (no, yes, unstated)
            chances: Chances = {"yes": yes, "no": no, "unstated": unstated}
            verdict = replace(verdict, verdict=likeliest(chances), probabilities=chances)
        if not before:
            self._before, self._before_holds = head(whole), verdict.verdict == "yes"
        return Part(text=text, verdict=verdict, missing=tuple(missing), denied=statement.denied)

    def _in_context(self, lead: str, text: str, before: str) -> Verdict:
        """Check a sentence that refers to the one before, which must neither vouch for it nor count against it."""
        named = with_subject(text, before)
        direct = self._check(f"{lead} {named}".lstrip()) if named else None
        if direct and direct.verdict != "unstated":
            return direct
        # The pronoun may stand for something other than the subject.
        together = self._check(f"{before} {text}")
        if together.verdict == "yes":
            evidence = Document(tuple(block for block in together.blocks if block.verdict == "yes"))
            alone = self._check(text, Corpus([evidence], self._store.split_options))
            return together if alone.verdict == "yes" else direct or self._check(text)
        if self._before_holds and (direct or together.verdict == "no"):
            return together
        return self._check(f"{lead} {text}".lstrip())

    def _check(self, claim: str, store: Store | None = None) -> Verdict:
        verdict = self._ranker.ask(claim, store or self._store, "check").verdict()
        self._usage += verdict.usage
        return verdict

    def _missing(self, claim: str, topic: str, verdict: Verdict) -> list[str]:
        evidence = [*(block for block in verdict.blocks if block.verdict == "yes"), *verdict.rests_on]
        around = (one for block in evidence for side in self._store.around(block, _NEAR_BLOCKS) for one in side)
        texts = ("\n".join(block.context for block in some) for some in (evidence, [*verdict.blocks, *around]))
        missing = changed_numbers(claim, *texts)
        # Only in English does a capital mark a name.
        if evidence and self._store.split_options.language == "en":
            missing += changed_names(claim, topic, evidence, self._holders)
        return missing

    def _holders(self, name: str) -> list[Block]:
        search = self._store.query(name, Filter.of(self._ranker.settings.rank.conditions))
        return [match.block for match in search.matching(_HOLDERS)[: 5 * _HOLDERS]]
