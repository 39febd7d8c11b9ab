"""Read a page's annotations: what was entered in its form or typed on top of it, and what strikes or covers it."""

import sys
from ctypes import c_size_t, c_ushort, c_void_p, cast
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.content import calls
from ranker.sources.pdf.content.drawings import Drawings, Drawn, is_stroke
from ranker.sources.pdf.page import NOWHERE, Field, Page
from splitters import in_force

_COVERING = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_FREETEXT)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


def read_annotations(source: Any, form: Any, page: Page, drawings: Drawings) -> None:
    """Add the filled fields to the page, and lines, patches and struck areas to the drawings."""
    for index in range(raw.FPDFPage_GetAnnotCount(source)):
        note = raw.FPDFPage_GetAnnot(source, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(note) & _UNSEEN:
            handle = cast(note, c_void_p).value
            box = calls.around(*calls.note_corners(handle))
            line = calls.around(*calls.note_line(handle)) if kind == raw.FPDF_ANNOT_LINE else box
            if kind in (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK) and is_stroke(line):
                drawings.lines.append(line)
            elif kind in _COVERING:
                drawings.patches.append(Drawn(0, box, sys.maxsize))
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                areas = map(c_size_t, range(raw.FPDFAnnot_CountAttachmentPoints(note)))
                drawings.struck += [calls.around(*calls.note_area(note, area)) for area in areas] or [box]
            if box is not NOWHERE and (value := _value(note, kind, form)):
                name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
                name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
                page.fields.append(Field(box, value, name))
        raw.FPDFPage_CloseAnnot(note)


def _value(note: Any, kind: int, form: Any) -> str:
    def entry(key: bytes) -> str:
        return _text(raw.FPDFAnnot_GetStringValue, note, key)

    if kind != raw.FPDF_ANNOT_WIDGET:
        return entry(b"Contents") if kind == raw.FPDF_ANNOT_FREETEXT else ""
    if (sort := raw.FPDFAnnot_GetFormFieldType(form, note)) < 0:
        # Tools that merge or split files often keep the fields and lose the form that lists them.
        return entry(b"V") if entry(b"FT") in ("Tx", "Ch") else ""
    if sort in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        # FPDFAnnot_IsChecked answers no for every box unless the page is on show in a viewer.
        return in_force.box((entry(b"AS") or entry(b"V")) not in ("", "Off"))
    if sort in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        # The value is a code, and the label is what the page shows.
        options = range(raw.FPDFAnnot_GetOptionCount(form, note))
        if chosen := [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, note, option)]:
            return ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, note, option) for option in chosen)
    elif sort != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, note) & _PASSWORD:
        return ""
    return _text(raw.FPDFAnnot_GetFormFieldValue, form, note)


def _text(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    units = (c_ushort * (size // 2 + 1))()
    function(*arguments, units, size)
    return " ".join(bytes(units).decode("utf-16-le", "replace").replace("\0", " ").split())
