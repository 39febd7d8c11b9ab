"""Read a Word document's paragraphs, tables, notes, comments and margins, within one size limit."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any

from ranker.base.errors import InputError
from ranker.sources.composing import Composer
from ranker.sources.docx.embedded import content_types, embedded_parts
from ranker.sources.docx.headings import with_levels
from ranker.sources.docx.inline import Inline
from ranker.sources.docx.markdown import Part, escaped, flat, labelled, link, set_aside, written
from ranker.sources.docx.numbering import Number, Numbering
from ranker.sources.docx.styles import Styles, W, child, has, outermost, whole
from ranker.sources.docx.tables import table_parts
from ranker.sources.office.shapes import PAGE_NUMBER, comment_label, unread_parts
from ranker.sources.zipped import Member, Package, attribute, opened
from splitters.formats.markdown import markdown_spans
from splitters.in_force import struck

_TYPED_BULLET = re.compile(r"[•◦▪●➢❖\uf0b7] ++")
_HEADING_STYLE = re.compile(r"title|heading [1-9]")
_LIST_STYLE = re.compile(r"list \w+ ([2-9])")
_NEVER_HEADS = re.compile(r"toc |caption|subtitle|quote|author|date\b|signature|closing|salutation|table of|index ")
_MOST_EMBEDDING_DEPTH = 8


def read(data: bytes, composer: Composer) -> None:
    """Add the document's body, notes, page headers and footers as Markdown, with tracked changes accepted."""
    with opened(data, composer.name, "a DOCX file", composer.options) as package:
        unread = unread_parts(package)
        document = _Document(package, unread)
        try:
            body = "".join(written(with_levels([part for part in document.parts() if part.text])))
            margins = {one.text: one.source for one in document.margins() if not PAGE_NUMBER.fullmatch(one.text)}
        except RecursionError as error:
            reason = f"{composer.name} has documents embedded too deeply in one another; save it again from Word"
            raise InputError(reason) from error
    text = body + "".join(written(map(Part, margins, margins.values())))
    composer.add_parsed(text, ())
    composer.syntax = "markdown"
    composer.spans = markdown_spans(text, as_typed=True)[0]
    composer.unread += dict.fromkeys(unread)
    for span in composer.spans:
        if span.start >= len(body):
            span.furniture = span.pointer = True


class _Document:
    """Reads a document, which is embedded `depth` deep, in order: each numbered paragraph counts on from the last."""

    def __init__(self, package: Package, unread: list[str], depth: int = 0) -> None:
        self._main = package.main()
        self._types = content_types(package)
        self._unread = unread
        self._depth = depth
        self._root = self._main.xml()
        self._comments = self._main.related("comments")
        if self._root.tag != f"{W}document":
            raise ValueError("the package holds no Word document")
        self._styles = Styles(self._main.related("styles").xml())
        self._numbering = Numbering(self._main.related("numbering").xml(), self._styles)
        self._unplaced = {one.get(f"{W}id"): one for one in self._comments.xml()}
        #: The notes that have been cited, as `Inline` gives them, and the comments that have yet to be placed.
        self._cited: dict[str, bool] = {}
        self._due: list[Any] = []

    def parts(self) -> Iterator[Part]:
        """Yield the body and then the notes, with each comment after the paragraph, table or list that it is on."""
        waiting: list[Any] = []
        for part in chain(self._parts(self._root, self._main), self._notes("footnotes"), self._notes("endnotes")):
            if part.text and (part.level or not part.number):
                yield from map(self._comment, waiting)
                waiting = []
            waiting += self._due
            self._due = []
            yield part
        yield from map(self._comment, waiting)

    def margins(self) -> Iterator[Part]:
        """Yield what stands in the headers, then the footers, that some page shows."""
        shown = {"default": True, "even": has(self._main.related("settings").xml(), "evenAndOddHeaders")}
        sections = [one for one in self._root.iter(f"{W}sectPr") if one.getparent().tag != f"{W}sectPrChange"]
        for kind in ("header", "footer"):
            # A section has those of the one before, unless it names its own.
            current: dict[str, str] = {}
            used: list[str] = []
            for section in sections:
                for one in section.iterchildren(f"{W}{kind}Reference"):
                    current[one.get(f"{W}type", "default")] = attribute(one, "id")
                shown["first"] = has(section, "titlePg")
                used += (current[page] for page, is_shown in shown.items() if is_shown and page in current)
            for member in map(self._main.related, dict.fromkeys(used)):
                yield from self._parts(member.xml(), member)

    def _notes(self, kind: str) -> Iterator[Part]:
        member = self._main.related(kind)
        for note in member.xml():
            name = f"{kind[0]}{note.get(f'{W}id')}"
            if name in self._cited and (text := flat(self._parts(note, member))):
                if self._cited[name]:
                    text = struck(text)
                yield Part(text, f"[^{name}]: {text}")

    def _comment(self, comment: Any) -> Part:
        text = flat(self._parts(comment, self._comments))
        return Part(text and f"{escaped(comment_label(comment.get(f'{W}author')))} {text}", number=Number(0))

    def _parts(self, parent: Any, member: Member) -> Iterator[Part]:
        """Yield what the body, a cell or a box holds. Its links are those of the `member` that it stands in."""
        elements, joining = list(outermost(parent, "p", "tbl", "altChunk")), []
        for element, following in zip_longest(elements, elements[1:]):
            if element.tag == f"{W}p":
                joining.append(element)
                if following is None or following.tag != element.tag or not _runs_on(element):
                    yield from self._paragraph(joining, member)
                    joining = []
            elif element.tag == f"{W}tbl":
                yield from table_parts(element, lambda cell: self._parts(cell, member))
            else:
                yield from self._embedded(member.related(attribute(element, "id")))

    def _paragraph(self, joining: list[Any], member: Member) -> Iterator[Part]:
        inline = Inline(joining, self._styles, member)
        self._cited |= inline.notes
        self._due += (self._unplaced.pop(name) for name in inline.comments if name in self._unplaced)
        # An empty paragraph still takes a number, unless Word does not show it.
        is_counted = inline.text or self._is_shown(joining[-1], inline)
        number = self._numbering.count(inline.style, inline.own_settings) if is_counted else None
        if number and " " in number.label and not inline.text:
            # "Article 4" may be the whole line.
            inline.text = escaped(number.label)
            number = None
        # An empty one counts only in a cell, where it numbers the row or lines up its neighbours.
        yield _described(inline, number) if inline.text else Part("", number=number)
        for box in inline.boxes:
            yield from set_aside(self._parts(box, member))
        for diagram in inline.diagrams:
            yield from self._embedded(diagram)

    def _is_shown(self, paragraph: Any, inline: Inline) -> bool:
        is_bare_break = child(paragraph, "pPr", "sectPr") is not None and child(paragraph, "r") is None
        is_hidden = self._styles.font(child(paragraph, "pPr"), inline.style).is_hidden
        return not (is_bare_break or is_hidden or _runs_on(paragraph))

    def _embedded(self, member: Member) -> Iterator[Part]:
        outer = member.package
        path = member.path.lower()
        data = outer.read(path) if member else b""
        if data.startswith(b"PK\x03\x04"):
            if self._depth == _MOST_EMBEDDING_DEPTH:
                raise RecursionError
            yield from _Document(Package(data, outer.name, outer.options, outer), self._unread, self._depth + 1).parts()
        elif member:
            kind = self._types.get(path) or self._types.get(path.rpartition(".")[2], "")
            yield from embedded_parts(member, data, kind, self._unread)


def _described(inline: Inline, number: Number | None) -> Part:
    name = next(iter(inline.style.names), "")
    layout = inline.style.settings | inline.own_settings
    part = Part(inline.text, number=number, look=inline.look(is_centred=layout.get("jc") == "center"))
    part.may_head = not _NEVER_HEADS.search(name)
    if styled := next(filter(_HEADING_STYLE.fullmatch, inline.style.names), None):
        part.level = whole(styled[-1], 1)
        part.is_title = styled == "title"
    elif 0 <= (outline := whole(layout.get("outlineLvl"), 9)) < 9:
        part.level = outline + 1
    elif name.startswith("toc ") and "](" not in part.text:
        part.text, part.number = link(labelled(part), ""), None
    elif bullet := _TYPED_BULLET.match(part.text):
        part.text, part.number = part.text[bullet.end() :], number or Number(0)
    # Word's own styles, such as "List Bullet 2", show their depth only in their name.
    if part.number and (named := _LIST_STYLE.fullmatch(name)):
        part.number = part.number._replace(depth=max(part.number.depth, int(named[1]) - 1))
    return part


def _runs_on(paragraph: Any) -> bool:
    """Say whether a paragraph is only the start of the next: a drop cap, or one whose end was deleted."""
    layout = child(paragraph, "pPr")
    frame = child(layout, "framePr")
    mark = child(layout, "rPr")
    is_drop_cap = frame is not None and frame.get(f"{W}dropCap") in ("drop", "margin")
    return is_drop_cap or has(mark, "del") or has(mark, "moveFrom")
