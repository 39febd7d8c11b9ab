"""Rank and check claims through any decider: one question for each block, and one for the blocks together.

The state holds only the user's question. Each block's text is inside its own question, so that a model never has to
find a block by its position, and a block's score does not depend on its window.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import OUTCOMES, Candidate, Chances, Judge, Judgment, Usage
from ranker.decisions.decider import Decider, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul
from ranker.providers.windows import Overflow, Windows
from ranker.retrieval.bm25 import searched_texts
from splitters.block import Block

_WHOLE_SET = "answered"
_TOGETHER = "the blocks together"
# An answer that is in the set at all is almost surely among this many of its best blocks.
_BEST_BLOCKS = 10
_VERDICTS = {
    "yes": "the text says that the claim is true, or answers its question with yes",
    "no": "the text contradicts the claim, or answers its question with no",
    "unstated": "the text does not settle it, whatever may be true in the world",
}


class DeciderJudge:
    """A judge made from a decider that answers nouls."""

    def __init__(self, decider: Decider, *, window_blocks: int | None = None) -> None:
        if Noul.type not in decider.limits.types:
            raise InputError(f"{decider.name} answers no nouls, so it cannot rank; choose another provider")
        self._decider = decider
        self._window_blocks = window_blocks
        self.name, self.model, self.scale = decider.name, decider.model, decider.scale

    def judge(self, question: str, blocks: Sequence[Block]) -> Judgment:
        """Score each block. If any window fails, so does the ranking."""
        windows = Windows(self._decider, f"Question: {question}")
        most = self._window_blocks
        texts = dict(zip(_names(blocks), (block.context for block in blocks), strict=True))
        nouls = dict(zip(texts, map(_about_block, blocks), strict=True))
        everything = nouls | {_WHOLE_SET: _about_set([*texts.values()])}
        decisions = []
        if len(windows.cut(everything, most and most + 1)) == 1 and windows.fits(everything[_WHOLE_SET]):
            with suppress(Overflow):
                decisions = [windows.ask(everything)]
        if not decisions:
            # The best blocks are not known yet, so for the budget the first stand in for them.
            first = windows.that_fit([*texts.values()][:_BEST_BLOCKS], _about_set)
            decisions = windows.ask_all(nouls, most, then=_about_set(first))
            best = sorted(texts, key=_nouls(decisions).__getitem__, reverse=True)[:_BEST_BLOCKS]
            decisions.append(_whole_set(windows, windows.that_fit([texts[name] for name in best], _about_set)))
        scores = _nouls(decisions)
        return _judgment(decisions, [scores[name] for name in texts], scores[_WHOLE_SET])


class ChoosingJudge:
    """Adds a decider's choice of yes, no and silence to the best blocks of a judge."""

    def __init__(self, judge: Judge | None, decider: Decider) -> None:
        if decider.scale == "relative":
            raise InputError(f"{decider.name} gives no probabilities, so it cannot check a claim; use --provider local")
        check_supported(decider, {"verdict": _about_claim([])})
        self._judge = judge
        self._decider = decider
        self.name, self.model, self.scale = decider.name, decider.model, decider.scale

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the judge's scores, with what its best blocks say. If any request fails, so does the check."""
        first = self._judge.judge(question, blocks) if self._judge else None
        merit = first.scores if first else [block.bm25 for block in blocks]
        order = sorted(range(len(blocks)), key=lambda at: -merit[at])
        # Bare headings state nothing. A decider that answers no nouls cannot rank, so it reads further down.
        best = ([at for at in order if not blocks[at].pointer] or order)[: 5 if first else 20]
        windows = Windows(self._decider, f"Claim: {question}")
        texts = [blocks[at].context for at in best]
        names = _names([blocks[at] for at in best])
        questions = {name: _about_claim([text]) for name, text in zip(names, texts, strict=True)}
        fitting = windows.that_fit(texts, _about_claim)
        if len(fitting) > 1:
            questions[_TOGETHER] = _about_claim(fitting)
        decisions = windows.ask_all(questions)
        said = {name: _chances(decision, name) for decision in decisions for name in decision.answers}
        chances = {at: said[name] for at, name in zip(best, names, strict=True)}
        together = said.get(_TOGETHER, said[names[0]])
        stated = [1 - chances[at]["unstated"] if at in chances else 0.0 for at in range(len(blocks))]
        judgment = _judgment(decisions, first.scores if first else stated, 1 - together["unstated"])
        usage = judgment.usage + first.usage if first else judgment.usage
        return replace(judgment, chances=chances, together=together, usage=usage)


def quoted(*texts: str, tag: str = "passage") -> str:
    """Return each text between tags. None can end its own quotation."""
    return "".join(f"<{tag}>\n" + text.replace(f"</{tag}>", f"< /{tag}>") + f"\n</{tag}>\n" for text in texts)


def _about_block(block: Block) -> Noul:
    # The sentences before are set apart, or the one after an answer would be judged to hold it.
    own, before = searched_texts(block)
    background = quoted(before, tag="background") if before else ""
    asked = f"{background}{quoted(own)}Does this passage answer the question?"
    return Noul(asked, "it states the answer", "it is unrelated, or only on the same topic")


def _about_set(texts: Sequence[str]) -> Noul:
    asked = f"{quoted(*texts)}Do these passages answer the question?"
    return Noul(asked, "one or more of them state the answer", "they are unrelated, or only on the same topic")


def _about_claim(texts: Sequence[str]) -> Choice:
    return Choice(f"{quoted(*texts)}Going by this text alone, does the claim hold?", _VERDICTS)


def _whole_set(windows: Windows, texts: Sequence[str]) -> Decision:
    try:
        return windows.ask({_WHOLE_SET: _about_set(texts)})
    except Overflow:
        if len(texts) == 1:
            raise
    return _whole_set(windows, texts[: len(texts) // 2])


def _names(blocks: Sequence[Block]) -> list[str]:
    return [f"block {number} ({block.id})" for number, block in enumerate(blocks, 1)]


def _nouls(decisions: Sequence[Decision]) -> dict[str, float]:
    return {name: decision.noul(name).noul for decision in decisions for name in decision.answers}


def _chances(decision: Decision, name: str) -> Chances:
    if (probabilities := decision.choice(name).probabilities) is None:
        raise ReplyError(f"{decision.provider} gave relative scores for {name}, and a verdict needs probabilities")
    return {outcome: probabilities[outcome] for outcome in OUTCOMES}


def _judgment(decisions: Sequence[Decision], scores: Sequence[float], answered: float) -> Judgment:
    """Return the numbers with who gave them, and at what cost."""
    requests = [decision.requests for decision in decisions if decision.requests is not None]
    return Judgment(
        scores=scores,
        answered=answered,
        scale="probability" if all(decision.calibrated for decision in decisions) else "estimate",
        model=", ".join(dict.fromkeys(decision.model for decision in decisions if decision.model)) or None,
        revision=decisions[0].details.get("revision"),
        windows=sum(requests) if requests else 1,
        usage=sum((decision.usage for decision in decisions), Usage()),
    )
