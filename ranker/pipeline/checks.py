"""Refuse a request that cannot work, before any text is read or any model loads."""

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

from ranker.base.errors import InputError
from ranker.base.judgment import Judge
from ranker.pipeline.options import Settings
from ranker.providers.catalog import open_judge
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Collection
from splitters.declared import flag
from splitters.options import SplitOptions

if TYPE_CHECKING:
    from ranker.calibration.artifact import Calibration


class Scorer(NamedTuple):
    """What gives a ranking its numbers. With no judge, BM25's own scores stand."""

    judge: Judge | None
    calibration: "Calibration | None"

    @property
    def name(self) -> str:
        return self.judge.name if self.judge else "bm25"

    @property
    def model(self) -> str | None:
        return self.judge.model if self.judge else None

    @property
    def relative(self) -> bool:
        """True when only the order of the scores means anything, so that there is no `answered`."""
        return self.calibration is None and (self.judge is None or self.judge.scale == "relative")


def check_question(question: object, settings: Settings) -> None:
    """Refuse a question that is empty, too long or not text."""
    if not isinstance(question, str) or not question.strip():
        raise InputError('the question is empty or not text; ask one, such as "What is the refund policy?"')
    if len(question) > settings.rank.max_question_chars:
        raise InputError(
            f"the question has {len(question)} characters, over the limit of {settings.rank.max_question_chars}; "
            "shorten it, or raise --maxQuestionChars"
        )


def open_scorer(settings: Settings, *, locating: bool) -> Scorer:
    """Return the judge and calibration that `settings` name, once it is clear that they fit together."""
    options = settings.rank
    Filter.of(options.conditions)
    scorer = Scorer(open_judge(settings.provider), None)
    if options.calibration is not None:
        from ranker.calibration.artifact import load

        calibration = load(options.calibration)
        calibration.check_ranking(provider=scorer.name, model=scorer.model, granularity=unit(settings, locating))
        scorer = Scorer(scorer.judge, calibration)
    if options.threshold is not None and scorer.relative:
        raise InputError(
            f"--threshold {options.threshold} cannot apply to {scorer.name}'s relative scores; "
            "use --top, or choose a judge with --provider local"
        )
    if options.by == "document" and options.budget:
        raise InputError("--budget chooses passages, not documents; leave out --by document")
    return scorer


def unit(settings: Settings, locating: bool) -> str:
    """Return what a ranking's scores are scores of. A calibration holds for one of these only."""
    return "locate" if locating else settings.split.granularity


def with_split_of(collection: Collection, settings: Settings) -> Settings:
    """Return `settings` with the splitting that made the collection. Asking for another is an error."""
    made, default = collection.split_options, SplitOptions()
    for field in dataclasses.fields(made):
        asked, used = getattr(settings.split, field.name), getattr(made, field.name)
        # The tokenizer also counts a budget, which any index can be asked for.
        if field.name != "tokenizer" and asked not in (used, getattr(default, field.name)):
            raise InputError(
                f"the index was built with {flag(field.name)} {used}, not {asked}; "
                "leave the option out, or build another index"
            )
    split = dataclasses.replace(made, tokenizer=settings.split.tokenizer or made.tokenizer)
    return dataclasses.replace(settings, split=split)
