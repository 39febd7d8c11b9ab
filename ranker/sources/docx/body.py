"""Read a Word document's paragraphs, tables and notes into parts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ranker.sources.docx.elements import RELATION, VALUE, W, child, outermost, value, whole
from ranker.sources.docx.inline import Inline
from ranker.sources.docx.markdown import Part, escaped, labelled, link, table
from ranker.sources.docx.numbering import Number, Numbering
from ranker.sources.docx.styles import Styles

_TYPED_BULLET = re.compile(r"[•◦▪●➢❖\uf0b7] ++")
_HEADING_STYLE = re.compile(r"heading ([1-9])")
_LIST_STYLE = re.compile(r"list \w+ ([2-9])")
_NEVER_HEADS = re.compile(r"toc |caption|subtitle|quote|author|date\b|signature|closing|salutation|table of|index ")
_MOST_COLUMNS = 64


class Body:
    """Reads one document in order, since each numbered paragraph counts on from those before it."""

    def __init__(
        self, styles: Styles, numbering: Numbering, relations: Mapping[str, Any], embedded: Callable[[str], list[Part]]
    ) -> None:
        """`embedded` reads the file that a relation names."""
        self._styles, self._numbering, self._relations, self._embedded = styles, numbering, relations, embedded
        self._hidden_notes: set[str] = set()

    def parts(self, parent: Any) -> Iterator[Part]:
        """Yield what the body, a cell or a box holds."""
        for element in outermost(parent, "p", "tbl", "altChunk"):
            if element.tag == f"{W}p":
                yield from self._paragraph(element)
            elif element.tag == f"{W}tbl":
                yield from self._table(element)
            else:
                yield from self._embedded(element.get(RELATION, ""))

    def notes(self, letter: str, notes: Any, relations: Mapping[str, Any]) -> Iterator[Part]:
        """Yield the footnotes (`f`) or endnotes (`e`), after the body. Their links have relations of their own."""
        self._relations = relations
        for note in notes:
            name = f"{letter}{note.get(f'{W}id')}"
            if name not in self._hidden_notes and (text := _flat(list(self.parts(note)))):
                yield Part(text, f"[^{name}]: {text}")

    def _paragraph(self, paragraph: Any) -> Iterator[Part]:
        inline = Inline(paragraph, self._styles, self._relations)
        self._hidden_notes.update(inline.hidden_notes)
        # An empty paragraph still takes a number, unless Word does not show it.
        number = self._numbering.count(paragraph) if inline.text or self._is_shown(paragraph, inline.style) else None
        if inline.text:
            yield self._described(paragraph, inline, number)
        elif number and " " in number.label:
            # "Article 4" may be the whole line.
            inline.text = escaped(number.label)
            yield self._described(paragraph, inline, None)
        elif number and number.label:
            # A bare number is kept only in a cell, where it numbers the row.
            yield Part("", number=number)
        for box in inline.boxes:
            yield from _set_aside(self.parts(box))

    def _is_shown(self, paragraph: Any, style: str | None) -> bool:
        settings = child(paragraph, "pPr")
        gone = (child(settings, *path) for path in (("rPr", "del"), ("rPr", "moveFrom"), ("sectPr",)))
        return all(mark is None for mark in gone) and not self._styles.font(settings, style).is_hidden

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

    def _table(self, element: Any) -> Iterator[Part]:
        rows: list[list[str]] = []
        titles: list[Part] = []
        every_part: list[Part] = []
        has_header = True
        for row in outermost(element, "tr"):
            own = [(cell, list(self.parts(cell))) for cell in outermost(row, "tc")]
            every_part += (part for _, parts in own for part in parts)
            cells = [""] * min(whole(value(row, "trPr", "gridBefore")), _MOST_COLUMNS)
            for cell, parts in own:
                text, merged = _flat(parts), child(cell, "tcPr", "vMerge")
                # A cell that spans rows belongs to each of them, since each row is read alone.
                if merged is not None and merged.get(VALUE) != "restart" and rows and not text:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])[:200]
                cells += [text] + [""] * (min(whole(value(cell, "tcPr", "gridSpan"), 1), _MOST_COLUMNS) - 1)
            if not rows and len(own) == 1 and len(cells) > 1 and any(cells):
                titles += own[0][1]
            elif any(cells):
                if not rows and len(own) == 2:
                    # A form's first row is a name and its value, like the rest.
                    is_named = cells[0].endswith(":") and not cells[-1].endswith(":")
                    has_header = not is_named and not (_is_bold(own[0][1]) and cells[-1] and not _is_bold(own[1][1]))
                rows.append(cells)
        if len(rows) < 2 or max(map(len, rows)) < 2:
            # Such a table only lays out the page, and its first row names no columns.
            yield from every_part
        else:
            yield from _set_aside(titles)
            yield table(rows.pop(0) if has_header else [], rows)


def _set_aside(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        part.may_head = False
        yield part


def _flat(parts: list[Part]) -> str:
    """Return the parts on one line, for a cell or a note."""
    return " ".join(" ".join(map(labelled, parts)).split())


def _is_bold(parts: list[Part]) -> bool:
    return bool(parts) and all(part.look.is_bold for part in parts)
