"""Read the inside of a paragraph: its runs, links, fields, symbols and equations."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from ranker.sources.docx.equations import GAP, M, equation, with_gaps_closed
from ranker.sources.docx.markdown import Look, escaped, joined, link
from ranker.sources.docx.styles import UNSEEN, VALUE, Font, Styles, W, child, has, settings, value, whole
from ranker.sources.office.shapes import is_hidden
from ranker.sources.symbols import as_shown, field_symbol, raised, symbol
from ranker.sources.zipped import Member, attribute
from splitters.in_force import box, struck

_TEXTS = (f"{W}t", f"{M}t")
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_SYMBOLS = (f"{W}sym", "{http://schemas.microsoft.com/office/word/2015/wordml/symex}symEx")
_NOTE_MARKS = {f"{W}footnoteReference": "f", f"{W}endnoteReference": "e"}
_LINK_FIELD = re.compile(r'\s*+HYPERLINK\s++(\\l\s++)?"([^"]*+)"(?:\s++\\l\s++"([^"]*+)")?')
_HEXADECIMAL = re.compile(r"[\da-fA-F]{1,8}")
_WORD_ART = "{urn:schemas-microsoft-com:vml}textpath"
_WORD_CHARACTER = re.compile(r"\w")
#: Each link copies what it encloses, so endless nesting would be quadratic.
_MOST_FIELD_DEPTH = 4


class Inline:
    """One paragraph as Word shows it: without hidden text, and with tracked changes accepted."""

    def __init__(self, paragraphs: Sequence[Any], styles: Styles, member: Member) -> None:
        """Several `paragraphs` are read as one, in the style of the last."""
        self._styles, self._member = styles, member
        self._word_fonts: set[Font] = set()
        self.style = styles.of(paragraphs[-1])
        self.own_settings = dict(settings(child(paragraphs[-1], "pPr")))
        #: The text boxes that are anchored in it.
        self.boxes: list[Any] = []
        #: Its SmartArt diagrams and charts.
        self.diagrams: list[Member] = []
        #: The notes that it cites, such as `f2`, each with whether its mark is struck.
        self.notes: dict[str, bool] = {}
        #: The ids of the comments on it.
        self.comments: list[str] = []
        #: Inline Markdown, without empty lines.
        self.text = "\n".join(filter(None, map(str.strip, self._read(chain(*paragraphs)).splitlines())))

    def look(self, *, is_centred: bool) -> Look:
        """Return what the fonts of its words have in common."""
        if not (fonts := self._word_fonts):
            return Look()
        is_capitals = self.text.isupper() or all(font.is_capitals for font in fonts)
        return Look(min(font.half_points for font in fonts), all(one.is_bold for one in fonts), is_capitals, is_centred)

    def _read(self, parent: Any) -> str:
        parts: list[str] = []
        # For each field that is open: where its result starts among the parts, and its code.
        fields: list[tuple[int, list[str]]] = []
        for kind, group in groupby(self._pieces(parent, self._styles.font(None, self.style)), key=itemgetter(1)):
            pieces = [piece for piece, _ in group]
            if kind == "begin":
                fields += ((len(parts), []) for _ in pieces)
            elif kind == "code" and fields:
                fields[-1][1].extend(pieces)
            elif kind == "end":
                for _ in pieces[: len(fields)]:
                    start, code = fields.pop()
                    if len(fields) < _MOST_FIELD_DEPTH:
                        parts[start:] = [_field("".join(code), joined(parts[start:]))]
            elif kind == "text":
                parts.append(escaped(with_gaps_closed("".join(pieces))))
            elif kind == "struck":
                parts.append(struck(escaped("".join(pieces))))
            elif kind == "markup":
                parts += pieces
        return joined(parts)

    def _pieces(self, parent: Any, font: Font) -> Iterator[tuple[str, str]]:
        """Yield each piece with its kind: text, struck text, markup, or a field's begin, code, separate and end."""
        for element in parent:
            tag = element.tag
            if tag == f"{W}r":
                yield from self._pieces(element, self._styles.font(element, self.style))
            elif tag == f"{W}fldChar":
                yield "", element.get(f"{W}fldCharType")
                if len(element) and not font.is_hidden:
                    yield _form_value(child(element, "ffData")), "text"
            elif tag in UNSEEN:
                continue
            elif tag in (f"{M}oMath", f"{M}oMathPara"):
                yield GAP + equation(element, self._equation_run) + GAP, "text"
            elif tag in (f"{W}hyperlink", f"{W}fldSimple") and (target := self._target(element)):
                yield link(self._read(element), target), "markup"
            elif tag == f"{W}fldSimple" and (character := field_symbol(element.get(f"{W}instr", ""))):
                yield character, "text"
            elif not tag.startswith(W) and is_hidden(element):
                continue
            elif tag != f"{W}txbxContent" and len(element):
                yield from self._pieces(element, font)
            elif not font.is_hidden:
                yield from self._leaf(element, font)

    def _leaf(self, element: Any, font: Font) -> Iterator[tuple[str, str]]:
        tag, kind = element.tag, "struck" if font.is_struck else "text"
        if tag in _TEXTS:
            text = as_shown(element.text or "", font.name)
            if not font.is_raised and font not in self._word_fonts and _WORD_CHARACTER.search(text):
                self._word_fonts.add(font)
            yield raised(text) if font.is_raised else text, kind
        elif tag == _WORD_ART:
            yield f" {element.get('string', '')} ", "text"
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag], kind
        elif tag in _SYMBOLS:
            code = attribute(element, "char")
            yield symbol(int(code, 16) if _HEXADECIMAL.fullmatch(code) else 0, attribute(element, "font")), kind
        elif tag == f"{W}instrText":
            yield element.text or "", "code"
        elif tag in _NOTE_MARKS:
            self.notes[name := f"{_NOTE_MARKS[tag]}{element.get(f'{W}id')}"] = font.is_struck
            yield f"[^{name}]", "markup"
        elif tag == f"{W}commentReference":
            self.comments.append(element.get(f"{W}id"))
        elif tag == f"{W}txbxContent":
            self.boxes.append(element)
        elif tag.endswith(("}relIds", "}chart")):
            self.diagrams.append(self._member.related(attribute(element, "dm") or attribute(element, "id")))

    def _equation_run(self, run: Any) -> str:
        pieces = self._pieces(run, self._styles.font(run, self.style))
        return "".join(piece for piece, kind in pieces if kind in ("text", "struck"))

    def _target(self, element: Any) -> str:
        anchor = element.get(f"{W}anchor")
        target = self._member.address(attribute(element, "id")) + (f"#{anchor}" if anchor else "")
        return target or _field_target(element.get(f"{W}instr", ""))


def _form_value(form: Any) -> str:
    """Return the state of a form's tick box or drop-down list, which has no text of its own."""
    if (tick := child(form, "checkBox")) is not None:
        return box(has(tick, "default" if child(tick, "checked") is None else "checked"))
    entries = [] if (menu := child(form, "ddList")) is None else menu.findall(f"{W}listEntry")
    chosen = whole(value(menu, "result") or value(menu, "default"))
    return "".join(entry.get(VALUE, "") for entry in entries[chosen : chosen + 1])


def _field(code: str, result: str) -> str:
    target = _field_target(code)
    return link(result, target) if target else escaped(field_symbol(code)) or result


def _field_target(code: str) -> str:
    """Return the address in a field's code, which is how Word keeps the links of pasted and older text."""
    found = _LINK_FIELD.match(code)
    return "#" * bool(found[1]) + found[2] + (f"#{found[3]}" if found[3] else "") if found else ""
