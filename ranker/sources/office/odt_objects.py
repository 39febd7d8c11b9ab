"""Rewrite what anydoc misreads in an OpenDocument as the text that is shown: boxes, fields, comments and charts."""

from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from ranker.sources.office.odt_styles import DRAW, STYLE, TABLE, TEXT
from ranker.sources.office.shapes import BOXES, comment_label
from ranker.sources.zipped import Package, linked
from splitters.in_force import box

_PARAGRAPH = f"{TEXT}p"


def margins(roots: Iterable[Any]) -> Iterator[Any]:
    """Yield the headers and footers of the page styles that are used."""
    elements = [one for root in roots for one in root.iter(f"{STYLE}style", f"{STYLE}master-page")]
    used = {"Standard", *(one.get(f"{STYLE}master-page-name") for one in elements)}
    pages = [one for one in elements if one.tag == f"{STYLE}master-page"]
    used |= {page.get(f"{STYLE}next-style-name") for page in pages if page.get(f"{STYLE}name") in used}
    for page in pages:
        if page is pages[0] or page.get(f"{STYLE}name") in used:
            shown = (one for one in page if one.get(f"{STYLE}display") != "false")
            yield from (one for one in shown if one.tag.rpartition("}")[2].startswith(("header", "footer")))


def drop_unseen(body: Any, roots: Iterable[Any]) -> None:
    """Empty what a condition hides, and the rows that are tracked as deleted."""
    rows = (one for root in roots for one in root.iter(f"{STYLE}table-row-properties"))
    tracked = {one.getparent().get(f"{STYLE}name") for one in rows if _get(one, "text-changes-only") == "false"}
    for element in list(body.iter(f"{TEXT}hidden-text", f"{TEXT}hidden-paragraph", f"{TEXT}section")):
        if element.get(f"{TEXT}is-hidden") == "true":
            is_mark = element.tag == f"{TEXT}hidden-paragraph"
            _blank(next(element.iterancestors(_PARAGRAPH, f"{TEXT}h"), element) if is_mark else element)
    for row in list(body.iter(f"{TABLE}table-row")):
        # A tracked row is new if its words are marked as inserted.
        is_deleted = row.get(f"{TABLE}style-name") in tracked and row.find(f".//{TEXT}change-start") is None
        if is_deleted or row.get(f"{TABLE}visibility") == "collapse":
            row.getparent().remove(row)
    for shape in list(body.iter(f"{DRAW}*")):
        if shape.get(f"{DRAW}display") == "none":
            _blank(shape)


def spell_boxes(body: Any, roots: Iterable[Any]) -> None:
    """Write the tick boxes of forms, fields and checklists as characters."""
    controls = {_get(one, "id"): one for one in body.iter("{*}checkbox", "{*}radio")}
    for shape in list(body.iter(f"{DRAW}control")):
        if (control := controls.pop(shape.get(f"{DRAW}control"), None)) is not None:
            state = next(filter(None, (_get(control, f"current-{name}") for name in ("state", "selected"))), "")
            _blank(shape, f" {box(state in ('checked', 'true'))} {_get(control, 'label')} ")
    for field in list(body.iter("{*}fieldmark")):
        if "CHECKBOX" in _get(field, "type"):
            states = (_get(one, "value") for one in field if _get(one, "name") == "Checkbox_Checked")
            _blank(field, box("true" in states))
    bullets = {
        (one.getparent().get(f"{STYLE}name"), one.get(f"{TEXT}level")): one.get(f"{TEXT}bullet-char")
        for root in roots
        for one in root.iter(f"{TEXT}list-level-style-bullet")
        if one.get(f"{TEXT}bullet-char") in BOXES
    }
    for first in body.iterfind(f".//{TEXT}list-item/{_PARAGRAPH}[1]") if bullets else ():
        styles = [one.get(f"{TEXT}style-name") for one in first.iterancestors(f"{TEXT}list")]
        if bullet := bullets.get((next(filter(None, styles), None), str(len(styles)))):
            first.text = f"{bullet} {first.text or ''}"


def comments_as_notes(body: Any) -> None:
    for number, comment in enumerate(list(body.iter("{*}annotation"))):
        label = comment_label(comment.findtext("{*}creator"))
        words = " ".join("".join(one.itertext()) for one in comment.iter(_PARAGRAPH)).strip()
        _blank(comment)
        if words:
            comment.tag = f"{TEXT}note"
            comment.set(f"{TEXT}id", f"noulrank-comment-{number}")
            comment.append(holder := comment.makeelement(f"{TEXT}note-body"))
            holder.append(paragraph(holder, f"{label} {words}"))


def insert_charts(body: Any, package: Package) -> None:
    """Put each chart's title and table of data after the paragraph that holds it."""
    for shape in list(body.iter(f"{DRAW}object")):
        if (path := linked("", f"{_get(shape, 'href')}/content.xml")) in package:
            anchor = next(shape.iterancestors(_PARAGRAPH, f"{TEXT}h"), shape.getparent())
            for chart in package.xml(path).iterfind("{*}body/{*}chart/{*}chart"):
                for table in chart.findall(f"{TABLE}table"):
                    # These say again where a value came from, and what the levels of a category are.
                    etree.strip_elements(table, f"{DRAW}g", f"{TEXT}list")
                    anchor.addnext(table)
                titles = chart.iterfind(f"{{*}}title/{_PARAGRAPH}")
                anchor.addnext(paragraph(body, " ".join("".join(one.itertext()) for one in titles)))


def paragraph(near: Any, text: str) -> Any:
    made = near.makeelement(_PARAGRAPH)
    made.text = text
    return made


def _blank(element: Any, text: str = "") -> None:
    """Leave only this text in an element's place."""
    is_inline = next(element.iterancestors(_PARAGRAPH, f"{TEXT}h"), None) is not None
    element.clear(keep_tail=True)
    element.tag, element.text = f"{TEXT}span" if is_inline else _PARAGRAPH, text


def _get(element: Any, name: str) -> str:
    """Return an attribute in any namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")
