"""What `eval` and `calibrate` share: their flags, telling what the data is, and asking it with a progress bar."""

import argparse
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from ranker.base.publishing import check_writable
from ranker.calibration.log import is_log
from ranker.cli import asking, flags
from ranker.cli.progress import all_asked, question_bar
from ranker.decisions.questions import Request
from ranker.evaluation import claims, examples, questions
from ranker.evaluation.asking import Trial, ask_questions
from ranker.evaluation.deciding import Decided, decide_all
from ranker.evaluation.plots import check_plot
from ranker.evaluation.rows import DataFile, sampled
from ranker.evaluation.verdict_report import CheckedClaim, check_claims
from ranker.pipeline.options import DecideOptions, RankOptions
from ranker.sources.options import FETCHING
from splitters.declared import declared, option
from splitters.options import SplitOptions

_log = logging.getLogger("ranker")

#: Flags that mean nothing for typed decisions.
RANKING_ONLY = (
    "locate",
    *sorted(declared(SplitOptions, RankOptions).keys() - {*declared(DecideOptions), "max_question_chars"}),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class DataOptions(Options):
    """Which of the data is used, and how the result is shown."""

    sample: int | None = option(None, "use only this many questions or rows, drawn at random", least=1)
    seed: int = option(0, "decides the sample", least=0)
    locate: bool = option(False, "take the scores of locate's sentences, not those of rank")
    questions: str | None = option(
        None, "for typed decisions, or a corrected table: the questions", metavar="JSON|FILE"
    )
    column: str | None = option(
        None, "for typed decisions: the states' column (default: state, text or input)", metavar="NAME"
    )
    format: str = option("json", "for a program or a person", choices=("json", "pretty"))
    plot: str | None = option(None, "draw a reliability diagram, as .png, .svg or .pdf", metavar="FILE")


def configure(parser: argparse.ArgumentParser, ranking: Collection[str]) -> None:
    """Add the flags that both commands take, and those of a ranking that `ranking` names."""
    flags.add_options(parser, "data and report", DataOptions)
    kept = ("top", "shortlist", "locate_blocks", "max_question_chars", *ranking)
    unused = {*declared(RankOptions).keys() - kept, "include", "exclude", "no_ignore", *FETCHING}
    help = "how many of each question's best blocks count as block scores; 0 means all (default: 5)"
    asking.add_estimate(parser)
    asking.add_settings(parser, without=unused, helps={"top": help})


class Study:
    """One run of either command. Making it refuses what would otherwise fail only after the long part."""

    def __init__(self, arguments: argparse.Namespace, outputs: Sequence[str | None]) -> None:
        self.arguments, self.path = arguments, str(arguments.data)
        self.data = flags.read(arguments, DataOptions)
        self.options = asking.settings(arguments)
        self.dry_run = arguments.estimate
        self.ranker = asking.ranker_of(arguments, one_budget=True)
        self.settings = self.ranker.settings
        if self.data.plot is not None:
            check_plot(self.data.plot)
        files = [self.path, self.data.questions, *map(self.options.get, ("calibration", "record", "recording"))]
        for output in (*outputs, self.data.plot):
            if output is not None:
                check_writable(output, in_use=files)
                files.append(output)

    def refuse(self, names: Collection[str], what: str) -> None:
        """Raise InputError if any of these flags was given, since it would be ignored without a word."""
        flags.refuse((name for name in names if name in self.arguments), f"does not apply to {what}; leave it out")

    def open(self) -> DataFile:
        """Read the data."""
        return DataFile(self.path, self.settings.read)

    def holds_decisions(self, file: DataFile) -> bool:
        """Tell typed decisions from questions over documents."""
        if is_log(file.lines):
            return any(entry.get("kind") == "decision" for _, entry in file.entries)
        if self.data.column is not None:
            return True
        columns = file.columns(questions.COLUMNS)
        if "state" not in columns and columns & {"quote", "questions"}:
            return False
        if self.data.questions is not None or "reorder" in self.arguments:
            return True
        columns = columns or file.columns({"state": ()}) or file.columns({"label": ()})
        return "quote" not in columns and bool(columns & {"state", "label"})

    def question_set(self, file: DataFile) -> list[questions.LabelledDocument]:
        """Return the sampled questions over documents."""
        self.refuse(["questions"], "questions over documents")
        documents = questions.read_question_set(file, self.settings.split)
        return questions.sample_questions(documents, self.data.sample, self.data.seed)

    def trials(self, documents: Sequence[questions.LabelledDocument], *, with_sentences: bool) -> list[Trial]:
        """Ask every question."""
        trials = ask_questions(
            documents, self.options, self.dry_run, locating=self.data.locate, with_sentences=with_sentences
        )
        return all_asked(sum(len(document.questions) for document in documents), trials)

    def holds_claims(self, file: DataFile) -> bool:
        """Tell verdict labels from everything else."""
        return self.data.column is None and not is_log(file.lines) and claims.holds_claims(file)

    def labelled_claims(self, file: DataFile) -> list[claims.LabelledClaim]:
        """Return the sampled claims."""
        self.refuse(["locate", "locate_blocks", "top", "reorder"], "verdicts")
        return sampled(claims.read_claims(file, self.data.questions), self.data.sample, self.data.seed)

    def verdicts(self, labelled: Sequence[claims.LabelledClaim]) -> list[CheckedClaim]:
        """Check every claim."""
        return all_asked(len(labelled), check_claims(labelled, self.ranker))

    def labelled_examples(self, file: DataFile) -> list[examples.Example]:
        """Return the rows of typed decisions that have a label."""
        rows = examples.read_examples(file, self.data.questions, self.data.column)
        labelled = [example for example in rows if example.outcomes]
        if not labelled:
            raise InputError(
                f'no row of {file.name} has a "label", or a column named after a question; '
                "add labels, or run ranker eval --reorder"
            )
        asked = {name for example in labelled for name in example.request.questions}
        if bare := asked - {name for example in labelled for name in example.outcomes}:
            _log.warning("no row has a label for %.200s, so nothing is measured there", ", ".join(sorted(bare)))
        if len(labelled) < len(rows):
            _log.warning("%d of %d rows are left out for want of a label", len(rows) - len(labelled), len(rows))
        return labelled

    def decisions(self, requests: Sequence[Request]) -> Decided:
        """Answer every request."""
        with question_bar(len(requests)) as advance:
            return decide_all(requests, self.ranker, advance)
