"""Rank through any decider: one noul for each block, and one for the whole set."""

from collections.abc import Sequence

from ranker.base.errors import InputError
from ranker.base.judgment import Judgment, Scale, Usage
from ranker.decisions.decider import Decider, ask
from ranker.decisions.decision import Decision
from ranker.decisions.questions import Noul, Request
from ranker.providers.parallel import side_by_side
from ranker.providers.spending import Metered
from ranker.providers.windows import Overflow, halving, least, pack, room_left, tokens_of
from ranker.retrieval.bm25 import searched_texts
from splitters.block import Block

_WHOLE_SET = "answered"
# An answer that is in the set at all is almost surely among this many of its best blocks.
_BEST_BLOCKS = 10


class DeciderJudge:
    """A judge made from a decider that answers nouls.

    The state holds only the user's question. Each block's text is inside its own noul, so that a model
    never has to find a block by its position, and a block's score does not depend on its window.
    """

    def __init__(self, decider: Decider, *, window_blocks: int | None = None) -> None:
        if Noul.type not in decider.limits.types:
            raise InputError(f"{decider.name} answers no nouls, so it cannot rank; choose another provider")
        self._decider, self._limits = decider, decider.limits
        self.name, self.model = decider.name, decider.model
        self.scale: Scale = decider.scale
        questions = least(self._limits.window_questions, self._limits.max_questions)
        self._window_blocks = least(window_blocks or questions, self._limits.max_questions)
        self._window_questions = least(window_blocks + 1 if window_blocks else questions, self._limits.max_questions)

    def judge(self, question: str, blocks: Sequence[Block]) -> Judgment:
        """Score each block. If any window fails, so does the ranking."""
        state, texts = f"Question: {question}", [block.context for block in blocks]
        nouls = [_about_block(block) for block in blocks]
        names = [f"block {position + 1} ({block.id})" for position, block in enumerate(blocks)]
        decisions = self._all_at_once(state, dict(zip(names, nouls, strict=True)), _about_set(texts))
        decisions = decisions or self._by_windows(state, names, nouls, texts)
        scores = _nouls(decisions)
        if _WHOLE_SET not in scores:
            order = sorted(range(len(blocks)), key=lambda position: -scores[names[position]])
            decisions.append(self._whole_set(state, [texts[position] for position in order]))
        return judgment_of(decisions, [scores[name] for name in names], _nouls(decisions)[_WHOLE_SET])

    def _all_at_once(self, state: str, nouls: dict[str, Noul], whole_set: Noul) -> list[Decision]:
        """Return the one decision that covers everything, or none if that does not fit."""
        questions = nouls | {_WHOLE_SET: whole_set}
        room = room_left(self._limits.window_tokens, state)
        windows = pack(map(tokens_of, questions.values()), most_items=self._window_questions, most_size=room)
        set_room = room_left(self._limits.question_tokens, state)
        if len(windows) > 1 or (set_room is not None and tokens_of(whole_set) > set_room):
            return []
        try:
            return [ask(self._decider, Request(state, questions))]
        except Overflow:
            return []

    def _by_windows(self, state: str, names: list[str], nouls: list[Noul], texts: list[str]) -> list[Decision]:
        def request(window: Sequence[int]) -> Request:
            return Request(state, {names[position]: nouls[position] for position in window})

        def answer(window: Sequence[int]) -> list[Decision]:
            return halving(lambda part: ask(self._decider, request(part)), window)

        room = room_left(self._limits.window_tokens, state)
        windows = pack(map(tokens_of, nouls), most_items=self._window_blocks, most_size=room)
        if isinstance(self._decider, Metered) and self._decider.check_affordable([*map(request, windows)]):
            # The best blocks are not known yet, so the first stand in for them.
            last = Request(state, {_WHOLE_SET: _about_set(self._that_fit(state, texts))})
            self._decider.check_affordable([*map(request, windows), last])
        answered = side_by_side(answer, windows, self._limits.concurrency)
        return [decision for decisions in answered for decision in decisions]

    def _whole_set(self, state: str, best_first: list[str]) -> Decision:
        texts = self._that_fit(state, best_first)
        while True:
            try:
                return ask(self._decider, Request(state, {_WHOLE_SET: _about_set(texts)}))
            except Overflow:
                if len(texts) == 1:
                    raise
                texts = texts[: len(texts) // 2]

    def _that_fit(self, state: str, texts: list[str]) -> list[str]:
        """Return the first texts, as many as one question has room for, and at least one."""
        room = room_left(least(self._limits.question_tokens, self._limits.window_tokens), state)
        texts = texts[:_BEST_BLOCKS]
        while len(texts) > 1 and room is not None and tokens_of(_about_set(texts)) > room:
            texts.pop()
        return texts


def judgment_of(decisions: Sequence[Decision], scores: Sequence[float], answered: float) -> Judgment:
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


def _about_block(block: Block) -> Noul:
    # The sentences before are set apart, or the one after an answer would be judged to hold it.
    own, before = searched_texts(block)
    background = quoted(before, "background") if before else ""
    return Noul(
        f"{background}{quoted(own, 'passage')}Does this passage answer the question?",
        true="it states the answer",
        false="it is unrelated, or only on the same topic",
    )


def _about_set(texts: Sequence[str]) -> Noul:
    passages = "".join(quoted(text, "passage") for text in texts)
    return Noul(
        f"{passages}Do these passages answer the question?",
        true="one or more of them state the answer",
        false="they are unrelated, or only on the same topic",
    )


def quoted(text: str, tag: str) -> str:
    # A block must not be able to end its own quotation.
    return f"<{tag}>\n" + text.replace(f"</{tag}>", f"< /{tag}>") + f"\n</{tag}>\n"


def _nouls(decisions: Sequence[Decision]) -> dict[str, float]:
    return {name: decision.noul(name).noul for decision in decisions for name in decision.answers}
