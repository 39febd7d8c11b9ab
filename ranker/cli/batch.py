"""`ranker batch`: rank, split, fill a table or decide on rows in a job that can be resumed."""

import argparse
import contextlib
from collections.abc import Callable
from functools import partial

from ranker.base.errors import InputError, ProviderError
from ranker.batch.options import JobOptions, RunOptions
from ranker.batch.plan import Plan, plan_job
from ranker.batch.running import Summary, estimate, run_job
from ranker.cli import flags
from ranker.cli.estimate import add_estimate
from ranker.cli.named_files import refuse_workbooks
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write_line
from ranker.pipeline.options import GROUPS, DecideOptions, RankOptions, Settings, not_for
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from ranker.sources.options import FETCHING, ReadOptions
from splitters.declared import flag
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker batch rank --questions questions.jsonl handbook/ --output answers/
  ranker batch rank --questions questions.csv --index handbook.index --provider local --locate --output answers/
  ranker batch table questions.txt contracts/ --provider local --executor ray --output review/
  ranker batch decide tickets.csv --column body --questions triage.json --provider local --output routed/
  ranker batch split docs/ corpus.jsonl.gz --merge 800 --output blocks/
  ranker batch split docs/ --embed --format parquet --output vectors/
  ranker batch split s3://bucket/docs --output s3://bucket/blocks --executor ray --address auto

Run the same command again to resume.
exit status: 0 done, 2 bad usage or some records failed, 3 shards are unfinished
"""

_FOR_EMBEDDING = ("model", "embedder", "device", "precision", "threads")


def configure(parser: flags.Parser) -> None:
    parser.add_argument(
        "action",
        choices=("rank", "split", "table", "decide"),
        help="answer questions, split documents, fill a table, or answer typed questions about rows",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders and fsspec URLs")
    flags.add_options(parser, "job", JobOptions)
    flags.add_options(parser, "running", RunOptions)
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions, without=FETCHING)
    flags.add_options(parser, "ranking", RankOptions)
    flags.add_options(parser, "provider", ProviderOptions)
    add_estimate(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.action == "split":
        for name in [*flags.keywords(arguments, RankOptions, ProviderOptions), *["estimate"] * arguments.estimate]:
            if name == "link_base":
                continue
            if name not in _FOR_EMBEDDING:
                raise InputError(f"{flag(name)} is for batch rank; leave it out")
            if "embed" not in arguments:
                raise InputError(f"{flag(name)} is for batch rank, or for batch split --embed; add --embed")
    if arguments.action == "table":
        for name in flags.keywords(arguments, RankOptions).keys() & not_for("table"):
            raise InputError(f"{flag(name)} is for batch rank; leave it out")
        if "questions" not in arguments and arguments.paths:
            arguments.questions = arguments.paths.pop(0)
            refuse_workbooks(arguments)
    if arguments.action == "decide":
        unused = flags.keywords(arguments, SplitOptions, RankOptions).keys() - flags.keywords(arguments, DecideOptions)
        for name in sorted(unused):
            raise InputError(f"{flag(name)} does not apply to batch decide; leave it out")
        for path in arguments.paths:
            refuse_workbooks(argparse.Namespace(rows=path))
    settings = Settings.from_keywords(flags.keywords(arguments, *GROUPS))
    job_options = JobOptions(**flags.keywords(arguments, JobOptions))
    run_options = RunOptions(**flags.keywords(arguments, RunOptions))
    with progress_bar(desc="checking the input", unit="B", unit_scale=True, delay=2, leave=False) as advance:
        plan = plan_job(
            arguments.action, arguments.paths, settings, job_options, advance, resuming=not run_options.restart
        )
    if arguments.estimate:
        write_line(dumps(estimate(plan).to_dict(), indent=True))
        return 0
    summary = run_job(plan, run_options, partial(_job_bar, plan))
    write_line(dumps(summary.to_dict(), indent=True))
    _raise_for(summary)
    return 0


def _raise_for(summary: Summary) -> None:
    if summary.unfinished:
        raise ProviderError(
            f"{summary.unfinished} of {summary.shards} shards are unfinished: "
            f"{summary.failure or 'their results are not in the output'}; then run the same command to resume"
        )
    if summary.errors:
        failed = "1 record" if summary.errors == 1 else f"{summary.errors} records"
        raise InputError(f"{failed} failed and the rest are done; see errors-*.jsonl in {summary.output}")


def _job_bar(plan: Plan, done: int) -> contextlib.AbstractContextManager[Callable[[int], object]]:
    splitting = plan.job.action == "split"
    unit = {"split": "B", "rank": " questions", "table": " documents", "decide": " rows"}[plan.job.action]
    return progress_bar(desc=plan.job.action, total=sum(plan.weights), initial=done, unit=unit, unit_scale=splitting)
