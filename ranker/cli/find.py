"""`ranker find`: every passage that answers, and not only the best few."""

import argparse
import logging
import os

from ranker.base.errors import InputError
from ranker.base.findings import Findings
from ranker.base.json_values import dumps
from ranker.base.publishing import publish
from ranker.cli import asking, pretty, rank
from ranker.cli.terminal import write, write_lines
from ranker.pipeline.ranker import NOT_FOR_FIND, Ranker
from ranker.tables import findings, sheets

EXAMPLES = """\
examples:
  ranker find "When is data deleted?" policies/ --provider local --format pretty
  ranker find "Who may audit whom?" contracts/ --provider local --output audits.xlsx
  ranker find "Is liability capped?" terms.pdf --provider local --shortlist 0 --threshold 0.3
"""

# These options of a ranking mean something else here.
_HELPS = {
    "threshold": "keep passages at or above this probability (default: 0.5)",
    "top": "the most passages to return; 0 means all (default: 0)",
    "shortlist": "how many blocks are taken up at a time; 0 has every block read (default: 150)",
}

_log = logging.getLogger("ranker")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", metavar="QUESTION", help="what the passages must answer")
    parser.add_argument("--output", metavar="FILE", help="write the passages here, as .json, .csv or .xlsx")
    parser.add_argument("--format", choices=("json", "csv", "pretty"), help="what to print; json without --output")
    rank.add_sources(parser)
    asking.add_settings(parser, without=NOT_FOR_FIND, helps=_HELPS)


def run(arguments: argparse.Namespace) -> None:
    ranker = Ranker.of({}, arguments.estimate).finding_with(asking.settings(arguments))
    output = arguments.output
    # Checked here too, so that a mistake is reported before standard input is waited for.
    ranker.settings.check_question(arguments.question)
    if output is not None:
        if (suffix := os.path.splitext(output)[1].lower()) not in (".json", ".csv", ".xlsx"):
            raise InputError(f"the suffix of {output} names no format for passages; end it in .json, .csv or .xlsx")
        if suffix != ".json":
            sheets.check_format(output)
        asking.check_output(arguments, *arguments.paths, arguments.blocks)
    source = rank.named_index(arguments) or rank.opened_inputs(arguments, ranker.settings, without=output)
    if arguments.estimate:
        ranker.sweep(arguments.question, source, most_read=ranker.settings.rank.shortlist or None)
        _log.info("this is for the first --shortlist blocks; as many again are sent while hits go on")
        asking.show(arguments)
        return
    found = ranker.sweep(arguments.question, source)
    if output is not None:
        publish(output, _encoded(output, found))
        _log.info("wrote %s: %s", output, found.summary)
    if arguments.format == "pretty":
        write_lines(pretty.findings_lines(found, ranker.settings.split.language))
    elif arguments.format or output is None:
        write(_encoded(f"found.{arguments.format or 'json'}", found))


def _encoded(path: str, found: Findings) -> bytes:
    is_json = path.lower().endswith(".json")
    return dumps(found.to_dict(), indent=True) + b"\n" if is_json else findings.encoded(path, found)
