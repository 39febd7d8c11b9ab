"""Read an OpenDocument text with its headings, lists, tables and notes, as it is shown."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from ranker.sources.composing import Composer
from ranker.sources.docx.headings import with_levels
from ranker.sources.docx.markdown import Look, Part
from ranker.sources.office import odt_objects
from ranker.sources.office.converting import LEVEL_MARK, Writer, converted, words
from ranker.sources.office.odt_objects import HEADING, PARAGRAPH
from ranker.sources.office.odt_styles import DRAW, TABLE, TEXT, Style, Styles
from ranker.sources.office.shapes import EMBEDS_FILES, PAGE_NUMBER
from ranker.sources.zipped import opened

_MANIFEST = "META-INF/manifest.xml"
_CELL_BYTES = 150
# The page headers and footers follow this paragraph.
_MARGINS = "\ue000margins\ue000"
_UNNUMBERED = f"{TEXT}is-list-header"


def read(data: bytes, composer: Composer) -> None:
    with opened(data, composer.name, "an OpenDocument text", composer.options) as package:
        if _MANIFEST in package and b"encryption-data" in package.read(_MANIFEST):
            raise package.encrypted()
        roots = {path: package.xml(path) for path in ("styles.xml", "content.xml") if path in package}
        # A template may hold nothing but styles.
        if list(roots) == ["styles.xml"]:
            return
        styles = Styles(roots.values())
        for body in roots["content.xml"].iterfind("{*}body/{*}text"):
            odt_objects.insert_charts(body, package)
            odt_objects.drop_unseen(body, styles)
            odt_objects.spell_boxes(body)
            odt_objects.comments_as_notes(body)
            odt_objects.mark_items(body, styles)
            _prepare(body, styles)
            package.spend(_repeated_bytes(body))
        document = converted(package, "odt", roots.items())
        blocks, writer = document.blocks, Writer(composer, document)
        end = next((at for at, block in enumerate(blocks) if words(block.content) == _MARGINS), len(blocks))
        writer.add(blocks[:end])
        writer.add_remaining_notes()
        count, margins = len(composer.spans), {words(one.content) or one: one for one in blocks[end + 1 :]}
        writer.add(one for text, one in margins.items() if not (one.content and PAGE_NUMBER.fullmatch(str(text))))
        for span in composer.spans[count:]:
            span.furniture, span.pointer, span.level = True, True, 0
    if any(re.fullmatch(r"Object \d+", path) for path in package.paths):
        composer.unread.append(f"{composer.name} {EMBEDS_FILES}")


def _repeated_bytes(body: Any) -> int:
    """Return about how much XML the rows, cells and spaces that are marked as repeated stand for."""
    size = sum(max(0, int(space.get(f"{TEXT}c", 0))) for space in body.iter(f"{TEXT}s"))
    for row in body.iter(f"{TABLE}table-row"):
        rows = int(row.get(f"{TABLE}number-rows-repeated", 1))
        for cell in row:
            if (copies := rows * int(cell.get(f"{TABLE}number-columns-repeated", 1))) > 1:
                size += (copies - 1) * (_CELL_BYTES + sum(map(len, cell.itertext())))
    return size


def _prepare(body: Any, styles: Styles) -> None:
    # A saved number is only a copy of the one that is counted.
    etree.strip_elements(body, f"{TEXT}number", with_tail=False)
    for heading in body.iter(HEADING):
        if not styles.of(heading, Style()).is_numbered:
            heading.set(_UNNUMBERED, "true")
    parts = dict(_parts(body, Style(), styles))
    with_levels(list(parts.values()))
    for element, part in parts.items():
        if part.level:
            # A bookmark gives its level in the path. Its outline level stays, since chapters are numbered by that.
            etree.SubElement(element, f"{TEXT}bookmark", {f"{TEXT}name": f"{LEVEL_MARK}{part.level}"})
            if element.tag != HEADING:
                element.tag = HEADING
                element.attrib[_UNNUMBERED] = "true"
    # A line of the contents is made one link, so that it counts as a pointer.
    for line in body.findall(f".//{TEXT}table-of-content//{PARAGRAPH}"):
        link = etree.Element(f"{TEXT}a", {"{http://www.w3.org/1999/xlink}href": "#contents"})
        link.text, line.text = line.text, None
        link.extend(list(line))
        line.append(link)
    # anydoc reads a box only inside a paragraph, and one that is fixed to a page is in none.
    for shape in list(body.iterchildren(f"{DRAW}*")):
        paragraph = odt_objects.paragraph()
        shape.addprevious(paragraph)
        paragraph.append(shape)
    body.append(odt_objects.paragraph(_MARGINS))
    for margin in list(odt_objects.margins(styles)):
        list(_shown_runs(margin, Style(), styles))
        body.extend(list(margin))


def _parts(holder: Any, outer: Style, styles: Styles) -> Iterator[tuple[Any, Part]]:
    """Rewrite the text as it is seen, and yield what the rules for Word's headings need to know of it."""
    for element in holder.iterchildren("*"):
        style = styles.of(element, outer)
        if element.tag == f"{TEXT}section":
            yield from _parts(element, style, styles)
            continue
        runs = list(_shown_runs(element, style, styles))
        if not (worded := [one for text, one in runs if text.strip()]):
            continue
        look = Look(round(2 * min(one.points for one in worded)), all(one.is_bold for one in worded))
        part = Part("".join(text for text, _ in runs).strip(), look=look, may_head=element.tag == PARAGRAPH)
        if element.tag in (PARAGRAPH, HEADING):
            part.level = int(element.get(f"{TEXT}outline-level") or style.level or element.tag == HEADING)
            part.is_title = style.is_title
        yield element, part
        # A numbered heading stands in a list.
        for heading in element.iterfind(f".//{HEADING}"):
            yield heading, Part("", level=int(heading.get(f"{TEXT}outline-level") or 1))


def _shown_runs(element: Any, style: Style, styles: Styles) -> Iterator[tuple[str, Style]]:
    """lxml refuses nesting deep enough to exhaust the stack."""
    if text := element.text:
        element.text = text = style.shown(text)
        yield text, style
    for child in element.iterchildren("*"):
        yield from _shown_runs(child, styles.of(child, style), styles)
        if text := child.tail:
            child.tail = text = style.shown(text)
            yield text, style
