"""Read a deck: each slide's text, tables, charts and speaker notes under its title, in the order shown."""

import re
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from anydoc import Block

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.converting import Writer, converted, link_id, related, words, written
from ranker.sources.office.xlsx_numbers import LITERAL
from ranker.sources.options import ReadOptions
from ranker.sources.symbols import as_shown, raised
from ranker.sources.zipped import Package, opened

# anydoc runs the slides together, so each is given a first paragraph that says where it starts.
_START = "\ue000slide\ue000"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_LONGEST_TITLE = 100
_CHART = re.compile(r"charts/chart[^/]*+(?<=\.xml)$", re.I)


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer = Composer(name, read_options)
    with opened(data, name, "a PPTX presentation", read_options) as package:
        count, changed = _prepared(package)
        if not count:
            return composer.finished()
        document = converted(package, "pptx", changed)
        blocks, writer = document.blocks, Writer(composer, document)
        starts = [at for at, block in enumerate(blocks) if block.kind == "paragraph" and words(block.content) == _START]
        # anydoc passes over a slide that it cannot read, which makes the lengths differ.
        for number, (start, end) in zip(range(1, count + 1), pairwise([*starts, len(blocks)]), strict=True):
            if said := [one for one in blocks[start + 1 : end] if one.content is None or words(one.content).strip()]:
                _add_slide(composer, writer, number, said)
    return composer.finished()


def _add_slide(composer: Composer, writer: Writer, number: int, blocks: list[Block]) -> None:
    composer.move_to(Place("slide", number))
    title = words(blocks[0].content).strip()
    # Many decks have a plain text box where the title would be.
    is_like_title = len(blocks) > 1 and len(title) <= _LONGEST_TITLE and not title.endswith((".", ":", ","))
    if title and (blocks[0].level or is_like_title):
        blocks = blocks[1:]
    else:
        title = f"Slide {number}"
    composer.add(title, "heading", level=1)
    for block in blocks:
        if block.kind == "block_quote":
            composer.move_to(Place("slide", number, after=", notes"))
        writer.add(block.blocks or [block])


def _prepared(package: Package) -> tuple[int, dict[str, bytes]]:
    """Return the number of slides, and each slide marked, with its title first and its symbols spelled out."""
    path = related(package, "")["officeDocument"]
    links = related(package, path)
    slides = [links[link_id(slide)] for slide in package.xml(path).iterfind("{*}sldIdLst/{*}sldId")]
    changed = {}
    for member in slides:
        root = package.xml(member)
        _spell_runs(root)
        for shapes in root.iterfind("{*}cSld/{*}spTree"):
            worded = [shape for shape in shapes.iter("{*}sp") if any(text.text for text in shape.iter("{*}t"))]
            if worded:
                shapes.insert(0, min(worded, key=_rank_as_title))
            shapes.insert(0, _start_shape(shapes))
        changed[member] = written(root)
        if (notes := related(package, member).get("notesSlide", "")) in package:
            _spell_runs(root := package.xml(notes))
            changed[notes] = written(root)
    for chart in filter(_CHART.search, package.paths()):
        _format_values(root := package.xml(chart))
        changed[chart] = written(root)
    return len(slides), changed


def _rank_as_title(shape: Any) -> tuple[bool, bool, float]:
    """Put a title first, and else the highest box that is in no group, whose place would be measured otherwise."""
    holder, corner = shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), shape.find("{*}spPr/{*}xfrm/{*}off")
    is_title = holder is not None and holder.get("type") in ("title", "ctrTitle")
    top = float("inf") if corner is None else float(corner.get("y", 0))
    return not is_title, not shape.getparent().tag.endswith("}spTree"), top


def _start_shape(shapes: Any) -> Any:
    space = shapes.tag.removesuffix("spTree")
    inner = shape = shapes.makeelement(f"{space}sp")
    for tag in (f"{space}txBody", f"{_DRAWING}p", f"{_DRAWING}r", f"{_DRAWING}t"):
        inner.append(inner := shapes.makeelement(tag))
    inner.text = _START
    return shape


def _spell_runs(root: Any) -> None:
    for look in root.iter("{*}rPr"):
        for text in look.itersiblings("{*}t"):
            said = text.text or ""
            if (font := look.find("{*}latin")) is not None:
                said = as_shown(said, font.get("typeface", ""))
            if (font := look.find("{*}sym")) is not None:
                # This font is used only for characters of the private area.
                said = "".join(as_shown(char, font.get("typeface", "")) if char >= "\uf000" else char for char in said)
            text.text = raised(said) if look.get("baseline", "0").strip("0%")[:1].isdigit() else said


def _format_values(chart: Any) -> None:
    """Write a chart's numbers as its axes show them: 37261 may be a day, and 0.25 a percentage."""
    is_1904 = any(one.get("val", "1") in ("1", "true") for one in chart.iterfind("{*}date1904"))
    first_day = date(1904, 1, 1) if is_1904 else date(1899, 12, 30)
    for values in chart.iter("{*}numCache"):
        form = LITERAL.sub("", (values.findtext("{*}formatCode") or "")[:200]).lower()
        for value in values.iter("{*}v"):
            with suppress(ValueError, OverflowError):
                number = float(value.text or "")
                if "y" in form or "d" in form:
                    value.text = (first_day + timedelta(number)).isoformat()
                else:
                    value.text = f"{number * 100:.12g}%" if "%" in form else f"{number:.15g}"
