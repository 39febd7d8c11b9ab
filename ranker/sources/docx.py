"""Render a Word document as Markdown, keeping its headings, lists, tables and links."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ranker.errors import InputError, missing_extra
from ranker.sources.options import ReadOptions

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_TEXTS = (f"{_W}t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
_CHARACTERS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Deleted text, formatting, and the second copy of a drawing that is kept for old readers.
_UNSEEN = (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", f"{_W}rPr", f"{_W}sdtPr", _FALLBACK)

# Only what Markdown would take for markup is escaped, so that ordinary prose stays as it was typed.
_INLINE_MARKUP = re.compile(
    r"[`*]|\\(?=[!-/:-@\[-`{-~])|(?<!\w)_|<(?=[\w/!?])|&(?=#?\w+;)|\](?=[(\[:])|~(?=~)|\[(?=\^)|\{(?=[#%/])"
)
_LINE_MARKUP = re.compile(r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=[#>|]|[-+](?: |$)|[-=:!?+]{3}|[-=]+$))", re.MULTILINE)
_HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)


def read_docx(data: bytes, name: str, read_options: ReadOptions) -> str:
    """Return the document's body and notes as Markdown, with tracked changes accepted."""
    try:
        import docx
    except ImportError as error:
        raise missing_extra(f"reading {name}", "documents") from error

    try:
        text = _Renderer(docx.Document(_text_parts(data, name, read_options))).render()
    except InputError:
        raise
    # lxml reports malformed XML as a SyntaxError, and python-docx a missing part as a KeyError or worse.
    except (
        zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError,
        LookupError, ValueError, SyntaxError, AttributeError, TypeError,
    ) as error:  # fmt: skip
        raise InputError(f"{name} is damaged or is not a DOCX file; save it again from Word") from error
    if len(text) > read_options.max_document_bytes:
        raise read_options.too_large(f"the text of {name}")
    return text


def _text_parts(data: bytes, name: str, read_options: ReadOptions) -> io.BytesIO:
    """Return the package with its XML inflated within the size limit, and its pictures emptied."""
    room, package = read_options.max_document_bytes, io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(package, "w") as unpacked:
        for member in {member.filename: member for member in packed.infolist()}.values():
            content = b""
            if member.filename.lower().endswith((".xml", ".rels")):
                room -= member.file_size
                if room < 0:
                    raise read_options.too_large(f"{name}, decompressed,")
                # Without a size, zipfile inflates everything first, whatever the header says.
                with packed.open(member) as file:
                    content = file.read(member.file_size)
            unpacked.writestr(member.filename, content)
    return package


class _Renderer:
    def __init__(self, document: Any) -> None:
        self._body, self._relations = document.element.body, document.part.rels
        self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}
        self._numbered = self._numbered_levels()
        self._counts: dict[str, Counter[int]] = {}
        # The level and the indent of the content of each open list item.
        self._items: list[tuple[int, int]] = []
        self._titled = False

    def render(self) -> str:
        parts = list(self._blocks(self._body))
        self._relations, relations = {}, self._relations  # A note's links belong to another part.
        for kind in ("footnote", "endnote"):
            for note in _part(relations, f"{kind}s"):
                if text := self._flat(note):
                    parts.append(f"[^{kind[0]}{note.get(f'{_W}id')}]: {text}")
        return "".join(f"{part}\n\n" for part in parts)

    def _blocks(self, parent: Any) -> Iterator[str]:
        for element in _find(parent, "p", "tbl"):
            if text := self._table(element) if element.tag == f"{_W}tbl" else self._paragraph(element):
                yield text
            if element.tag == f"{_W}p":
                for box in _find(element, "txbxContent"):
                    yield from self._blocks(box)

    def _paragraph(self, paragraph: Any) -> str:
        text = "\n".join(filter(None, map(str.strip, self._inline(paragraph).splitlines())))
        if not text:
            return ""
        styles = list(self._style_chain(paragraph))
        if level := self._heading_level(paragraph, styles):
            self._items.clear()
            return f"{'#' * min(level, 6)} {' '.join(text.split())}"
        text = _LINE_MARKUP.sub(r"\1\\", text)
        numbering = _setting([paragraph, *styles], "numPr", "numId")
        if numbering in (None, "0"):
            self._items.clear()
            return text
        level = int(_setting([paragraph, *styles], "numPr", "ilvl") or 0)
        # Word's own styles, such as "List Bullet 2", show their depth only in their name.
        if styles and (named := re.fullmatch(r"List \w+ ([2-9])", _value(styles[0], "name") or "")):
            level = max(level, int(named[1]) - 1)
        return self._item(text, str(numbering), level)

    def _heading_level(self, paragraph: Any, styles: list[Any]) -> int:
        for name in (_value(style, "name") or "" for style in styles):
            if name.lower() == "title":
                self._titled = True
                return 1
            if match := _HEADING_STYLE.fullmatch(name):
                return int(match[1]) + self._titled
        outline = int(_setting([paragraph, *styles], "outlineLvl") or 9)
        return outline + 1 + self._titled if 0 <= outline < 9 else 0

    def _item(self, text: str, numbering: str, level: int) -> str:
        counts = self._counts.setdefault(numbering, Counter())
        for deeper in [other for other in counts if other > level]:
            del counts[deeper]
        counts[level] += 1
        levels = self._numbered.get(numbering, {})
        first = levels.get(level, levels.get(0))
        marker = "- " if first is None else f"{first + counts[level] - 1}. "
        self._items = [item for item in self._items if item[0] < level][:8]
        indent = self._items[-1][1] if self._items else 0
        self._items.append((level, indent + len(marker)))
        return " " * indent + marker + text.replace("\n", "\n" + " " * (indent + len(marker)))

    def _table(self, table: Any) -> str:
        self._items.clear()
        rows: list[list[str]] = []
        for row in _find(table, "tr"):
            cells = [""] * min(int(_value(row, "trPr", "gridBefore") or 0), 64)
            for cell in _find(row, "tc"):
                text = self._flat(cell).replace("|", "\\|")
                merged = cell.find(f"{_W}tcPr/{_W}vMerge")
                # A cell that spans rows belongs to each of them, since each row is read alone.
                if merged is not None and merged.get(f"{_W}val") != "restart" and rows and not text:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])[:200]
                cells += [text] + [""] * (min(int(_value(cell, "tcPr", "gridSpan") or 1), 64) - 1)
            if any(cells):
                rows.append(cells)
        width = max(map(len, rows), default=0)
        if len(rows) < 2 or width < 2:
            # Such a table only lays out the page, and its first row names no columns.
            return "\n\n".join(self._blocks(table))
        head = rows[0] + [""] * (width - len(rows[0]))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * width, *rows[1:]))

    def _flat(self, parent: Any) -> str:
        return " ".join(" ".join(map(self._inline, _find(parent, "p"))).split())

    def _inline(self, parent: Any) -> str:
        parts: list[str] = []
        plain: list[str] = []
        for piece, is_markup in self._pieces(parent):
            if is_markup:
                parts += _INLINE_MARKUP.sub(r"\\\g<0>", "".join(plain)), piece
                plain.clear()
            else:
                plain.append(piece)
        return "".join(parts) + _INLINE_MARKUP.sub(r"\\\g<0>", "".join(plain))

    def _pieces(self, parent: Any) -> Iterator[tuple[str, bool]]:
        for element in parent:
            if element.tag in _TEXTS:
                yield element.text or "", False
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag], False
            elif element.tag in (f"{_W}footnoteReference", f"{_W}endnoteReference"):
                yield f"[^{element.tag[len(_W)]}{element.get(f'{_W}id')}]", True
            elif element.tag == f"{_W}hyperlink" and (target := self._target(element)):
                label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", self._inline(element))
                yield f"[{label}]({target})" if label.strip() else label, True
            elif element.tag not in _UNSEEN and element.tag != f"{_W}txbxContent":
                yield from self._pieces(element)

    def _target(self, link: Any) -> str:
        relation, anchor = self._relations.get(link.get(_RELATION)), link.get(f"{_W}anchor")
        target = (relation.target_ref if relation else "") + (f"#{anchor}" if anchor else "")
        return re.sub(r"[\x00-\x20()<>|\\]", lambda match: f"%{ord(match[0]):02X}", target)

    def _style_chain(self, paragraph: Any) -> Iterator[Any]:
        name = _value(paragraph, "pPr", "pStyle")
        for _ in range(10):  # Styles can be based on one another in a circle.
            if name is None or name not in self._styles:
                return
            yield self._styles[name]
            name = _value(self._styles[name], "basedOn")

    def _numbered_levels(self) -> dict[str, dict[int, int | None]]:
        """Map each list and level to its first number, or to None if it has bullets."""
        definitions, lists = {}, {}
        for element in _part(self._relations, "numbering"):
            if element.tag == f"{_W}abstractNum":
                definitions[element.get(f"{_W}abstractNumId")] = {
                    int(level.get(f"{_W}ilvl", 0)): (
                        None if _value(level, "numFmt") in ("bullet", "none") else int(_value(level, "start") or 1)
                    )
                    for level in element.findall(f"{_W}lvl")
                }
            elif element.tag == f"{_W}num":
                lists[element.get(f"{_W}numId")] = definitions.get(_value(element, "abstractNumId"), {})
        return lists


def _part(relations: Any, kind: str) -> Any:
    from docx.oxml.parser import parse_xml

    for relation in relations.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            return parse_xml(relation.target_part.blob)
    return ()


def _find(parent: Any, *names: str) -> Iterator[Any]:
    """Yield the outermost descendants with one of the names, through wrappers such as content controls."""
    tags = [_W + name for name in names]
    for element in parent:
        if element.tag in tags:
            yield element
        elif len(element) and element.tag not in _UNSEEN:
            yield from _find(element, *names)


def _value(element: Any, *path: str) -> str | None:
    found = element.find("/".join(_W + name for name in path))
    return None if found is None else found.get(f"{_W}val")


def _setting(owners: list[Any], *path: str) -> str | None:
    """Return a paragraph's setting: its own, or else that of the nearest of its styles."""
    return next((value for owner in owners if (value := _value(owner, "pPr", *path)) is not None), None)
