"""Check a claim through any decider: a three-way choice for each block, and one for the blocks together."""

import dataclasses
from collections.abc import Sequence

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import OUTCOMES, Candidate, Chances, Judge, Judgment, Scale
from ranker.decisions.decider import Decider, ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Request
from ranker.providers.adapter import judgment_of, quoted
from ranker.providers.parallel import side_by_side
from ranker.providers.windows import halving, least, pack, room_left, tokens_of

_TOGETHER = "the blocks together"
_OPTIONS = {
    "yes": "the text says that the claim is true, or answers its question with yes",
    "no": "the text contradicts the claim, or answers its question with no",
    "unstated": "the text does not settle it, whatever may be true in the world",
}


class ChoosingJudge:
    """Adds a decider's yes, no and silence to the best blocks of a judge. The state holds only the claim."""

    def __init__(self, judge: Judge | None, decider: Decider) -> None:
        if decider.scale == "relative":
            raise InputError(f"{decider.name} gives no probabilities, so it cannot check a claim; use --provider local")
        check_supported(decider, {"verdict": _about([])})
        self._judge, self._decider, self.name, self.model = judge, decider, decider.name, decider.model
        self.scale: Scale = decider.scale

    def judge(self, question: str, blocks: Sequence[Candidate]) -> Judgment:
        """Return the judge's scores, with what its best blocks say. If any request fails, so does the check."""
        first = self._judge.judge(question, blocks) if self._judge else None
        merit = first.scores if first else [block.bm25 for block in blocks]
        order = sorted(range(len(blocks)), key=lambda at: -merit[at])
        # Bare headings state nothing. A decider that answers no nouls cannot rank, so it reads further down.
        best = ([at for at in order if not blocks[at].pointer] or order)[: 5 if first else 20]
        decisions, each, together = self._choose(question, [blocks[at] for at in best])
        chances = dict(zip(best, each, strict=True))
        stated = [1 - chances[at]["unstated"] if at in chances else 0.0 for at in range(len(blocks))]
        judgment = judgment_of(decisions, first.scores if first else stated, 1 - together["unstated"])
        usage = judgment.usage + first.usage if first else judgment.usage
        return dataclasses.replace(judgment, chances=chances, together=together, usage=usage)

    def _choose(self, claim: str, blocks: Sequence[Candidate]) -> tuple[list[Decision], list[Chances], Chances]:
        state, limits, texts = f"Claim: {claim}", self._decider.limits, [block.context for block in blocks]
        names = [f"block {number} ({block.id})" for number, block in enumerate(blocks, 1)]
        questions = {name: _about([text]) for name, text in zip(names, texts, strict=True)}
        room = room_left(least(limits.question_tokens, limits.window_tokens), state)
        while len(texts) > 1 and room is not None and tokens_of(_about(texts)) > room:
            texts.pop()
        if len(texts) > 1:
            questions[_TOGETHER] = _about(texts)
        asked = list(questions.items())

        def answer(window: Sequence[int]) -> list[Decision]:
            return halving(lambda part: ask(self._decider, Request(state, dict(asked[at] for at in part))), window)

        windows = pack(
            map(tokens_of, questions.values()),
            most_items=least(limits.window_questions, limits.max_questions),
            most_size=room_left(limits.window_tokens, state),
        )
        decisions = [decision for some in side_by_side(answer, windows, limits.concurrency) for decision in some]
        chances = {name: _chances(decision, name) for decision in decisions for name in decision.answers}
        return decisions, [chances[name] for name in names], chances.get(_TOGETHER, chances[names[0]])


def _about(texts: Sequence[str]) -> Choice:
    passages = "".join(quoted(text, "passage") for text in texts)
    return Choice(f"{passages}Going by this text alone, does the claim hold?", _OPTIONS)


def _chances(decision: Decision, name: str) -> Chances:
    probabilities = decision.choice(name).probabilities
    if probabilities is None:
        raise ReplyError(f"{decision.provider} gave relative scores for {name}, and a verdict needs probabilities")
    return {outcome: probabilities[outcome] for outcome in OUTCOMES}
