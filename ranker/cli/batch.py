"""`ranker batch`: rank, split, fill a table or decide on rows in a job that can be resumed."""

import argparse

from ranker.base.errors import InputError, ProviderError
from ranker.batch.options import JobOptions, RunOptions
from ranker.batch.plan import plan_job
from ranker.batch.running import estimate, run_job
from ranker.cli import asking, flags
from ranker.cli.named_files import refuse_workbooks
from ranker.cli.progress import progress_bar
from ranker.cli.terminal import write_json
from ranker.pipeline.options import DecideOptions, RankOptions, Settings, not_for
from ranker.providers.options import ProviderOptions
from ranker.sources.options import FETCHING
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
_UNITS = {"rank": " questions", "split": "B", "table": " documents", "decide": " rows"}


def configure(parser: flags.Parser) -> None:
    help = "answer questions, split documents, fill a table, or answer typed questions about rows"
    parser.add_argument("action", choices=list(_UNITS), help=help)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files, folders and fsspec URLs")
    flags.add_options(parser, "job", JobOptions)
    flags.add_options(parser, "running", RunOptions)
    asking.add_estimate(parser)
    asking.add_settings(parser, without=FETCHING)


def run(arguments: argparse.Namespace) -> None:
    action = arguments.action
    _check_flags(arguments, action)
    settings = Settings.from_keywords(asking.settings(arguments))
    options = flags.read(arguments, JobOptions)
    running = flags.read(arguments, RunOptions)
    with progress_bar(desc="checking the input", unit="B", unit_scale=True, delay=2, leave=False) as advance:
        plan = plan_job(action, arguments.paths, settings, options, advance, resuming=not running.restart)
    if arguments.estimate:
        write_json(estimate(plan).to_dict())
        return
    bar = {"desc": action, "total": sum(plan.weights), "unit": _UNITS[action], "unit_scale": action == "split"}
    summary = run_job(plan, running, lambda done: progress_bar(initial=done, **bar))
    write_json(summary.to_dict())
    if summary.unfinished:
        raise ProviderError(
            f"{summary.unfinished} of {summary.shards} shards are unfinished: "
            f"{summary.failure or 'their results are not in the output'}; then run the same command to resume"
        )
    if summary.errors:
        failed = "1 record" if summary.errors == 1 else f"{summary.errors} records"
        raise InputError(f"{failed} failed and the rest are done; see errors-*.jsonl in {summary.output}")


def _check_flags(arguments: argparse.Namespace, action: str) -> None:
    for_rank = "is for batch rank; leave it out"
    given = flags.keywords(arguments, RankOptions, ProviderOptions).keys()
    if action == "split":
        misplaced = sorted(given - {*_FOR_EMBEDDING, "link_base"})
        if arguments.estimate:
            misplaced.append("estimate")
        flags.refuse(misplaced, for_rank)
        if "embed" not in arguments:
            flags.refuse(sorted(given & _FOR_EMBEDDING), "is for batch rank, or for batch split --embed; add --embed")
    elif action == "table":
        flags.refuse(sorted(given & not_for("table")), for_rank)
        if "questions" not in arguments and arguments.paths:
            arguments.questions = arguments.paths.pop(0)
            refuse_workbooks(arguments)
    elif action == "decide":
        unused = flags.keywords(arguments, SplitOptions, RankOptions).keys() - flags.keywords(arguments, DecideOptions)
        flags.refuse(sorted(unused), "does not apply to batch decide; leave it out")
        for path in arguments.paths:
            refuse_workbooks(argparse.Namespace(rows=path))
