"""The one object through which every question is asked."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self, Unpack

from ranker.base.errors import InputError
from ranker.base.ranking import Ranking
from ranker.base.verdict import Checker, Verdict
from ranker.pipeline.keywords import DecideKeywords, RankKeywords
from ranker.pipeline.options import DecideOptions, Settings, grouped
from ranker.pipeline.scorer import Scorer
from ranker.providers.catalog import Providers
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import Estimate
from ranker.retrieval.filters import Filter
from ranker.retrieval.store import Store

# Ranking needs numpy and deciding does not, so each imports its own stages when it is first done.
if TYPE_CHECKING:
    from ranker.calibration.artifact import Calibration
    from ranker.decisions.decision import Decision
    from ranker.pipeline.checking import Checked
    from ranker.pipeline.deciding import Answerer
    from ranker.pipeline.opening import Source
    from ranker.pipeline.stages import Asked


class Ranker:
    """Options that are checked once, for many questions. Threads may share it.

    Options are the command's flags in snake case, such as `provider="local"` and `top=3`, and a call may override
    any of them. A calibration or a recording is read when this is made, and a model when it is first needed.
    Bad input raises InputError before any model loads, and a model or service that fails raises ProviderError.
    """

    def __init__(self, **options: Unpack[RankKeywords]) -> None:
        self._prepare(Settings.from_keywords(options))
        try:
            self._scorer(None)
        except InputError as refusal:
            # Some providers and calibrations serve only verdicts, or only typed questions.
            with contextlib.suppress(InputError):
                self._checker()
                return
            if not options.keys() <= DecideKeywords.__annotations__.keys():
                raise
            try:
                self._answerer().check({})
            except InputError:
                raise refusal from refusal.__cause__

    def rank(self, question: str, source: "Source", **options: Unpack[RankKeywords]) -> Ranking:
        """Return the blocks of `source` that answer `question`, verbatim and best first.

        `source` is text, a `Path` to a file or folder, a list of paths, a list of blocks (strings, mappings with
        `text`, or `Block` values), or an `Index`.
        """
        return self._with(options)._ask(question, source, locating=False).ranking(locating=False)

    def locate(self, question: str, source: "Source", **options: Unpack[RankKeywords]) -> Ranking:
        """Return the sentences that answer `question`, from the best few blocks. Arguments are those of `rank`.

        `answered` and the counts are those of the block step; `usage` and `windows` cover both steps.
        """
        return self._with(options)._ask(question, source, locating=True).ranking(locating=True)

    def check(self, claim: str, source: "Source", **options: Unpack[RankKeywords]) -> Verdict:
        """Return whether `source` says that `claim` holds, says otherwise or is silent, with the blocks that show it.

        The claim is a statement or a yes/no question, and `source` is as for `rank`. `threshold`, `by`, `budget`,
        `locate_blocks` and `log` are for rankings: a Ranker's are not used here, and a call's are refused.
        """
        from ranker.pipeline.checking import refuse_ranking_options

        refuse_ranking_options(options)
        return self._with(options)._checked(claim, source).verdict()

    def decide(self, state: Any, questions: Mapping[str, Any], **options: Unpack[DecideKeywords]) -> "Decision":
        """Return exactly one answer for each named question about `state`, or raise.

        The state is text or any JSON. A question is a Noul, Choice or Score, or its JSON form.
        """
        grouped(options, DecideOptions, ProviderOptions)
        return self._with(options)._answerer().answer_each([state], questions)[0]

    def _prepare(self, settings: Settings, dry_run: Estimate | None = None, *, one_budget: bool = False) -> None:
        self._settings, self._dry_run = settings, dry_run
        self._providers = Providers(settings.provider, dry_run, one_budget=one_budget)
        self._calibrations: dict[str, Calibration] = {}

    def _with(self, options: Mapping[str, Any]) -> Self:
        """Return a copy with other options, which shares what has been loaded."""
        if not options:
            return self
        other = copy.copy(self)
        other._settings = self._settings.overridden(options)
        other._providers = self._providers.overridden(other._settings.provider)
        return other

    def _ask(self, question: str, source: "Source | Store", *, locating: bool) -> "Asked":
        from ranker.pipeline.opening import open_store, settings_for
        from ranker.pipeline.stages import Asked

        self._settings.check_question(question)
        settings = settings_for(source, self._settings)
        scorer = self._scorer(settings.unit(locating=locating))
        if self._dry_run:
            # Its scores are placeholders, which must be neither calibrated nor logged.
            scorer, settings = dataclasses.replace(scorer, calibration=None), settings.overridden({"log": None})
        if settings.rank.log is not None:
            from ranker.calibration.log import LOG

            LOG.check(settings.rank.log)
        return Asked(question, open_store(source, settings), settings, scorer)

    def _checked(self, claim: str, source: "Source | Store") -> "Checked":
        from ranker.pipeline.checking import Checked, check_claim
        from ranker.pipeline.opening import open_store, settings_for

        check_claim(claim, self._settings)
        settings, (scorer, checker) = settings_for(source, self._settings), self._checker()
        calibration = None if self._dry_run else self._calibration()
        return Checked(claim, open_store(source, settings), settings, scorer, checker, calibration)

    def _checker(self) -> tuple[Scorer, Checker]:
        judge, traits, checker = self._providers.checker()
        Filter.of(self._settings.rank.conditions)
        if fitted := self._calibration():
            fitted.check_verdicts(provider=checker.name, model=checker.model)
        return Scorer(judge, traits), checker

    def _scorer(self, granularity: str | None) -> Scorer:
        scorer = Scorer(*self._providers.judge(), self._calibration())
        scorer.check(self._settings, granularity)
        return scorer

    def _answerer(self) -> "Answerer":
        from ranker.pipeline.deciding import Answerer

        decider, options = self._providers.decider(self._settings.split.language), self._settings.rank
        return Answerer(
            decider,
            self._calibration(),
            self._providers.embedder,
            options.log,
            explain=options.explain,
            dry=bool(self._dry_run),
        )

    def _calibration(self) -> "Calibration | None":
        if (path := self._settings.rank.calibration) is None:
            return None
        if os.fspath(path) not in self._calibrations:
            from ranker.calibration.artifact import load

            self._calibrations[os.fspath(path)] = load(path)
        return self._calibrations[os.fspath(path)]


class FrontEndRanker(Ranker):
    """A Ranker with what our own commands, server and jobs need besides. None of that is public.

    Making one checks each option alone, and `scorer` or `answerer` checks them together for one use. With `dry_run`,
    services count their requests there and send none. With `one_budget`, `max_input_tokens` holds over all calls.
    """

    def __init__(self, settings: Settings, dry_run: Estimate | None = None, *, one_budget: bool = False) -> None:
        self._prepare(settings, dry_run, one_budget=one_budget)

    @classmethod
    def of(cls, options: Mapping[str, Any], dry_run: Estimate | None = None, *, one_budget: bool = False) -> Self:
        """Return the ranker for keyword arguments."""
        return cls(Settings.from_keywords(options), dry_run, one_budget=one_budget)

    @property
    def settings(self) -> Settings:
        return self._settings

    @property
    def calibration(self) -> "Calibration | None":
        return self._calibration()

    def overridden(self, options: Mapping[str, Any]) -> Self:
        """Return a ranker with other options, which shares what this one has loaded."""
        return self._with(options)

    def over(self, source: "Source | Store") -> Self:
        """Return this ranker with the splitting that made an index. Asking for another is an InputError."""
        from ranker.pipeline.opening import settings_for

        other = copy.copy(self)
        other._settings = settings_for(source, self._settings)
        return other

    def scorer(self, *, locating: bool | None = False) -> Scorer:
        """Return who would score, or raise InputError if the options do not suit. None stands for either step."""
        return self._scorer(None if locating is None else self._settings.unit(locating=locating))

    def answerer(self) -> "Answerer":
        """Return who would answer typed questions, or raise InputError if nobody would."""
        return self._answerer()

    def checker(self) -> Checker:
        """Return who would weigh a claim, or raise InputError if nobody would."""
        return self._checker()[1]

    def checked(self, claim: str, source: "Source | Store") -> "Checked":
        """Return the claim with its best blocks read."""
        return self._checked(claim, source)

    def verdict(self, claim: str, source: "Source | Store") -> Verdict:
        """Return what `check` does, over a store too."""
        return self._checked(claim, source).verdict()

    def ask(self, question: str, source: "Source | Store", *, locating: bool = False) -> "Asked":
        """Return the question with its blocks scored, from which both steps can be had."""
        return self._ask(question, source, locating=locating)

    def answer(self, question: str, source: "Source | Store", *, locating: bool = False) -> Ranking:
        """Return what `rank` or `locate` does, over a store too."""
        return self._ask(question, source, locating=locating).ranking(locating=locating)
