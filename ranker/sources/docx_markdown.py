"""Render a Word document as Markdown, keeping its headings, lists, tables and links."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_TEXTS = (f"{_W}t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
_CHARACTERS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Deleted text, formatting, and the second copy of a drawing that is kept for old readers.
_UNSEEN = (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", f"{_W}rPr", f"{_W}sdtPr", _FALLBACK)

# Only what Markdown would take for markup is escaped, so that ordinary prose stays as it was typed.
_INLINE_MARKUP = re.compile(
    r"[`*]|\\(?![^!-/:-@\[-`{-~\n])|(?<!\w)_|<(?=[\w/!?])|&(?=#?\w+;)|\](?=[(\[:])|~(?=~)|\[(?=\^)|\{(?=[#%/])"
)
_LINE_MARKUP = re.compile(
    r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=[#>|]|[-+](?: |$)|[-=:!?+/]{3}|[-=][-=:| ]*+$|:-|\[(?:[ xX]|!\w++)\](?!\()))",
    re.MULTILINE,
)
_TYPED_BULLET = re.compile(r"[•◦▪●\uf0b7] ++")
_LINK_FIELD = re.compile(r'\s*+HYPERLINK\s++(\\l\s++)?"([^"]*+)"(?:\s++\\l\s++"([^"]*+)")?')
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_LONGEST_BOLD_LINE = 100
#: Each link copies what it encloses, so endless nesting would be quadratic.
_MOST_FIELD_DEPTH = 4
_HEADING_STYLE = re.compile(r"heading ([1-9])", re.IGNORECASE)


class Renderer:
    """Renders one document, following its lists and title from paragraph to paragraph."""

    def __init__(self, document: Any, numbering: Iterable[Any]) -> None:
        self._body, self._relations = document.element.body, document.part.rels
        self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}
        self._numbered = self._numbered_levels(numbering)
        self._counts: dict[str, Counter[int]] = {}
        # The level and the indent of the content of each open list item.
        self._items: list[tuple[int, int]] = []
        self._titled = False

    def render(self, notes: Mapping[str, Iterable[Any]]) -> str:
        """Return the body, then the `notes` of each kind."""
        parts = list(self._blocks(self._body))
        self._relations = {}  # A note's links belong to another part.
        for kind, members in notes.items():
            for note in members:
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
            return f"{'#' * min(level, 6)} " + re.sub(r" (?=#++$)", r" \\", " ".join(text.split()))
        style = (_value(styles[0], "name") or "") if styles else ""
        bullet = _TYPED_BULLET.match(text)
        text = _LINE_MARKUP.sub(r"\1\\", text[bullet.end() if bullet else 0 :])
        numbering = _setting([paragraph, *styles], "numPr", "numId")
        if numbering in (None, "0") and not bullet:
            self._items.clear()
            if style.lower().startswith("toc ") and "](" not in text:
                return _link(text, "")
            if text.startswith(("import ", "export ")):
                return f" {text}"  # At the margin, this could be MDX.
            return (
                f"**{text}**" if len(text) <= _LONGEST_BOLD_LINE and _is_bold(paragraph) and "\n" not in text else text
            )
        level = int(_setting([paragraph, *styles], "numPr", "ilvl") or 0)
        # Word's own styles, such as "List Bullet 2", show their depth only in their name.
        if named := re.fullmatch(r"List \w+ ([2-9])", style):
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
        titles: list[str] = []
        has_header = True
        for row in _find(table, "tr"):
            own = list(_find(row, "tc"))
            cells = [""] * min(int(_value(row, "trPr", "gridBefore") or 0), 64)
            for cell in own:
                text = self._flat(cell).replace("|", "\\|")
                merged = cell.find(f"{_W}tcPr/{_W}vMerge")
                # A cell that spans rows belongs to each of them, since each row is read alone.
                if merged is not None and merged.get(f"{_W}val") != "restart" and rows and not text:
                    text = "".join(rows[-1][len(cells) : len(cells) + 1])[:200]
                cells += [text] + [""] * (min(int(_value(cell, "tcPr", "gridSpan") or 1), 64) - 1)
            if not rows and len(own) == 1 and len(cells) > 1 and any(cells):
                titles += self._blocks(own[0])
            elif any(cells):
                if not rows and len(own) == 2:
                    # A form's first row is a name and its value, like the rest.
                    is_named = cells[0].endswith(":") and not cells[-1].endswith(":")
                    has_header = not is_named and not (_is_bold(own[0]) and cells[-1] and not _is_bold(own[1]))
                rows.append(cells)
        width = max(map(len, rows), default=0)
        if len(rows) < 2 or width < 2:
            # Such a table only lays out the page, and its first row names no columns.
            return "\n\n".join(self._blocks(table))
        head = rows.pop(0) if has_header else []
        head += [""] * (width - len(head))
        lines = (f"| {' | '.join(cells)} |" for cells in (head, ["---"] * width, *rows))
        return "\n\n".join([*titles, "\n".join(lines)])

    def _flat(self, parent: Any) -> str:
        return " ".join(" ".join(map(self._inline, _find(parent, "p"))).split())

    def _inline(self, parent: Any) -> str:
        parts: list[str] = []
        # For each field that is open: where its result starts among the parts, and its code.
        fields: list[tuple[int, str]] = []
        for kind, group in groupby(self._pieces(parent), key=itemgetter(1)):
            pieces = [piece for piece, _ in group]
            if kind == "begin":
                fields += [(len(parts), "")] * len(pieces)
            elif kind == "code" and fields:
                fields[-1] = fields[-1][0], fields[-1][1] + "".join(pieces)
            elif kind == "end":
                for _ in pieces[: len(fields)]:
                    start, code = fields.pop()
                    if len(fields) < _MOST_FIELD_DEPTH and (target := _field_target(code)):
                        parts[start:] = [_link("".join(parts[start:]), target)]
            elif kind in ("text", "markup"):
                parts += [_INLINE_MARKUP.sub(r"\\\g<0>", "".join(pieces))] if kind == "text" else pieces
        return "".join(parts)

    def _pieces(self, parent: Any) -> Iterator[tuple[str, str]]:
        """Yield each piece with its kind: text, markup, or a field's begin, code, separate and end."""
        for element in parent:
            if element.tag in _TEXTS:
                text = element.text or ""
                # Otherwise 10² would read as 102.
                is_raised = text.lstrip("-−").isdecimal() and _value(parent, "rPr", "vertAlign") == "superscript"
                yield text.translate(_RAISED) if is_raised else text, "text"
            elif element.tag in _CHARACTERS:
                yield _CHARACTERS[element.tag], "text"
            elif element.tag == f"{_W}fldChar":
                yield "", element.get(f"{_W}fldCharType")
            elif element.tag == f"{_W}instrText":
                yield element.text or "", "code"
            elif element.tag in (f"{_W}footnoteReference", f"{_W}endnoteReference"):
                yield f"[^{element.tag[len(_W)]}{element.get(f'{_W}id')}]", "markup"
            elif element.tag in (f"{_W}hyperlink", f"{_W}fldSimple") and (target := self._target(element)):
                yield _link(self._inline(element), target), "markup"
            elif element.tag not in _UNSEEN and element.tag != f"{_W}txbxContent":
                yield from self._pieces(element)

    def _target(self, link: Any) -> str:
        relation, anchor = self._relations.get(link.get(_RELATION)), link.get(f"{_W}anchor")
        target = (relation.target_ref if relation else "") + (f"#{anchor}" if anchor else "")
        return target or _field_target(link.get(f"{_W}instr", ""))

    def _style_chain(self, paragraph: Any) -> Iterator[Any]:
        name = _value(paragraph, "pPr", "pStyle")
        for _ in range(10):  # Styles can be based on one another in a circle.
            if name is None or name not in self._styles:
                return
            yield self._styles[name]
            name = _value(self._styles[name], "basedOn")

    def _numbered_levels(self, numbering: Iterable[Any]) -> dict[str, dict[int, int | None]]:
        """Map each list and level to its first number, or to None if it has bullets."""
        definitions, lists = {}, {}
        for element in numbering:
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


def _link(label: str, target: str) -> str:
    if not label.strip():
        return label
    label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", label)
    target = re.sub(r"[\x00-\x20()<>|\\]", lambda match: f"%{ord(match[0]):02X}", target)
    return f"[{label}]({target})"


def _field_target(code: str) -> str:
    """Return the address in a field's code, which is how Word keeps the links of pasted and older text."""
    found = _LINK_FIELD.match(code)
    return "#" * bool(found[1]) + found[2] + (f"#{found[3]}" if found[3] else "") if found else ""


def _is_bold(parent: Any) -> bool:
    marks = [run.find(f"{_W}rPr/{_W}b") for run in _find(parent, "r") if run.findtext(f"{_W}t", "").strip()]
    return bool(marks) and all(mark is not None and mark.get(f"{_W}val") not in ("0", "false") for mark in marks)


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
