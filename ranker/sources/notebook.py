"""Read a Jupyter notebook as its prose, its code and what the code printed."""

import re
from typing import Any

from ranker.base.errors import InputError
from ranker.base.json_values import loads
from ranker.sources.composing import Composer, Place
from ranker.sources.decoding import decode
from splitters.formats.markdown import markdown_spans

# Colours, and whatever a progress bar wrote over.
_UNSEEN = re.compile(r"\x1b\[[\d;?]*+[A-Za-z]|(?<![^\r\n])[^\r\n]*+\r(?!\n|\Z)")
_OBJECT = re.compile(r"\[?<[^\n]*>\]?")


def read(data: bytes, composer: Composer) -> None:
    text = decode(data, composer.name, composer.options.encoding)
    try:
        notebook = loads(text, max_depth=composer.options.max_json_depth)
    except InputError as error:
        raise InputError(f"{composer.name} is a damaged notebook: {error}") from error
    try:
        # Before version 4 of the format, the cells were in worksheets.
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
        for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
            _add_cell(composer, number, cell)
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{composer.name} is damaged or is not a notebook; save it again from Jupyter") from error


def _add_cell(composer: Composer, number: int, cell: Any) -> None:
    composer.move_to(Place("cell", number))
    source = _joined(cell.get("source", cell.get("input")))
    if cell["cell_type"] == "markdown":
        composer.add_parsed(source, markdown_spans(source)[0])
    elif cell["cell_type"] == "heading":
        composer.add(source, "heading", level=next((n for n in range(1, 7) if str(n) == str(cell.get("level"))), 1))
    else:
        composer.add(source, "code")
    composer.move_to(Place("cell", number, after=", output"))
    for output in cell.get("outputs") or ():
        shown = output.get("data", output)
        if prose := _joined(shown.get("text/markdown")):
            composer.add_parsed(prose, markdown_spans(prose)[0])
        elif "ename" in output:
            composer.add(_UNSEEN.sub("", f"{output['ename']}: {output.get('evalue', '')}"), "code")
        elif not _OBJECT.fullmatch(printed := _joined(shown.get("text/plain", shown.get("text"))).strip()):
            composer.add(_UNSEEN.sub("", printed), "code")
        # A picture's or a page's text is only the name of its class.
        elif html := _joined(shown.get("text/html")):
            composer.add_html(html)


def _joined(lines: Any) -> str:
    return "".join(lines or "")
