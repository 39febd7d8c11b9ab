"""Read a deck: each slide's text, tables, charts and speaker notes under its title, in the order shown."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from anydoc import Block
from lxml import etree

from ranker.sources.composing import Composer, Place
from ranker.sources.office.charts import Rows, chart_tables, chart_title
from ranker.sources.office.converting import Writer, converted, words
from ranker.sources.office.shapes import BOXES, TRUE, comment_label, drop_hidden, lines, spelled, unread_parts
from ranker.sources.zipped import Member, attribute, opened

# anydoc runs the slides together, and reads no points with an x and a y. These paragraphs mark where both stand.
_START = "\ue000slide\ue000"
_CHART = "\ue000chart\ue000"
_TEXT_SHAPE = (
    '<p:sp xmlns:p="{0}/presentationml/2006/main" xmlns="{0}/drawingml/2006/main">'
    '<p:txBody><p><r><rPr b="1"/><t/></r></p></p:txBody></p:sp>'
).format("http://schemas.openxmlformats.org")
_GROUPS = ("}spTree", "}grpSp")
_LONGEST_TITLE = 100


def read(data: bytes, composer: Composer) -> None:
    with opened(data, composer.name, "a PPTX presentation", composer.options) as package:
        deck = package.main()
        slides = [deck.related(attribute(one, "id")) for one in deck.xml().iterfind("{*}sldIdLst/{*}sldId")]
        if not slides:
            return
        charts: dict[str, list[Rows]] = {}
        document = converted(package, "pptx", (pair for slide in slides for pair in _prepared(slide, charts)))
        blocks = [one for one in document.blocks if one.content is None or words(one.content).strip()]
        starts = [at for at, block in enumerate(blocks) if words(block.content) == _START]
        if len(starts) != len(slides):
            raise ValueError("anydoc passed over a slide that it cannot read")
        people = (one for kind in ("commentAuthors", "authors") for one in deck.related(kind).xml())
        authors = {one.get("id"): one.get("name") for one in people}
        writer = Writer(composer, document)
        for number, (start, end) in enumerate(pairwise([*starts, len(blocks)]), 1):
            if said := blocks[start + 1 : end]:
                _add_slide(composer, writer, number, said, charts)
                composer.move_to(Place("slide", number, after=", comments"))
                for one in slides[number - 1].related("comments").xml().iter("{*}cm", "{*}reply"):
                    typed = (line for body in one.iterfind("{*}txBody") for line in lines(body))
                    if text := one.findtext("{*}text") or " ".join(typed):
                        composer.add(f"{comment_label(authors.get(one.get('authorId')))} {text}")
        composer.unread += unread_parts(package)


def _add_slide(composer: Composer, to: Writer, number: int, blocks: list[Block], charts: dict[str, list[Rows]]) -> None:
    title = words(blocks[0].content).strip()
    # Many decks have a plain text box where the title would be.
    is_like_title = len(blocks) > 1 and len(title) <= _LONGEST_TITLE and not title.endswith((".", ":", ","))
    has_title = bool(title and title not in charts and (blocks[0].level or is_like_title))
    composer.move_to(Place("slide", number))
    composer.add(title if has_title else f"Slide {number}", "heading", level=1)
    for block in blocks[has_title:]:
        if block.kind == "block_quote":
            composer.move_to(Place("slide", number, after=", notes"))
        if tables := charts.get(words(block.content)):
            composer.add_tables(tables)
        else:
            to.add(block.blocks or [block])


def _prepared(slide: Member, charts: dict[str, list[Rows]]) -> Iterator[tuple[str, Any]]:
    """Yield a slide and its notes as they are shown, with the title first. Each chart's data goes into `charts`."""
    root = _as_shown(slide)
    notes = _as_shown(slide.related("notesSlide"))
    for shapes in root.iterfind("{*}cSld/{*}spTree"):
        if root.get("show", "1") not in TRUE:
            shapes.clear()
            notes.clear()
        for link in list(shapes.iter("{*}chart")):
            frames = (one for one, outer in pairwise([link, *link.iterancestors()]) if outer.tag.endswith(_GROUPS))
            frame = next(frames, None)
            # A link has no frame once that has been replaced for an earlier one.
            if frame is None:
                continue
            member = slide.related(attribute(link, "id"))
            if not member:
                continue
            chart = member.xml()
            frame.addprevious(_text_shape(chart_title(chart)))
            if tables := chart_tables(chart):
                mark = f"{_CHART}{len(charts)}"
                charts[mark] = tables
                frame.addprevious(_text_shape(mark))
            frame.getparent().remove(frame)
        texts = ((one, "".join(one.itertext("{*}t", with_tail=False))) for one in shapes.iter("{*}sp"))
        if worded := [shape for shape, text in texts if text and text not in charts]:
            shapes.insert(0, min(worded, key=_rank_as_title))
        shapes.insert(0, _text_shape(_START))
    yield slide.path, root
    yield slide.related("notesSlide").path, notes


def _rank_as_title(shape: Any) -> tuple[bool, bool, float]:
    """Put a title first, and else the highest box that is in no group, whose place would be measured otherwise."""
    holder, corner = shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), shape.find("{*}spPr/{*}xfrm/{*}off")
    is_title = holder is not None and holder.get("type") in ("title", "ctrTitle")
    top = float("inf") if corner is None else float(corner.get("y", 0))
    return not is_title, not shape.getparent().tag.endswith("}spTree"), top


def _text_shape(text: str) -> Any:
    shape = etree.fromstring(_TEXT_SHAPE)
    shape.find(".//{*}t").text = text
    return shape


def _as_shown(member: Member) -> Any:
    root = member.xml()
    drop_hidden(root)
    for text in root.iter("{*}t"):
        text.text = spelled(text)
    for bullet in root.iterfind(".//{*}pPr/{*}buChar"):
        # A checklist's bullet is its box.
        if bullet.get("char") in BOXES and (first := bullet.getparent().getparent().find(".//{*}t")) is not None:
            first.text = f"{bullet.get('char')} {first.text}"
    return root
