"""The arguments that say what to read, shared by the commands that read documents."""

import argparse
import dataclasses
import logging
import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.base.streams import is_own_output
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


def add_inputs(parser: argparse.ArgumentParser) -> Any:
    """Add the paths, `--text` and `--blocks`, and return their group."""
    group = parser.add_argument_group("input")
    group.add_argument("paths", nargs="*", metavar="PATH", help="files, folders, URLs; by default standard input, or -")
    group.add_argument("--text", help="the text itself")
    group.add_argument("--blocks", metavar="JSON|FILE", help="your own blocks, as a JSON array or JSON Lines")
    return group


def count(arguments: argparse.Namespace) -> int:
    """Return how many of paths, `--text` and `--blocks` were given."""
    return bool(arguments.paths) + (arguments.text is not None) + (arguments.blocks is not None)


def read_inputs(
    arguments: argparse.Namespace, split: SplitOptions, read: ReadOptions, without: str | None = None
) -> Iterator[Document]:
    """Yield the documents that the arguments name, one at a time. `without` is a file of the command's own."""
    if count(arguments) > 1:
        raise InputError("paths, --text and --blocks cannot be combined; give one of them")
    if arguments.text is not None:
        yield read_text(arguments.text, split, read)
    elif (blocks := arguments.blocks) is None:
        yield from read_paths(arguments.paths or ["-"], split, read, without)
    elif not os.path.exists(blocks) and blocks.lstrip("\ufeff \t\r\n")[:1] in ("", "[", "{", '"'):
        yield read_text(blocks, dataclasses.replace(split, input_format="blocks"), read)
    else:
        # As on standard input, the blocks are the caller's alone, and the file is not their source.
        split = dataclasses.replace(split, input_format="blocks")
        yield read_bytes(_content(blocks, read), None, split, read, called=None if blocks == "-" else blocks)


def read_paths(paths: list[str], split: SplitOptions, read: ReadOptions, without: str | None) -> Iterator[Document]:
    """Yield the documents in files and folders, at URLs, and for `-` on standard input."""
    if paths.count("-") > 1:
        raise InputError("standard input can be read only once; give - once")
    named = {existing(path) for path in paths if path != "-" and not is_url(path)}

    def read_file(path: Path) -> Document | None:
        if without is not None and os.path.realpath(path) == os.path.realpath(without):
            return None
        if not is_own_output(path):
            return read_bytes(file_bytes(path, read), path.as_posix(), split, read)
        if path in named:
            logging.getLogger("ranker").warning("passed over: %s is where this command's output goes", path)
        return None

    once = dict.fromkeys(without_fragment(path) if is_url(path) else path for path in paths)
    for (piped, on_web), group in groupby(once, key=lambda path: (path == "-", is_url(path))):
        if piped:
            yield read_bytes(_content("-", read), None, split, read)
        elif on_web:
            yield from (open_url(url, split, read).document() for url in group)
        else:
            yield from (document for document in read_each(group, read, read_file) if document is not None)


def read_extracted(arguments: argparse.Namespace, split: SplitOptions, read: ReadOptions) -> str:
    """Return the text that the offsets of the one input refer to."""
    path, *others = arguments.paths or ["-"]
    if others or count(arguments) > 1 or arguments.blocks is not None or os.path.isdir(path):
        raise InputError("--extractedText prints one document's text; name one file")
    if arguments.text is not None:
        return str(arguments.text)
    if is_url(path):
        return open_url(without_fragment(path), split, read).text()
    name = None if path == "-" else existing(path).as_posix()
    if name and is_own_output(name):
        raise InputError(f"{name} is where this command's output goes; send the text to another file")
    return extracted_text(_content(name or "-", read), name, split, read)


def _content(path: str, read: ReadOptions) -> bytes:
    if path != "-":
        return file_bytes(path, read)
    piped = piped_input("there is no input; name a file or folder, give --text or --blocks, or pipe text in")
    return stream_bytes(piped, "standard input", read)
