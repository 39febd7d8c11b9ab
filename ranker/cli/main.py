"""The `ranker` command: pick a subcommand, run it, and turn what goes wrong into a sentence and a status."""

import argparse
import contextlib
import importlib
import logging
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from ranker.base.errors import InputError, RankerError
from ranker.cli.named_files import expanded, refuse_workbooks
from ranker.cli.terminal import printable, write
from splitters.errors import SplitError

# Each name is a module here with EXAMPLES, configure(parser) and run(arguments), which is true if a guard
# was not met. Only the chosen one is imported, which keeps start-up short.
COMMANDS = {
    "rank": "Find the blocks that answer a question.",
    "locate": "Find the answering blocks, then their best sentences.",
    "find": "List every passage that answers, each with its own probability.",
    "check": "Say whether a text confirms a claim, denies it or is silent.",
    "table": "Ask the same questions of many documents.",
    "compare": "Show what changed between two versions of a document or folder.",
    "questions": "Print a set of questions for a table, to edit.",
    "split": "Print a document's blocks as JSON Lines.",
    "ask": "Answer one typed question about a state.",
    "run": "Answer a set of typed questions about a state.",
    "decide": "Answer a request document with a local language model.",
    "index": "Keep a stored collection up to date.",
    "cache": "Show or clear the vectors that are kept for files.",
    "batch": "Rank, split, fill a table or decide in a large job that can be resumed.",
    "eval": "Measure a provider on labelled data.",
    "calibrate": "Fit scores to your own outcomes.",
    "tune": "Train the local reader on your own labels.",
    "serve": "Answer over HTTP.",
    "mcp": "Let an agent search a collection, by the Model Context Protocol.",
}
# The flags that most people need, which are all that --help shows of these commands.
_USUAL = {
    "rank": "text blocks granularity include top threshold budget index format min_answered provider model",
    "locate": "text blocks include exclude top threshold explain index format min_answered provider model",
    "find": "text include exclude threshold top shortlist index output format provider model",
    "check": "text include exclude top index format each expect provider model",
    "table": "output format index by_folder min_answered restart include exclude provider model",
    "compare": "format questions include exclude provider model",
    "split": "text split granularity max_block_chars merge input_format include exclude since explain extracted_text",
    "ask": "options levels type top threshold state rows column output provider model config",
    "run": "questions top state rows column output provider model calibration config",
    "decide": "request output provider model explain",
    "index": "embed model purge split max_block_chars merge include exclude",
    "batch": "output questions index column locate embed format executor workers restart provider model",
    "eval": "misses qrels run sample questions column format plot calibration provider model",
    "calibrate": "output target_precision learn sample questions column format plot provider model",
    "tune": "output passes sample questions format model",
    "serve": "host port server_key no_key index workers provider model include exclude allow_host config",
    "mcp": "index budget min_answered port provider model link_base include exclude allow_host config",
}

_EXAMPLES = """\
examples:
  ranker rank "What is the refund policy?" terms.md --provider local --format pretty
  ranker locate "When is checkout?" handbook/ --provider local
  ranker split docs/ --merge 800
  ranker rank --help

exit status: 0 done, 1 a guard was not met, 2 bad usage or input, 3 a provider, model or storage failed
"""

_BAD_INPUT, _FAILED, _INTERRUPTED, _CLOSED_PIPE = 2, 3, 130, 141
# No real argument can hold this character.
_LITERAL = "\0"
_HELP_ALL = ("--help-all", "--helpAll")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: object) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings)  # type: ignore[arg-type]
        self._help_all = self.add_argument(*_HELP_ALL, action="help", dest="help", help=argparse.SUPPRESS)

    def show_only(self, names: list[str]) -> None:
        """Leave the other flags out of the help, and say how to see them."""
        rest = [action for action in self._actions if action.option_strings and action.dest not in ("help", *names)]
        self._help_all.help = f"show the other {len({action.dest for action in rest})} flags too"
        for action in rest:
            action.help = argparse.SUPPRESS

    def error(self, message: str) -> NoReturn:
        if words := message.partition("unrecognized arguments: ")[2]:
            # Only the flags are repeated: the value after a mistyped --apiKey is a key.
            unknown = " ".join(re.findall(r"(?<![^ ])--?[A-Za-z-]+", words))
            spare = "there are more values than flags; quote a value that has spaces, and repeat a flag for each value"
            message = f"unknown arguments {unknown}" if unknown else spare
            if re.match("-[^-]", unknown):
                message += " (a question or a path that starts with - goes after --)"
        raise InputError(f"{message}; see {self.prog} --help")

    def _print_message(self, message: str, file: object = None) -> None:
        # argparse's own passes over a failure to write.
        write(message.encode())
        sys.stdout.flush()


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(record.getMessage())


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    logger, handler = logging.getLogger("ranker"), _Warnings()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _CLOSED_PIPE
    except Exception as error:
        # Python's own status for a crash is 1, which a script would read as "no".
        _say(_explained(error))
        return _BAD_INPUT if isinstance(error, InputError | SplitError) else _FAILED
    finally:
        logger.removeHandler(handler)
        _settle(sys.stdout)
        _settle(sys.stderr)


def _run(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _explain_commands(argv)
    name, *words = argv
    command = importlib.import_module(f"ranker.cli.{name}")
    parser = _Parser(prog=f"ranker {name}", description=COMMANDS[name], epilog=command.EXAMPLES)
    command.configure(parser)
    if name in _USUAL and not {*_HELP_ALL} & {*words}:
        parser.show_only(_USUAL[name].split())
    arguments = _parse(parser, words)
    # The patterns of `index remove` stand for what an index holds, which may be gone from the disk.
    if "paths" in arguments and getattr(arguments, "action", None) != "remove":
        arguments.paths = [path for pattern in arguments.paths for path in expanded(pattern)]
    if "config" in arguments and (arguments.config, arguments.config_file) != (None, None):
        from ranker.cli.config import apply_config

        apply_config(parser, arguments)
    refuse_workbooks(arguments)
    # With --estimate the scores are placeholders, which no guard can judge.
    return int(bool(command.run(arguments)) and not getattr(arguments, "estimate", None))


def _parse(parser: _Parser, words: list[str]) -> argparse.Namespace:
    """Parse flags and values in any order. No word after `--` is a flag."""
    # Intermixed parsing forgets `--` between its two passes, so the words after it go through in disguise.
    end = words.index("--") if "--" in words else len(words)
    values = [_LITERAL + word if word.startswith("-") else word for word in words[end + 1 :]]
    arguments = parser.parse_intermixed_args(words[:end] + values)
    for name, value in vars(arguments).items():
        if isinstance(value, str):
            setattr(arguments, name, value.removeprefix(_LITERAL))
        elif isinstance(value, list):
            value[:] = (word.removeprefix(_LITERAL) if isinstance(word, str) else word for word in value)
    return arguments


def _explain_commands(argv: list[str]) -> NoReturn:
    from importlib.metadata import version

    parser = _Parser(prog="ranker", description="Find the text that answers a question.", epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"noulrank {version('noulrank')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(argv)
    parser.error("the command must come first")


def _say(message: str) -> None:
    # With nowhere to say it, the status must still tell.
    with contextlib.suppress(OSError):
        sys.stderr.write(f"ranker: {printable(message)}\n")


def _explained(error: Exception) -> str:
    if isinstance(error, RankerError | SplitError):
        return str(error)
    if isinstance(error, OSError):
        return f"reading or writing failed ({error}); check the disk and the permissions"
    if isinstance(error, MemoryError):
        return "there is not enough memory; try a smaller input or --model fast"
    if os.environ.get("RANKER_DEBUG"):
        raise error
    return f"an internal {type(error).__name__} occurred; set RANKER_DEBUG=1 to see where"


def _settle(stream: TextIO) -> None:
    """Write what is left, or drop it. Python flushes once more at exit, and a failure there changes the status."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
