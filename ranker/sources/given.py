"""Check the blocks that a caller supplies, and make a document of them."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

from ranker.base.errors import InputError, as_input_error
from ranker.sources.json_blocks import Placed
from splitters import machine_data, sentences
from splitters.assemble import given_block
from splitters.block import Block, Document, Skipped
from splitters.options import SplitOptions


def given_document(items: Iterable[Placed], options: SplitOptions, *, source: str | None = None) -> Document:
    """Return the caller's blocks, uncut, less those that are machine data.

    A block's own `source` field wins over `source`, the file that held it.
    """
    blocks: list[Block] = []
    skipped: list[Skipped] = []
    places: dict[tuple[str | None, str], str] = {}
    for number, (place, item) in enumerate(items):
        block = item if isinstance(item, Block) else _block(item, place, number, source)
        earlier = places.setdefault((block.source, block.id), place)
        if earlier is not place:
            raise InputError(
                f"{place}: the duplicate id {block.id!r:.60} is also that of {earlier.rpartition(', ')[2]}; "
                "give each block its own id, or another source"
            )
        reason = None if options.keep_machine_data or block is item else machine_data.reason(block.text)
        if reason:
            skipped.append(Skipped(id=block.id, reason=reason, source=block.source))
        elif options.granularity == "sentence" and block.sentence is None:
            with as_input_error():
                blocks += sentences(block, language=options.language, segmenter=options.segmenter)
        else:
            blocks.append(block)
    return Document(tuple(blocks), tuple(skipped))


def checked_id(value: Any, place: str) -> str:
    """Return a caller's id as text, or raise InputError if it is neither text nor a number."""
    if isinstance(value, bool) or not (isinstance(value, str | int | float) or hasattr(value, "__index__")):
        raise InputError(f"{place}: the id is {described(value)}; give a string or a number")
    return str(value)


def checked_text(item: Any, place: str, name: str = "text") -> str:
    """Return an object's text, or raise InputError saying what is there in its place."""
    if not isinstance(item, Mapping):
        raise InputError(f'{place} is {described(item)}; give a string, or an object with "text"')
    if name not in item:
        held = ", ".join(map(str, item)) or "nothing"
        raise InputError(f'{place} has no "{name}" (it has {held:.100}); put the text in a field of that name')
    text = item[name]
    if not isinstance(text, str):
        raise InputError(f'{place}: "{name}" is {described(text)}; give a string')
    return text


def described(value: Any) -> str:
    """Name a value's kind in JSON's words."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    kinds = ((int | float, "a number"), (list | tuple, "a list"), (Mapping, "an object"))
    return next((name for kind, name in kinds if isinstance(value, kind)), f"a {type(value).__name__}")


def _block(item: Any, place: str, number: int, source: str | None) -> Block:
    text = item if isinstance(item, str) else checked_text(item, place)
    fields = {} if isinstance(item, str) else {name: value for name, value in item.items() if name != "text"}
    id = f"b{number}" if fields.get("id") is None else checked_id(fields["id"], place)
    # Only a number needs to stay among the fields, to come back as it was given.
    if fields.get("id") is None or isinstance(fields["id"], str):
        fields.pop("id", None)
    if isinstance(fields.get("source"), str | int | float):
        source = str(fields["source"])
    # Such a block's lines are never reported; they record its place in the list.
    block = given_block(text, id=id, fields=fields)
    return dataclasses.replace(block, source=source, line=number + 1, end_line=number + 1)
