"""`ranker check`: whether a text says that a claim holds, says otherwise, or does not say."""

import argparse
import os

from ranker.base.errors import InputError
from ranker.base.judgment import OUTCOMES
from ranker.cli import asking, inputs, pretty, rank
from ranker.cli.named_files import expanded
from ranker.pipeline.claims import check_claim
from ranker.pipeline.grounding.checking import Text, splitting
from ranker.pipeline.options import RANKING_ONLY, Settings
from splitters.block import Document

EXAMPLES = """\
examples:
  ranker check "Refunds are given for unused months." terms.md --provider local --format pretty
  ranker check "Can I bring a dog?" handbook/ --provider local --model best
  ranker check "Data is encrypted at rest." policy.pdf --provider local --expect yes && echo "it says so"
  ranker check --each answer.md docs/ --provider local --format pretty
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", nargs="?", metavar="CLAIM", help="a statement, or a yes/no question")
    parser.add_argument("--each", metavar="FILE", help="check every sentence of this text, in place of a claim")
    parser.add_argument("--expect", choices=OUTCOMES, help="exit with 1 on any other verdict")
    parser.add_argument("--format", choices=("json", "pretty"), default="json", help="json by default")
    rank.add_sources(parser)
    asking.add_settings(parser, without=RANKING_ONLY)


def run(arguments: argparse.Namespace) -> bool:
    ranker = asking.ranker_of(arguments, one_budget=True)
    if arguments.each is None:
        # Checked here too, so that a mistake is reported before standard input is waited for.
        check_claim(arguments.claim, ranker.settings)
    elif arguments.claim is not None:
        arguments.paths = [*expanded(arguments.claim), *arguments.paths]
    index = rank.named_index(arguments)
    ranker = ranker if index is None else ranker.over(index)
    ranker.scorer("check")
    text = None if arguments.each is None else _text_to_check(arguments, ranker.settings)
    source = index or rank.opened_inputs(arguments, ranker.settings, without=arguments.each)
    if text is None:
        verdict = ranker.check(arguments.claim, source)
        verdicts = [verdict]
        asking.show(arguments, verdict.to_dict(), pretty.verdict_lines(verdict, ranker.settings.split.language))
    else:
        support = text.checked(ranker, source)
        verdicts = [claim.verdict for claim in support.claims]
        asking.show(arguments, support.to_dict(), pretty.support_lines(support))
    return any(arguments.expect not in (None, verdict.verdict) for verdict in verdicts)


def _text_to_check(arguments: argparse.Namespace, settings: Settings) -> Text:
    path = arguments.each
    if path == "-" and ("-" in arguments.paths or (not inputs.count(arguments) and arguments.index is None)):
        raise InputError("--each - takes standard input, so the sources cannot; name them")
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder; pass one file to --each")
    return Text(next(inputs.read_paths([path], splitting(settings), settings.read, None), Document(())), settings)
