"""Write results as short, cited text that fits a number of tokens."""

import dataclasses
import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from ranker.base.context import LEAST_ANSWERED, lead_in, not_here, place, prompt_text, unread_lines
from ranker.base.findings import Findings
from ranker.base.ranking import Hit, Ranking
from ranker.base.support import Claim, Support
from ranker.base.verdict import Verdict
from splitters.block import Block, Unread
from splitters.surrogates import without_surrogates

#: The bounds of a reply's budget, in tokens. Codex cuts the middle out of a longer one, so a larger budget means this.
LEAST_TOKENS, MOST_TOKENS = 100, 10_000

# Codex takes four bytes of JSON for a token, whatever the text, and adds a wrapper.
_MOST_BYTES = 4 * MOST_TOKENS - 1000
_NEAREST = 3
_CUT = " [cut to fit the budget]"
_STALE = "The file has changed since the index read it."
_MEANINGS = {
    "yes": "the documents say so",
    "no": "the documents say otherwise",
    "unstated": "not here, since the documents do not settle it",
}

#: Text that depends on how many entries are shown.
_OfShown = Callable[[int], str]


@dataclass(frozen=True, slots=True)
class Budget:
    """How long a reply may be, and how that is counted."""

    tokens: int
    count: Callable[[str], int]
    #: Ends the reply, whatever else is cut.
    footer: str = ""
    most_bytes: int = _MOST_BYTES

    def naming(self, unread: Sequence[Unread]) -> "Budget":
        """Return a budget that spends up to a third on saying what went unread."""
        if not unread:
            return self
        first, *others = unread_lines(unread)
        share = Budget(self.tokens // 3, self.count, most_bytes=self.most_bytes // 3)
        said = share.fitted(first, others, lambda shown: f"[unread] and {len(others) - shown} more", "\n")
        return dataclasses.replace(self, footer=f"\n\n{said}")

    def fits(self, text: str) -> bool:
        text = without_surrogates(text + self.footer)
        return len(json.dumps(text, ensure_ascii=False).encode()) <= self.most_bytes and self.count(text) <= self.tokens

    def fitted(
        self, head: str | _OfShown, entries: Sequence[str], rest: _OfShown | None = None, gap: str = "\n\n"
    ) -> str:
        """Return the head and the first entries. `rest` says what to do about the others."""

        def opening(shown: int) -> str:
            return head if isinstance(head, str) else head(shown)

        def reply(shown: Sequence[str]) -> str:
            parts = [opening(len(shown)), *shown]
            if left := len(entries) - len(shown):
                tail = rest(len(shown)) if rest else f"{left} more did not fit the budget."
                if tail:
                    parts.append(tail)
            return gap.join(parts)

        def longest(sizes: range, text: Callable[[int], str]) -> int:
            return bisect_right(sizes, False, key=lambda size: not self.fits(text(size)))

        first, alone = entries[0] if entries else "", opening(1)
        # An entry takes a token at least, which bounds the text that is ever counted.
        if len(entries) <= self.tokens and self.fits(reply(entries)):
            text = reply(entries)
        elif count := longest(range(1, min(len(entries), self.tokens)), lambda count: reply(entries[:count])):
            text = reply(entries[:count])
        elif chars := longest(range(1, len(first)), lambda chars: reply([first[:chars] + _CUT])):
            text = reply([first[:chars] + _CUT])
        else:
            text = alone[: longest(range(1, len(alone) + 1), lambda chars: alone[:chars] + _CUT)] + _CUT
        return without_surrogates(text + self.footer)


def searched(ranking: Ranking, budget: Budget, least: float = LEAST_ANSWERED) -> str:
    """Return the hits, best first, or else that the collection does not answer."""
    budget = budget.naming(ranking.unread)
    if ranking.answered is not None and ranking.answered < least:
        return _without_text(not_here(ranking.answered), ranking.blocks, budget)
    if not ranking.blocks:
        return budget.fitted("[not here] No passage matches the question.", ())
    head = f"Answered {ranking.answered:.2f}." if ranking.answered is not None else "These match, and may not answer."
    if span := ranking.blocks[0].span:
        head += f" In the words of [1]: {' '.join(span.text.split())}"
    return budget.fitted(head, _scored(ranking))


def found(findings: Findings, budget: Budget) -> str:
    """Return how far the documents were read, and every hit that fits."""
    head = findings.summary if findings.blocks else f"[not here] {findings.summary}"
    return budget.naming(findings.unread).fitted(head, _scored(findings))


def checked(verdict: Verdict, budget: Budget) -> str:
    """Return the verdict, and the passages that decide it."""
    budget = budget.naming(verdict.unread)
    chances = ", ".join(f"{outcome} {chance:.2f}" for outcome, chance in verdict.probabilities.items())
    head = f"{verdict.verdict}: {_MEANINGS[verdict.verdict]} ({chances})."
    if verdict.conflict:
        head += " Passages disagree."
    elif verdict.verdict == "unstated":
        return _without_text(head, verdict.blocks, budget)
    shown = [block for block in verdict.blocks if block.verdict != "unstated"] or verdict.blocks[:1]
    entries = [_hit(number, block, f"says={block.verdict}", verdict.rests_on) for number, block in enumerate(shown, 1)]
    if shown and verdict.sentence and verdict.sentence.text != shown[0].text:
        entries[0] += f"\nThe deciding sentence: {prompt_text(verdict.sentence)}"
    quoted = {(block.source, block.id) for hit in shown for block in hit.passage}
    others = (block for block in verdict.rests_on if (block.source, block.id) not in quoted)
    after = 1 + verdict.conflict
    entries[after:after] = [f"Read with {_citation(block)}\n{prompt_text(block)}" for block in others]
    return budget.fitted(head, entries)


def supported(support: Support, budget: Budget) -> str:
    """Return each sentence's verdict. Those that failed come first, so that the budget cuts the others."""
    claims = sorted(support.claims, key=lambda claim: not claim.failed)
    others = [f"not checked ({span.reason}): {getattr(span, 'text', span.id):.80}" for span in support.skipped_spans]
    return budget.naming(support.unread).fitted(f"{support.summary}.", [*map(_claim, claims), *others])


def read(blocks: Sequence[Block], budget: Budget, *, stale: bool) -> str:
    """Return a run of blocks under its citation, and where to go on if it does not fit."""
    if not blocks:
        return budget.fitted("There is no text there.", ())

    def head(shown: int) -> str:
        cited = f"{place(blocks[0], blocks[shown - 1])}{_heading(blocks[0])} {blocks[0].link or ''}".rstrip()
        return f"{cited}\n{_STALE}" if stale else cited

    texts = [prompt_text(block) for block in blocks[: budget.tokens + 1]]
    return budget.fitted(head, texts, lambda shown: f"There is more: call read again with start={blocks[shown].id}")


def listed(head: str, lines: Sequence[str], start: int, budget: Budget) -> str:
    """Return the lines from `start`, and where to go on if they do not fit."""
    more = "There is more: call list again with start="
    return budget.fitted(head, lines[start:], lambda shown: f"{more}{start + shown}", "\n")


def sections(firsts: Iterable[Block]) -> list[str]:
    """Return a line for each section of a document. A page's anchor names the page, so there the title is the name."""
    return [
        f"{block.heading} (page {block.page})"
        if block.heading and block.page
        else f"{block.heading or ''} {_section(block)}".strip()
        for block in firsts
    ]


def _scored(ranking: Ranking) -> list[str]:
    return [_hit(number, hit, f"score={hit.score:.2f}") for number, hit in enumerate(ranking.blocks, 1)]


def _hit(number: int, hit: Hit, note: str, beside: Sequence[Block] = ()) -> str:
    texts = filter(None, [lead_in(hit, (*hit.passage, *beside)), *map(prompt_text, hit.passage)])
    return "\n".join([f"[{number}] {_citation(hit)} {note}", *[_STALE] * hit.stale, *texts])


def _claim(claim: Claim) -> str:
    lines = [f"{claim.verdict.verdict}: {claim.verdict.claim}", *claim.faults]
    for block in claim.quoted:
        texts = filter(None, [lead_in(block), prompt_text(block)] if claim.failed else [])
        lines += [_citation(block), *[_STALE] * block.stale, *texts]
    return "\n".join(lines)


def _without_text(head: str, misses: Sequence[Hit], budget: Budget) -> str:
    """An agent may still read a near miss, but is not handed one as if it were an answer."""
    nearest = [f"Nearest, but not an answer: {_citation(hit)}" for hit in misses[:_NEAREST]]
    return budget.fitted(head, nearest, lambda count: "", "\n")


def _citation(block: Block) -> str:
    parts = (place(block, block) + _heading(block), _section(block), f"block={block.id}", block.link)
    return " ".join(filter(None, parts))


def _heading(block: Block) -> str:
    return f" ({block.heading})" if block.heading else ""


def _section(block: Block) -> str:
    return f"section={block.anchor}" if block.anchor else ""
