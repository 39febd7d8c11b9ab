"""Hand a package to anydoc, and compose what it finds. Its `to_document` never sends a file anywhere."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import anydoc
from anydoc import Block, Inline, Table
from lxml import etree

from ranker.base.errors import InputError
from ranker.sources.composing import Composer
from ranker.sources.docx.numerals import numeral
from ranker.sources.office.cells import Cell, head, is_across, named, unnested
from ranker.sources.office.shapes import marked
from ranker.sources.zipped import Package
from splitters.formats.grid import headed_rows
from splitters.in_force import in_force
from splitters.span import Span, collapsed

#: A bookmark named so, with a digit after it, gives its heading that level.
LEVEL_MARK = "noulrank-level-"

_MARKED_LEVELS = {f"{LEVEL_MARK}{level}": level for level in range(1, 10)}
_NUMERALS = {"lower_alpha": "lowerLetter", "upper_alpha": "upperLetter"}
_NUMERALS |= {"lower_roman": "lowerRoman", "upper_roman": "upperRoman"}


def converted(package: Package, kind: anydoc.Format, changed: Iterable[tuple[str, Any]]) -> anydoc.Document:
    """Return the document in a package's XML, given the path and root of what has changed. No picture is inflated."""
    written = {path.lower(): etree.tostring(root, encoding="utf-8") for path, root in changed}
    paths = [path for path in package.paths if path.lower().endswith((".xml", ".rels", "mimetype"))]
    return converted_parts(package, kind, {path: written.get(path.lower()) or package.read(path) for path in paths})


def converted_parts(package: Package, kind: anydoc.Format, parts: Mapping[str, bytes | str]) -> anydoc.Document:
    """Return the document that the parts make. Its faults are reported as the package's."""
    with zipfile.ZipFile(unpacked := io.BytesIO(), "w") as writer:
        for path, content in parts.items():
            writer.writestr(path.replace("\\", "/"), content)
    try:
        return anydoc.to_document(unpacked.getvalue(), kind)
    except anydoc.EncryptedError as error:
        raise package.encrypted() from error
    except anydoc.ResourceLimitError as error:
        raise InputError(f"{package.name} has more cells or deeper nesting than can be read; divide it") from error
    except anydoc.ConvertError as error:
        raise ValueError(str(error)) from error


def grid_cells(table: Table) -> Iterator[list[Cell]]:
    """Yield each row's cells. One that reaches down over several rows is repeated in each."""
    above: list[Cell] = []
    for number, row in enumerate(table.grid):
        cells = []
        for column, slot in enumerate(row):
            if cell := slot.cell:
                blocks = cell.blocks
                text = collapsed(" ".join(_flat(block) for block in blocks if not block.table))
                cells.append(Cell(text, [line for block in blocks if block.table for line in _named(block.table)]))
            elif slot.origin_col == column and slot.origin_row != number and column < len(above):
                cells.append(above[column].repeated())
            else:
                cells.append(Cell(is_from_before=True))
        yield (above := cells)


def words(inlines: Iterable[Inline] | None) -> str:
    return marked((_word(one), bool(one.style and one.style.strike)) for one in inlines or ())


class Writer:
    """Adds anydoc's blocks to a composer, each note after the block that cites it."""

    def __init__(self, composer: Composer, document: anydoc.Document) -> None:
        self._composer = composer
        self._notes: dict[str | None, list[Block]] = {note.id: note.blocks for note in document.notes}

    def add(self, blocks: Iterable[Block], parent: Span | None = None, kind: str = "paragraph") -> None:
        for block in blocks:
            if block.kind in ("heading", "paragraph"):
                self._add_text(block, "heading" if block.level else kind, parent)
            elif listed := block.list:
                self._add_list(listed, parent)
            elif table := block.table:
                self._add_table(table, parent)
            elif block.text:
                self._composer.add(block.text, "code", parent=parent)
            else:
                self.add(block.blocks or (), parent, "quote")

    def add_remaining_notes(self) -> None:
        """Add the notes that tables cite."""
        for note in list(self._notes):
            self.add(self._notes.pop(note, ()))

    def _add_text(self, block: Block, kind: str, parent: Span | None, marker: str = "") -> Span | None:
        content = block.content or []
        text = words(content).strip()
        level = block.level and _MARKED_LEVELS.get(content[-1].anchor or "" if content else "", block.level)
        span = self._composer.add(text and f"{marker} {text}", kind, level=level or 0, parent=parent)
        if span:
            span.plain = span.plain.removeprefix("- ") if marker == "-" else span.plain
            if marker and "~~" in text and not in_force(text):
                span.plain = ""  # The number of an item that is struck whole says nothing.
            links = (target for one in content if (target := one.target) and target.kind != "anchor")
            span.url = next((target.value for target in links), span.url)
            span.bold = len(text) <= 100 and all(one.style and one.style.bold for one in content if one.text)
            # A line of the contents is one link to a heading.
            span.pointer = not span.level and all(one.target and one.target.kind == "anchor" for one in content)
        for inline in content:
            self.add(self._notes.pop(inline.note_id, ()), None if span and span.level else span)
        return span

    def _add_list(self, listed: anydoc.List, parent: Span | None) -> None:
        for number, item in enumerate(listed.items, listed.start):
            blocks, span = item.blocks, None
            counted = f"{numeral(number, _NUMERALS.get(listed.marker, 'decimal'))}."
            if blocks and blocks[0].kind in ("heading", "paragraph"):
                marker = item.marker_label or ("-" if listed.marker == "bullet" else counted)
                first = blocks.pop(0)
                span = self._add_text(first, "heading" if first.level else "item", parent, marker)
            self.add(blocks, span if span and not span.level else parent)

    def _add_table(self, table: Table, parent: Span | None) -> None:
        grid = table.grid
        if table.kind == "layout" or max(map(len, grid), default=0) < 2:
            self.add((block for row in grid for slot in row if slot.cell for block in slot.cell.blocks), parent)
            return
        rows = [cells for cells in grid_cells(table) if any(cell.text or cell.inner for cell in cells)]
        while len(rows) > 2 and is_across(rows[0]):
            if title := self._composer.add(rows.pop(0)[0].text, parent=parent):
                title.bold = True
        names, count = _head(rows, table.header_rows)
        lines = [self._composer.row(names)] if count else []
        for cells in rows[count:]:
            lines += (self._composer.row(line)._replace(is_wide=is_across(cells)) for line in unnested(cells))
        for span in headed_rows(lines, min(count, 1)):
            span.parent = parent
            self._composer.spans.append(span)


def _head(rows: Sequence[Sequence[Cell]], said: int) -> tuple[list[str], int]:
    names, count = head(rows, said)
    # anydoc sees no head that has merged cells, unless it is marked as one.
    return (names, count) if len(rows) > 1 and (said or count > 1) else ([], 0)


def _named(table: Table) -> list[str]:
    names, count = _head(rows := list(grid_cells(table)), table.header_rows)
    return named(names, [line for cells in rows[count:] for line in unnested(cells)])


def _flat(block: Block) -> str:
    if (content := block.content) is not None:
        return words(content)
    if table := block.table:
        return "; ".join(_named(table))
    inner = (one for item in block.list.items for one in item.blocks) if block.list else block.blocks or ()
    return block.text or " ".join(map(_flat, inner))


def _word(inline: Inline) -> str:
    match inline.kind:
        case "link":
            return words(inline.content)
        case "line_break":
            return "\n"
        case "checkbox":
            return "☒ " if inline.checked else "☐ "
        case "image":
            # A word or two is a picture's name, not a description.
            return f" {inline.alt} " if len((inline.alt or "").split()) > 2 else ""
    return inline.text or ""
