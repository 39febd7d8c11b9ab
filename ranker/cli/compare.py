"""`ranker compare`: what changed between two versions, and which answers changed with it."""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ranker.base.checks import Options
from ranker.base.context import place
from ranker.base.errors import InputError
from ranker.cli import estimate, flags, inputs
from ranker.cli.named_files import expanded
from ranker.cli.pretty import _BOLD, _DIM, _styled, _unread_lines
from ranker.cli.terminal import each_warning_once, printable, write_line
from ranker.pipeline.options import GROUPS
from ranker.pipeline.ranker import Ranker
from ranker.providers.options import ProviderOptions
from ranker.sources.json_text import dumps
from ranker.sources.options import ReadOptions
from ranker.tables import layout
from ranker.versions.changes import Change, Comparison
from ranker.versions.comparing import Version, compare_versions
from ranker.versions.wording import Words, marked
from splitters.declared import option
from splitters.options import SplitOptions

EXAMPLES = """\
examples:
  ranker compare terms-2025.pdf terms-2026.docx --format pretty
  ranker compare policies-old/ policies/
  ranker compare old.md new.md --questions vendor-terms --provider local --format pretty
"""

# As git marks words, so that they show without colour.
_MARKS = {"removed": ("[-", "-]", "31"), "added": ("{+", "+}", "32")}


@dataclass(frozen=True, slots=True, kw_only=True)
class CommandOptions(Options):
    """The options that only the command has."""

    format: str = option("json", "for a program or a person", choices=("json", "pretty"))
    questions: str | None = option(
        None, "also say which answers changed; a file or a set, as for table", metavar="FILE"
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the earlier version: a file, a folder or a URL")
    parser.add_argument("new", metavar="NEW", help="the later version")
    flags.add_options(parser, "output", CommandOptions)
    flags.add_options(parser, "splitting", SplitOptions)
    flags.add_options(parser, "reading", ReadOptions)
    flags.add_options(parser, "provider, for --questions", ProviderOptions)
    estimate.add_estimate(parser)
    # Its questions are a table's, which may be in a workbook.
    parser.set_defaults(action="table")


def run(arguments: argparse.Namespace) -> int:
    command, counted = CommandOptions(**flags.keywords(arguments, CommandOptions)), estimate.dry_run(arguments)
    ranker = Ranker.of(flags.keywords(arguments, *GROUPS), counted, one_budget=True)

    def version(path: str) -> Version:
        if path == "-":
            raise InputError("compare does not read standard input; save the text as a file, and name that")
        named = argparse.Namespace(paths=expanded(path), text=None, blocks=None)
        return lambda split: inputs.read_inputs(named, split, ranker.settings.read, without=command.questions)

    with each_warning_once():
        comparison = compare_versions(version(arguments.old), version(arguments.new), ranker, command.questions)
    if counted:
        estimate.print_estimate(counted)
        return 0
    for line in [dumps(comparison.to_dict(), indent=True)] if command.format == "json" else _lines(comparison):
        write_line(line)
    return 0


def _lines(comparison: Comparison) -> Iterator[str]:
    for change in comparison.changes:
        yield from _change_lines(change)
    for answer in comparison.answers or ():
        yield from _answer_lines(answer)
    yield from _unread_lines(comparison.unread)
    yield _styled(comparison.summary, _BOLD)
    if comparison.answers == ():
        yield "No answer changed, nor the evidence for one."


def _change_lines(change: Change) -> Iterator[str]:
    blocks = [block for block in (change.old, change.new) if block]
    places = " -> ".join(place(block, block) for block in blocks)
    yield f"{_styled(change.label, _BOLD)}  {printable(places)}  {_styled(blocks[-1].heading or '', _DIM)}".rstrip()
    yield "      " + _shown(change.words)
    if change.reworded and len(links := dict.fromkeys(block.url for block in blocks if block.url)) > 1:
        yield "      " + _styled(f"link: {' -> '.join(links)}", _DIM)
    yield ""


def _answer_lines(answer: Mapping[str, Any]) -> Iterator[str]:
    cells = answer["old"], answer["new"]
    label = "answer changed" if answer["answerChanged"] else "evidence changed"
    yield f"{_styled(label, _BOLD)}  {printable(answer['question'])}"
    for name, cell in zip(("old", "new"), cells, strict=True):
        where = cell and layout.place({**cell, "inFolder": True})
        said = f"{cell['answer']}{' (needs review)' * cell['review']}" if cell else "there is no such document"
        yield f"      {name}: {printable(said)}  {_styled(where or '', _DIM)}".rstrip()
    yield "      " + _shown(marked(*(cell["plain"] or "" if cell and cell["stated"] else "" for cell in cells)))
    yield ""


def _shown(words: tuple[Words, ...]) -> str:
    parts = []
    for at, (op, text) in enumerate(words):
        opening, closing, style = _MARKS.get(op, ("", "", ""))
        is_replaced = op == "removed" and at + 1 < len(words) and words[at + 1].op == "added"
        space = " " * (text[-1].isspace() and not is_replaced)
        parts.append(_styled(opening + " ".join(text.split()) + closing, style) + space)
    return "".join(parts)
