"""Check a claim through any decider: a three-way choice for each block, and one for the blocks together."""

from collections.abc import Sequence

from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Candidate, Scale, Usage
from ranker.base.verdict import OUTCOMES, Chances, Findings
from ranker.decisions.decider import Decider, ask, check_supported
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Choice, Noul, Request
from ranker.providers.adapter import quoted
from ranker.providers.parallel import side_by_side
from ranker.providers.windows import halving, least, pack, room_left, tokens_of

_TOGETHER = "the blocks together"
_OPTIONS = {
    "yes": "the text says that the claim is true, or answers its question with yes",
    "no": "the text contradicts the claim, or answers its question with no",
    "unstated": "the text does not settle it, whatever may be true in the world",
}


class DeciderChecker:
    """A checker made from a decider that answers choices. The state holds only the claim."""

    method = None

    def __init__(self, decider: Decider) -> None:
        if decider.scale == "relative":
            raise InputError(f"{decider.name} gives no probabilities, so it cannot check a claim; use --provider local")
        check_supported(decider, {"verdict": _about([])})
        self._decider, self.name, self.model = decider, decider.name, decider.model
        # One that answers no nouls cannot rank, so it reads further down BM25's order.
        self.blocks = 5 if Noul.type in decider.limits.types else 20
        self.scale: Scale = decider.scale

    def check(self, claim: str, blocks: Sequence[Candidate]) -> Findings:
        """Return what each block says. If any request fails, so does the check."""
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
        return Findings(
            together=chances.get(_TOGETHER, chances[names[0]]),
            each=[chances[name] for name in names],
            scale="probability" if all(decision.calibrated for decision in decisions) else "estimate",
            model=", ".join(dict.fromkeys(decision.model for decision in decisions if decision.model)) or None,
            revision=decisions[0].details.get("revision"),
            usage=sum((decision.usage for decision in decisions), Usage()),
        )


def _about(texts: Sequence[str]) -> Choice:
    passages = "".join(quoted(text, "passage") for text in texts)
    return Choice(f"{passages}Going by this text alone, does the claim hold?", _OPTIONS)


def _chances(decision: Decision, name: str) -> Chances:
    probabilities = decision.choice(name).probabilities
    if probabilities is None:
        raise ReplyError(f"{decision.provider} gave relative scores for {name}, and a verdict needs probabilities")
    return {outcome: probabilities[outcome] for outcome in OUTCOMES}
