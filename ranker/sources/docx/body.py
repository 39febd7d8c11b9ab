"""Read a Word document's paragraphs, tables and notes into parts."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any

from ranker.sources.docx.elements import RELATION, W, child, outermost, whole
from ranker.sources.docx.inline import Inline
from ranker.sources.docx.markdown import Part, escaped, flat, labelled, link, set_aside
from ranker.sources.docx.members import Member
from ranker.sources.docx.numbering import Number, Numbering
from ranker.sources.docx.styles import Styles
from ranker.sources.docx.tables import table_parts
from ranker.sources.office.shapes import comment_label
from splitters.in_force import struck

_TYPED_BULLET = re.compile(r"[•◦▪●➢❖\uf0b7] ++")
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_LIST_STYLE = re.compile(r"list \w+ ([2-9])")
_NEVER_HEADS = re.compile(r"toc |caption|subtitle|quote|author|date\b|signature|closing|salutation|table of|index ")


class Body:
    """Reads one document in order, since each numbered paragraph counts on from those before it."""

    def __init__(
        self, styles: Styles, numbering: Numbering, member: Member, read_embedded: Callable[[Member], list[Part]]
    ) -> None:
        self._styles, self._numbering, self._member, self._read_embedded = styles, numbering, member, read_embedded
        self._notes: dict[str, bool] = {}
        self._comments = member.of_kind("comments")
        self._unplaced = {one.get(f"{W}id"): one for one in self._comments.xml()} if self._comments else {}
        self._cited: list[Any] = []

    def commented(self, parts: Iterable[Part]) -> Iterator[Part]:
        """Yield the parts, with each comment after the paragraph, table or whole list that it is on."""
        cited: list[Any] = []
        for part in parts:
            if part.text and (part.level or not part.number):
                yield from map(self._comment, cited)
                cited = []
            cited += self._cited
            self._cited = []
            yield part
        yield from map(self._comment, cited)

    def margin(self, member: Member) -> list[Part]:
        """Return what a page header or footer holds, after the body."""
        self._member = member
        return list(self.parts(member.xml()))

    def parts(self, parent: Any) -> Iterator[Part]:
        """Yield what the body, a cell or a box holds."""
        elements, joining = list(outermost(parent, "p", "tbl", "altChunk")), []
        for element, following in zip_longest(elements, elements[1:]):
            if element.tag == f"{W}p":
                joining.append(element)
                if following is None or following.tag != element.tag or not _runs_on(element):
                    yield from self._paragraph(joining)
                    joining = []
            elif element.tag == f"{W}tbl":
                yield from table_parts(element, self.parts)
            else:
                yield from self._embedded(element.get(RELATION, ""))

    def notes(self, letter: str, notes: Member) -> Iterator[Part]:
        """Yield the footnotes (`f`) or endnotes (`e`), after the body. Their links have relations of their own."""
        self._member = notes
        for note in notes.xml():
            name = f"{letter}{note.get(f'{W}id')}"
            if name in self._notes and (text := flat(self.parts(note))):
                text = struck(text) if self._notes[name] else text
                yield Part(text, f"[^{name}]: {text}")

    def _comment(self, comment: Any) -> Part:
        outer, self._member = self._member, self._comments or self._member
        text, self._member = flat(self.parts(comment)), outer
        text = text and f"{escaped(comment_label(comment.get(f'{W}author')))} {text}"
        return Part(text, number=Number(0))

    def _paragraph(self, joining: list[Any]) -> Iterator[Part]:
        paragraph, inline = joining[-1], Inline(joining, self._styles, self._member)
        self._notes |= inline.notes
        self._cited += (self._unplaced.pop(name) for name in inline.comments if name in self._unplaced)
        # An empty paragraph still takes a number, unless Word does not show it.
        number = self._numbering.count(paragraph) if inline.text or self._is_shown(paragraph, inline.style) else None
        if inline.text:
            yield self._described(paragraph, inline, number)
        elif number and " " in number.label:
            # "Article 4" may be the whole line.
            inline.text = escaped(number.label)
            yield self._described(paragraph, inline, None)
        else:
            # This counts only in a cell, where it numbers the row or lines up its neighbours.
            yield Part("", number=number)
        for box in inline.boxes:
            yield from set_aside(self.parts(box))
        for relation in inline.diagrams:
            yield from self._embedded(relation)

    def _embedded(self, relation: str) -> list[Part]:
        member = self._member.related(relation)
        return self._read_embedded(member) if member else []

    def _is_shown(self, paragraph: Any, style: str | None) -> bool:
        settings = child(paragraph, "pPr")
        is_bare_break = child(settings, "sectPr") is not None and child(paragraph, "r") is None
        return not (is_bare_break or _runs_on(paragraph) or self._styles.font(settings, style).is_hidden)

    def _described(self, paragraph: Any, inline: Inline, number: Number | None) -> Part:
        names = self._styles.names(inline.style)
        name = names[0] if names else ""
        alignment = self._styles.paragraph_setting(paragraph, inline.style, "jc")
        part = Part(inline.text, number=number, look=inline.look(is_centred=alignment == "center"))
        part.may_head = not _NEVER_HEADS.search(name)
        styled = next((one for one in names if one == "title" or _HEADING_STYLE.fullmatch(one)), None)
        outline = whole(self._styles.paragraph_setting(paragraph, inline.style, "outlineLvl"), 9)
        if styled or 0 <= outline < 9:
            part.is_title = styled == "title"
            part.level = 1 if part.is_title else int(styled[-1]) if styled else outline + 1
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
    if (settings := child(paragraph, "pPr")) is None:
        return False
    frame, mark = child(settings, "framePr"), child(settings, "rPr")
    is_drop_cap = frame is not None and frame.get(f"{W}dropCap") in ("drop", "margin")
    return is_drop_cap or any(child(mark, change) is not None for change in ("del", "moveFrom"))
