"""The arguments that say what to read, shared by the commands that read documents."""

import argparse
import dataclasses
import logging
import os
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from ranker.base.errors import InputError
from ranker.base.streams import is_own_output
from ranker.cli.flags import Parser, add_options
from ranker.cli.terminal import piped_input
from ranker.sources.loading import read_each
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, file_bytes, read_bytes, read_text, stream_bytes
from ranker.sources.signed import without_fragment
from ranker.sources.walking import existing
from ranker.sources.web import open_url
from splitters.block import Document
from splitters.links import is_url
from splitters.options import SplitOptions

T = TypeVar("T")


def add_inputs(parser: Parser) -> None:
    """Add the paths, `--text`, `--blocks`, and the flags for splitting and reading."""
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders and URLs; standard input by default, or as -"
    )
    group = parser.add_argument_group("other inputs")
    group.add_argument("--text", help="the text itself")
    group.add_argument("--blocks", metavar="JSON|FILE", help="your own blocks, as a JSON array or JSON Lines")
    add_options(parser, "splitting", SplitOptions)
    add_options(parser, "reading", ReadOptions)


def has_inputs(arguments: argparse.Namespace) -> bool:
    """Tell whether paths, `--text` or `--blocks` were given."""
    return bool(arguments.paths) or arguments.text is not None or arguments.blocks is not None


def read_inputs(
    arguments: argparse.Namespace, split_options: SplitOptions, read_options: ReadOptions, *, without: str | None = None
) -> Iterator[Document]:
    """Yield the documents that the arguments name, one at a time. `without` is a file of the command's own."""
    _refuse_mixed(arguments)
    paths = arguments.paths
    if arguments.blocks is not None:
        split_options = dataclasses.replace(split_options, input_format="blocks")
        if _is_inline(arguments.blocks):
            yield read_text(arguments.blocks, split_options, read_options)
        else:
            # As on standard input, the blocks are the caller's alone, and the file is not their source.
            name = arguments.blocks
            data = _standard_input(read_options) if name == "-" else file_bytes(name, read_options)
            yield read_bytes(data, None, split_options, read_options, called=None if name == "-" else name)
    elif arguments.text is not None:
        yield read_text(arguments.text, split_options, read_options)
    else:
        yield from _each(
            paths,
            read_options,
            lambda data, name: read_bytes(data, name, split_options, read_options),
            lambda url: open_url(url, split_options, read_options).document(),
            without,
        )


def read_extracted(arguments: argparse.Namespace, split_options: SplitOptions, read_options: ReadOptions) -> str:
    """Return the text that the offsets of the one input refer to."""
    _refuse_mixed(arguments)
    if arguments.blocks is not None or len(arguments.paths) > 1 or any(map(os.path.isdir, arguments.paths)):
        raise InputError("--extractedText prints one document's text; name one file")
    if arguments.text is not None:
        return str(arguments.text)
    texts = _each(
        arguments.paths,
        read_options,
        lambda data, name: extracted_text(data, name, split_options, read_options),
        lambda url: open_url(url, split_options, read_options).text(),
    )
    return "".join(text for text in texts if isinstance(text, str))


def _refuse_mixed(arguments: argparse.Namespace) -> None:
    if bool(arguments.paths) + (arguments.text is not None) + (arguments.blocks is not None) > 1:
        raise InputError("paths, --text and --blocks cannot be combined; give one of them")
    if arguments.paths.count("-") > 1:
        raise InputError("standard input can be read only once; give - once")


def _is_inline(blocks: str) -> bool:
    if blocks == "-" or os.path.exists(blocks):
        return False
    return blocks.lstrip("\ufeff \t\r\n")[:1] in ("", "[", "{", '"')


def _each(
    paths: list[str],
    read_options: ReadOptions,
    read: Callable[[bytes, str | None], T],
    read_url: Callable[[str], T],
    without: str | None = None,
) -> Iterator[T | Document]:
    named = {existing(path) for path in paths if path != "-" and not is_url(path)}

    def read_file(path: Path) -> T | None:
        if without is not None and os.path.realpath(path) == os.path.realpath(without):
            return None
        if not is_own_output(path):
            return read(file_bytes(path, read_options), path.as_posix())
        if path in named:
            logging.getLogger("ranker").warning("passed over: %s is where this command's output goes", path)
        return None

    once = dict.fromkeys(without_fragment(path) if is_url(path) else path for path in paths or ["-"])
    for (piped, on_web), group in groupby(once, key=lambda path: (path == "-", is_url(path))):
        if piped:
            yield read(_standard_input(read_options), None)
        elif on_web:
            yield from map(read_url, group)
        else:
            yield from (result for result in read_each(group, read_options, read_file) if result is not None)


def _standard_input(read_options: ReadOptions) -> bytes:
    piped = piped_input("there is no input; name a file or folder, give --text or --blocks, or pipe text in")
    return stream_bytes(piped, "standard input", read_options)
