"""Rewrite what anydoc misreads in an OpenDocument as the text that is shown: numbers, boxes, comments and charts."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from ranker.sources.office.odt_styles import DRAW, STYLE, TABLE, TEXT, Styles
from ranker.sources.office.shapes import BOXES, comment_label
from ranker.sources.zipped import Package, attribute, linked
from splitters.in_force import box

PARAGRAPH, HEADING = f"{TEXT}p", f"{TEXT}h"
_LIST = f"{TEXT}list"
_START = f"{TEXT}start-value"
_NAME = f"{STYLE}name"


def margins(styles: Styles) -> Iterator[Any]:
    """Yield the headers and footers of the page styles that are used."""
    pages = styles.declared(f"{STYLE}master-page")
    used = {"Standard", *(one.get(f"{STYLE}master-page-name") for one in [*styles.declared(f"{STYLE}style"), *pages])}
    used |= {page.get(f"{STYLE}next-style-name") for page in pages if page.get(_NAME) in used}
    for page in pages:
        if page is pages[0] or page.get(_NAME) in used:
            shown = (one for one in page if one.get(f"{STYLE}display") != "false")
            yield from (one for one in shown if one.tag.rpartition("}")[2].startswith(("header", "footer")))


def drop_unseen(body: Any, styles: Styles) -> None:
    """Empty what a condition hides, and the rows that are tracked as deleted."""
    rows = styles.declared(f"{STYLE}table-row-properties")
    tracked = {one.getparent().get(_NAME) for one in rows if attribute(one, "text-changes-only") == "false"}
    for element in list(body.iter(f"{TEXT}hidden-text", f"{TEXT}hidden-paragraph", f"{TEXT}section", f"{DRAW}*")):
        if element.get(f"{TEXT}is-hidden") == "true" or element.get(f"{DRAW}display") == "none":
            _blank(_line_of(element, element) if element.tag == f"{TEXT}hidden-paragraph" else element)
    for row in list(body.iter(f"{TABLE}table-row")):
        # A tracked row is new if its words are marked as inserted.
        is_deleted = row.get(f"{TABLE}style-name") in tracked and row.find(f".//{TEXT}change-start") is None
        if is_deleted or row.get(f"{TABLE}visibility") == "collapse":
            row.getparent().remove(row)


def spell_boxes(body: Any) -> None:
    """Write the tick boxes of forms and fields as characters."""
    controls = {attribute(one, "id"): one for one in body.iter("{*}checkbox", "{*}radio")}
    for shape in list(body.iter(f"{DRAW}control", "{*}fieldmark")):
        if (control := controls.pop(shape.get(f"{DRAW}control"), None)) is not None:
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            _blank(shape, f" {box(state in ('checked', 'true'))} {attribute(control, 'label')} ")
        elif "CHECKBOX" in attribute(shape, "type"):
            states = (attribute(one, "value") for one in shape if attribute(one, "name") == "Checkbox_Checked")
            _blank(shape, box("true" in states))


def mark_items(body: Any, styles: Styles) -> None:
    """Give each item its number as its `start-value`, and that of a checklist its box.

    A list that goes on below its top level is wrapped in items without text. anydoc counts those: 7.3 becomes 8.1.
    """
    list_styles = styles.declared(f"{TEXT}list-style")
    levels = {(style.get(_NAME), one.get(f"{TEXT}level", "1")): one for style in list_styles for one in style}

    def mark(listed: Any, style: str, depth: int, counts: list[int]) -> None:
        for item in listed.iterchildren(f"{TEXT}list-item"):
            if len(counts) <= depth:
                counts.append(int(levels.get((style, str(depth + 1)), {}).get(_START, 1)))
            elif not len(item) or item[0].tag != _LIST:
                counts[depth:] = [counts[depth] + 1]
            counts[depth] = int(item.get(_START, counts[depth]))
            item.set(_START, str(counts[depth]))
            for inner in item.iterchildren(_LIST):
                mark(inner, inner.get(f"{TEXT}style-name", style), depth + 1, counts)

    by_id: dict[str, list[int]] = {}
    by_style: dict[str, list[int]] = {}
    for listed in body.iter(_LIST):
        names = [one.get(f"{TEXT}style-name") for one in (listed, *listed.iterancestors(_LIST))]
        bullet = levels.get((next(filter(None, names), None), str(len(names))), {}).get(f"{TEXT}bullet-char")
        if bullet in BOXES:
            for first in listed.iterfind(f"{TEXT}list-item/{PARAGRAPH}[1]"):
                first.text = f"{bullet} {first.text or ''}"
        if listed.getparent().tag not in (f"{TEXT}list-item", f"{TEXT}list-header"):
            style = listed.get(f"{TEXT}style-name", "")
            earlier = listed.get(f"{TEXT}continue-list")
            if earlier:
                counts = by_id.get(earlier, [])
            elif listed.get(f"{TEXT}continue-numbering") == "true":
                counts = by_style.get(style, [])
            else:
                counts = []
            by_id[attribute(listed, "id")] = counts
            by_style[style] = counts
            mark(listed, style, 0, counts)


def comments_as_notes(body: Any) -> None:
    for number, comment in enumerate(list(body.iter("{*}annotation"))):
        label = comment_label(comment.findtext("{*}creator"))
        words = _words(comment.iter(PARAGRAPH))
        _blank(comment)
        if words:
            comment.tag = f"{TEXT}note"
            comment.set(f"{TEXT}id", f"noulrank-comment-{number}")
            etree.SubElement(comment, f"{TEXT}note-body").append(paragraph(f"{label} {words}"))


def insert_charts(body: Any, package: Package) -> None:
    """Put each chart's title and table of data after the paragraph that holds it."""
    for shape in list(body.iter(f"{DRAW}object")):
        anchor = _line_of(shape, shape.getparent())
        path = linked("", f"{attribute(shape, 'href')}/content.xml")
        for chart in package.xml(path).iterfind("{*}body/{*}chart/{*}chart"):
            for table in chart.findall(f"{TABLE}table"):
                # These say again where a value came from, and what the levels of a category are.
                etree.strip_elements(table, f"{DRAW}g", _LIST)
                anchor.addnext(table)
            anchor.addnext(paragraph(_words(chart.iterfind(f"{{*}}title/{PARAGRAPH}"))))


def paragraph(text: str = "") -> Any:
    made = etree.Element(PARAGRAPH)
    made.text = text
    return made


def _words(paragraphs: Iterator[Any]) -> str:
    return " ".join("".join(one.itertext()) for one in paragraphs).strip()


def _line_of(element: Any, default: Any = None) -> Any:
    return next(element.iterancestors(PARAGRAPH, HEADING), default)


def _blank(element: Any, text: str = "") -> None:
    """Leave only this text in an element's place."""
    element.clear(keep_tail=True)
    element.tag = PARAGRAPH if _line_of(element) is None else f"{TEXT}span"
    element.text = text
