"""Read a page's annotations: what was entered in its form or typed on top of it, and what strikes or covers it."""

import sys
from collections.abc import Iterator, Sequence
from ctypes import c_ushort
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.content.drawings import Drawings, Drawn, is_stroke
from ranker.sources.pdf.page import Box, Field, Page

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_COVERING = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_FREETEXT)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


def read_annotations(source: Any, form: Any, page: Page, drawings: Drawings) -> list[Box]:
    """Add the filled fields to the page, and lines and patches to the drawings. Return the areas that are struck."""
    struck: list[Box] = []
    for index in range(raw.FPDFPage_GetAnnotCount(source)):
        note, rect = raw.FPDFPage_GetAnnot(source, index), raw.FS_RECTF()
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind == raw.FPDF_ANNOT_LINK or raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
                continue
            raw.FPDFAnnot_GetRect(note, rect)
            if not (box := _around((rect.left, rect.right), (rect.top, rect.bottom))):
                continue
            if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
                page.fields += filter(None, [_field(note, kind, box, form)])
            if kind == raw.FPDF_ANNOT_INK and is_stroke(box):
                drawings.lines.append(box)
            elif kind in _COVERING:
                drawings.patches.append(Drawn(0, box, sys.maxsize))
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                struck += list(filter(None, _quadrilaterals(note))) or [box]
            elif kind == raw.FPDF_ANNOT_LINE and raw.FPDFAnnot_GetLine(
                note, *(ends := (raw.FS_POINTF(), raw.FS_POINTF()))
            ):
                line = _around([end.x for end in ends], [end.y for end in ends])
                drawings.lines += [line] if line and is_stroke(line) else []
        finally:
            raw.FPDFPage_CloseAnnot(note)
    return struck


def _around(xs: Sequence[float], ys: Sequence[float]) -> Box | None:
    return Box(min(xs), -max(ys), max(xs), -min(ys)) if sum(map(abs, (*xs, *ys))) < 1e7 else None


def _quadrilaterals(note: Any) -> Iterator[Box | None]:
    at = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        if raw.FPDFAnnot_GetAttachmentPoints(note, index, at):
            yield _around((at.x1, at.x2, at.x3, at.x4), (at.y1, at.y2, at.y3, at.y4))


def _field(note: Any, kind: int, box: Box, form: Any) -> Field | None:
    name, sort = "", raw.FPDFAnnot_GetFormFieldType(form, note)
    if kind == raw.FPDF_ANNOT_FREETEXT:
        value = _text(raw.FPDFAnnot_GetStringValue, note, b"Contents")
    elif sort < 0:
        # Tools that merge or split files often keep the fields and lose the form that lists them.
        is_text = _text(raw.FPDFAnnot_GetStringValue, note, b"FT") in ("Tx", "Ch")
        value = _text(raw.FPDFAnnot_GetStringValue, note, b"V") if is_text else ""
    else:
        value = _value(note, sort, form)
        name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
        name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
    return Field(box, value, name, sort in _TICKED) if value else None


def _value(note: Any, sort: int, form: Any) -> str:
    if sort in _TICKED:
        # FPDFAnnot_IsChecked answers no for every box unless the page is on show in a viewer.
        state = _text(raw.FPDFAnnot_GetStringValue, note, b"AS") or _text(raw.FPDFAnnot_GetStringValue, note, b"V")
        return "☐" if state in ("", "Off") else "☒"
    if sort in _CHOSEN:
        # The value is a code, and the label is what the page shows.
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, note, option)]
        if chosen:
            return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, note, option) for option in chosen)
    elif sort != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return ""
    return _text(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _text(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    units = (c_ushort * (size // 2 + 1))()
    function(*arguments, units, size)
    return " ".join(bytes(units).decode("utf-16-le", "replace").replace("\0", " ").split())
