"""The one object through which every question is asked."""

import contextlib
import copy
import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.ranking import Ranking
from ranker.base.verdict import Verdict
from ranker.base.wordings import MOST_WORDINGS, worded
from ranker.pipeline.claims import check_claim
from ranker.pipeline.options import RANKING_ONLY, DecideOptions, Settings, View, grouped
from ranker.pipeline.scorer import Scorer
from ranker.providers.catalog import Providers
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import Estimate
from ranker.retrieval.store import Store
from splitters.declared import declared

# Ranking needs numpy and deciding does not, so each imports its own stages when it is first done.
if TYPE_CHECKING:
    from ranker.base.support import Support
    from ranker.calibration.artifact import Calibration
    from ranker.decisions.decision import Decision
    from ranker.pipeline.deciding import Answerer
    from ranker.pipeline.opening import Source
    from ranker.pipeline.stages import Asked

#: The options of a ranking that play no part in `find`, each with its default.
NOT_FOR_FIND = {name: off for name, off in RANKING_ONLY.items() if name != "threshold"} | {"calibration": None}


class Ranker:
    """Options that are checked once, for many questions. Threads may share it.

    Options are the command's flags in snake case, such as `provider="local"` and `top=3`, and a call may override
    any of them. A calibration or a recording is read when this is made, and a model when it is first needed. The
    blocks of the files that were last searched are kept while those stay the same.
    Bad input raises InputError before any model loads, and a model or service that fails raises ProviderError.

    Only `rank`, `locate`, `find`, `check`, `check_each` and `decide` are public. The rest is for our own front ends.
    """

    def __init__(self, **options: Any) -> None:
        self._prepare(Settings.from_keywords(options), None, one_budget=False)
        self._check_any_use(decides=options.keys() <= declared(DecideOptions, ProviderOptions).keys())
        self._insists = False

    @classmethod
    def of(
        cls, options: Mapping[str, Any] | Settings, dry_run: Estimate | None = None, *, one_budget: bool = False
    ) -> Self:
        """Return a ranker for one job, having checked each option alone. `scorer` checks them together.

        With `dry_run`, services count their requests there and send none. With `one_budget`, `max_input_tokens`
        holds over all calls.
        """
        ranker = cls.__new__(cls)
        settings = options if isinstance(options, Settings) else Settings.from_keywords(options)
        ranker._prepare(settings, dry_run, one_budget=one_budget)
        return ranker

    def rank(self, question: str, source: "Source | Store", *, wordings: Sequence[str] = (), **options: Any) -> Ranking:
        """Return the blocks of `source` that answer `question`, verbatim and best first.

        `source` is text, a `Path` to a file or folder, a list of paths, a list of blocks (strings, mappings with
        `text`, or `Block` values), or an `Index`. `wordings` are up to four other ways to put the question: they help
        to find blocks, which are then judged once, for the question itself.
        """
        return self._called_with(options).ask(question, source, "rank", wordings).ranking()

    def locate(
        self, question: str, source: "Source | Store", *, wordings: Sequence[str] = (), **options: Any
    ) -> Ranking:
        """Return the sentences that answer `question`, from the best few blocks. Arguments are those of `rank`.

        `answered` and the counts are those of the block step; `usage` and `windows` cover both steps.
        """
        return self._called_with(options).ask(question, source, "locate", wordings).ranking()

    def find(
        self, question: str, source: "Source | Store", *, wordings: Sequence[str] = (), **options: Any
    ) -> Findings:
        """Return every block of `source` that answers, each with its own probability. Arguments are those of `rank`.

        `threshold` is 0.5 unless given. Blocks are read until hits dry up, or all of them with `shortlist=0`. Only a
        call's `top` and `per_source` apply, and a Ranker's `by`, `budget`, `log` and `calibration` are not used.
        """
        return self.finding_with(options).sweep(question, source, wordings)

    def check(self, claim: str, source: "Source | Store", *, wordings: Sequence[str] = (), **options: Any) -> Verdict:
        """Return whether `source` says that `claim` holds, says otherwise or is silent, with the blocks that show it.

        The claim is a statement or a yes/no question, and `source` is as for `rank`. `threshold`, `by`, `budget`,
        `locate_blocks` and `log` are for rankings: a Ranker's are not used here, and a call's are refused.
        """
        return self._checking_with(options).ask(claim, source, "check", wordings).verdict()

    def check_each(self, text: str | os.PathLike[str], source: "Source | Store", **options: Any) -> "Support":
        """Return a verdict for each sentence of `text`, such as a generated answer, and the parts that failed.

        The text is a string or a `Path`, and is never its own source. Other arguments are those of `check`.
        """
        from ranker.pipeline.grounding.checking import Text

        ranker = self._checking_with(options)
        ranker.scorer("check")
        return Text(text, ranker.settings).checked(ranker, source)

    def decide(self, state: Any, questions: Mapping[str, Any], **options: Any) -> "Decision":
        """Return exactly one answer for each named question about `state`, or raise.

        The state is text or any JSON. A question is a Noul, Choice or Score, or its JSON form.
        """
        from ranker.decisions.questions import read_questions

        grouped(options, DecideOptions, ProviderOptions)
        ranker = self._called_with(options)
        fitted = ranker._calibration_where(lambda calibration: calibration.check_questions(read_questions(questions)))
        answerer = ranker.overridden({} if fitted else {"calibration": None}).answerer()
        return answerer.answer_each([state], questions)[0]

    def ask(
        self, question: str, source: "Source | Store", view: View = "rank", wordings: Sequence[str] = ()
    ) -> "Asked":
        """Return the question with its readings, of which a ranking, its sentences and a verdict are views."""
        from ranker.pipeline.stages import Asked

        if view == "check":
            check_claim(question, self.settings)
        self._check_wordings(question, wordings)
        unused = (RANKING_ONLY if view == "check" else {}) | ({"log": None} if self._dry_run else {})
        ranker = self.over(source).overridden(unused)
        scorer, settings = ranker.scorer(view), ranker.settings
        if self._dry_run:
            # Its scores are placeholders, which must be neither calibrated nor logged.
            scorer = dataclasses.replace(scorer, calibration=None)
        if settings.rank.log is not None:
            from ranker.calibration.log import LOG

            LOG.check(settings.rank.log)
        return Asked(worded(question, wordings), ranker.opened(source), settings, scorer, view)

    def finding_with(self, options: Mapping[str, Any]) -> Self:
        """Return the ranker for one `find`, or raise InputError if the options do not suit that."""
        for name, off in NOT_FOR_FIND.items():
            if options.get(name, off) != off:
                raise InputError(f"{name} is an option of a ranking, and plays no part in find; leave it out")
        ranker = self.overridden({**NOT_FOR_FIND, "top": None, "per_source": None, **options})
        ranker._finder()
        return ranker

    def sweep(
        self, question: str, source: "Source | Store", wordings: Sequence[str] = (), most_read: int | None = None
    ) -> Findings:
        """Do `find` with the ranker that `finding_with` gave, and stop after `most_read` blocks."""
        from ranker.pipeline.sweeping import Sweep

        self._check_wordings(question, wordings)
        ranker = self.over(source)
        store = ranker.opened(source)
        return Sweep(worded(question, wordings), store, ranker.settings, ranker._finder(), most_read).findings()

    def opened(self, source: "Source | Store") -> Store:
        """Return `source` ready to be searched."""
        from ranker.pipeline.opening import open_store

        return open_store(source, self.settings, self._kept)

    def scorer(self, view: View = "rank") -> Scorer:
        """Return who would read for a view, or raise InputError if the options do not suit it."""
        judge, traits = self._providers.judge(verdicts=view == "check")
        fitted = self._calibration_where(lambda calibration: calibration.check_unit(self.settings.unit(view)))
        scorer = Scorer(judge, traits, fitted)
        scorer.check(self.settings.overridden(RANKING_ONLY if view == "check" else {}))
        return scorer

    def answerer(self) -> "Answerer":
        """Return who would answer typed questions, or raise InputError if nobody would."""
        from ranker.pipeline.deciding import Answerer

        decider, options = self._providers.decider(self.settings.split.language), self.settings.rank
        fitted = self._calibration_where(lambda calibration: calibration.check_questions({}))
        return Answerer(
            decider, fitted, self._providers.embedder, options.log, explain=options.explain, dry=bool(self._dry_run)
        )

    def overridden(self, options: Mapping[str, Any]) -> Self:
        """Return a ranker with other options, which shares what this one has loaded."""
        if not options:
            return self
        other = copy.copy(self)
        other.settings = self.settings.overridden(options)
        other._providers = self._providers.overridden(other.settings.provider)
        return other

    def rehearsing(self) -> Self:
        """Return a ranker that loads the same local models, and sends a chat reader nothing."""
        if self.settings.provider.chat_reader is None:
            return self
        other = copy.copy(self)
        other._dry_run = Estimate()
        other._providers = Providers(self.settings.provider, other._dry_run)
        return other

    def over(self, source: "Source | Store") -> Self:
        """Return this ranker with the splitting that made an index. Asking for another is an InputError."""
        from ranker.pipeline.opening import settings_for

        other = copy.copy(self)
        other.settings = settings_for(source, self.settings)
        return other

    def shared(self) -> Self:
        """Return this ranker for several uses, of which its calibration need serve only one."""
        if self._insists and self.calibration:
            self._check_any_use(decides=True)
        other = copy.copy(self)
        other._insists = False
        return other

    @property
    def calibration(self) -> "Calibration | None":
        if (path := self.settings.rank.calibration) is None:
            return None
        if os.fspath(path) not in self._calibrations:
            from ranker.calibration.artifact import load

            self._calibrations[os.fspath(path)] = load(path)
        return self._calibrations[os.fspath(path)]

    def _finder(self) -> Scorer:
        judge, traits, orders = self._providers.alone()
        if (scorer := Scorer(judge, traits, orders=orders)).relative:
            raise InputError(f"{scorer.name} only orders blocks, so it cannot say which answer; pass --provider local")
        scorer.check(self.settings)
        return scorer

    def _calibration_where(self, check: Callable[["Calibration"], None]) -> "Calibration | None":
        """The one policy: a calibration applies to what it was fitted on, and all else keeps the provider's scale.

        One that was named for a single call or job must apply to it.
        """
        if fitted := self.calibration:
            with contextlib.suppress(*() if self._insists else (InputError,)):
                check(fitted)
                return fitted
        return None

    def _check_any_use(self, *, decides: bool) -> None:
        """Raise what is wrong for a ranking, unless the options serve another use, as some do only verdicts."""
        fitted = self.calibration
        unit = fitted.origin.granularity if fitted else None
        if fitted and fitted.questions and decides:
            self.answerer().check({})
            return
        if unit in ("verdict", "locate"):
            self.scorer("check" if unit == "verdict" else "locate")
            return
        try:
            self.overridden({"granularity": unit} if unit else {}).scorer("rank")
        except InputError as refusal:
            with contextlib.suppress(InputError):
                self.scorer("check")
                return
            with contextlib.suppress(InputError):
                if decides and self.settings.provider.adapter is None:
                    self.answerer().check({})
                    return
            raise refusal

    def _check_wordings(self, question: str, wordings: Sequence[str]) -> None:
        self.settings.check_question(question)
        if not isinstance(wordings, list | tuple) or not all(isinstance(wording, str) for wording in wordings):
            raise InputError("wordings must be a list of texts, each another way to put the question")
        if len(wordings) > MOST_WORDINGS:
            raise InputError(f"there are {len(wordings)} wordings, over the limit of {MOST_WORDINGS}; give the best")
        for wording in filter(str.strip, wordings):
            self.settings.check_question(wording)

    def _called_with(self, options: Mapping[str, Any]) -> Self:
        ranker = self.overridden(options)
        if "calibration" in options:
            ranker._insists = True
        return ranker

    def _checking_with(self, options: Mapping[str, Any]) -> Self:
        for name, off in RANKING_ONLY.items():
            if options.get(name, off) != off:
                raise InputError(f"{name} is an option of a ranking, and plays no part in a verdict; leave it out")
        return self._called_with(options)

    def _prepare(self, settings: Settings, dry_run: Estimate | None, *, one_budget: bool) -> None:
        self.settings, self._dry_run, self._insists = settings, dry_run, True
        self._providers = Providers(settings.provider, dry_run, one_budget=one_budget)
        self._calibrations: dict[str, Calibration] = {}
        self._kept: dict[Any, Any] = {}
