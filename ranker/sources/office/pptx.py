"""Read a deck: each slide's text, tables, charts and speaker notes under its title, in the order shown."""

import dataclasses
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from anydoc import Block

from ranker.sources.composing import Composer, Place
from ranker.sources.extracted import Extracted
from ranker.sources.office.charts import chart_tables, chart_title
from ranker.sources.office.converting import Writer, converted, link_id, related, words, written
from ranker.sources.office.shapes import BOXES, TRUE, comment_label, drop_hidden, lines, spelled, unread_parts
from ranker.sources.options import ReadOptions
from ranker.sources.zipped import Package, opened

# anydoc runs the slides together, so each is given a first paragraph that says where it starts.
_START = "\ue000slide\ue000"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_LONGEST_TITLE = 100


def read(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    composer = Composer(name, read_options)
    with opened(data, name, "a PPTX presentation", read_options) as package:
        slides, changed = _prepared(package)
        if not slides:
            return composer.finished()
        document = converted(package, "pptx", changed)
        blocks, writer = document.blocks, Writer(composer, document)
        starts = [at for at, block in enumerate(blocks) if block.kind == "paragraph" and words(block.content) == _START]
        if len(starts) != len(slides):
            raise ValueError("anydoc passed over a slide that it cannot read")
        authors = _authors(package)
        for number, (start, end) in enumerate(pairwise([*starts, len(blocks)]), 1):
            if said := [one for one in blocks[start + 1 : end] if one.content is None or words(one.content).strip()]:
                _add_slide(composer, writer, number, said)
                composer.move_to(Place("slide", number, after=", comments"))
                for comment in _comments(package, slides[number - 1], authors):
                    composer.add(comment)
        return dataclasses.replace(composer.finished(), unread=unread_parts(package))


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


def _prepared(package: Package) -> tuple[list[str], dict[str, bytes]]:
    """Return the slides' members, and each slide as it is shown: marked, with its title first and charts as tables."""
    path = related(package, "")["officeDocument"]
    links = related(package, path)
    slides = [links[link_id(slide)] for slide in package.xml(path).iterfind("{*}sldIdLst/{*}sldId")]
    changed = {}
    for member in slides:
        root, links = package.xml(member), related(package, member)
        is_shown = root.get("show", "1") in TRUE
        _as_shown(root)
        for shapes in root.iterfind("{*}cSld/{*}spTree"):
            if not is_shown:
                shapes.clear()
            for chart in list(shapes.iter("{*}chart")):
                if (path := links.get(link_id(chart), "")) in package:
                    _replace_chart(shapes, chart, package.xml(path))
            worded = [shape for shape in shapes.iter("{*}sp") if any(text.text for text in shape.iter("{*}t"))]
            if worded:
                shapes.insert(0, min(worded, key=_rank_as_title))
            shapes.insert(0, _text_shape(shapes, _START))
        changed[member] = written(root)
        if (notes := links.get("notesSlide", "")) in package:
            _as_shown(root := package.xml(notes))
            if not is_shown:
                root.clear()
            changed[notes] = written(root)
    return slides, changed


def _rank_as_title(shape: Any) -> tuple[bool, bool, float]:
    """Put a title first, and else the highest box that is in no group, whose place would be measured otherwise."""
    holder, corner = shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), shape.find("{*}spPr/{*}xfrm/{*}off")
    is_title = holder is not None and holder.get("type") in ("title", "ctrTitle")
    top = float("inf") if corner is None else float(corner.get("y", 0))
    return not is_title, not shape.getparent().tag.endswith("}spTree"), top


def _text_shape(shapes: Any, text: str) -> Any:
    space = shapes.tag.removesuffix("spTree")
    shape = shapes.makeelement(f"{space}sp")
    _nested(shape, f"{space}txBody", "p", "r", "t").text = text
    return shape


def _nested(parent: Any, *tags: str) -> Any:
    """Add elements, each inside the one before, and return the last. A bare name is DrawingML's."""
    for tag in tags:
        parent.append(parent := parent.makeelement(tag if "{" in tag else _DRAWING + tag))
    return parent


def _replace_chart(shapes: Any, link: Any, chart: Any) -> None:
    """Put a chart's title and data in its place, since anydoc reads no points with an x and a y."""
    groups = list(link.iterancestors("{*}spTree", "{*}grpSp"))
    if not groups:
        return  # It stood in a frame that has been replaced.
    frame = next(one for one in (link, *link.iterancestors()) if one.getparent() is groups[0])
    frame.addprevious(title := _text_shape(shapes, chart_title(chart)))
    title.find(".//{*}r").insert(0, title.makeelement(f"{_DRAWING}rPr", b="1"))
    for rows in chart_tables(chart):
        frame.addprevious(holder := shapes.makeelement(shapes.tag.replace("spTree", "graphicFrame")))
        table = _nested(holder, "graphic", "graphicData", "tbl")
        _nested(table, "tblPr").set("firstRow", "1")
        for cells in rows:
            row = _nested(table, "tr")
            for cell in cells:
                _nested(row, "tc", "txBody", "p", "r", "t").text = cell
    frame[:] = []


def _as_shown(root: Any) -> None:
    drop_hidden(root)
    for text in root.iter("{*}t"):
        text.text = spelled(text)
    for bullet in root.iterfind(".//{*}pPr/{*}buChar"):
        # A checklist's bullet is its box.
        if bullet.get("char") in BOXES and (first := bullet.getparent().getparent().find(".//{*}t")) is not None:
            first.text = f"{bullet.get('char')} {first.text}"


def _authors(package: Package) -> dict[str, str]:
    links = related(package, related(package, "")["officeDocument"])
    members = (links.get(kind, "") for kind in ("commentAuthors", "authors"))
    return {one.get("id"): one.get("name") for path in members if path in package for one in package.xml(path)}


def _comments(package: Package, slide: str, authors: dict[str, str]) -> Iterator[str]:
    if (path := related(package, slide).get("comments", "")) in package:
        for one in package.xml(path).iter("{*}cm", "{*}reply"):
            typed = (line for body in one.iterfind("{*}txBody") for line in lines(body))
            if text := one.findtext("{*}text") or " ".join(typed):
                yield f"{comment_label(authors.get(one.get('authorId')))} {text}"
