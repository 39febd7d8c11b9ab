"""Read what was entered in a page's form fields or typed on top of it, which is no part of its text."""

from collections.abc import Iterator
from ctypes import c_ushort
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.page import Box, Field

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13


def read_fields(source: Any, form: Any) -> Iterator[Field]:
    """Yield the fields that a reader of the page sees a value in."""
    for index in range(raw.FPDFPage_GetAnnotCount(source)):
        note = raw.FPDFPage_GetAnnot(source, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT) and (field := _field(note, kind, form)):
                yield field
        finally:
            raw.FPDFPage_CloseAnnot(note)


def _field(note: Any, kind: int, form: Any) -> Field | None:
    rect = raw.FS_RECTF()
    if raw.FPDFAnnot_GetFlags(note) & _UNSEEN or not raw.FPDFAnnot_GetRect(note, rect):
        return None
    (left, right), (top, bottom) = sorted((rect.left, rect.right)), sorted((-rect.top, -rect.bottom))
    box, name, sort = Box(left, top, right, bottom), "", raw.FPDFAnnot_GetFormFieldType(form, note)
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
    return Field(box, value, name, sort in _TICKED) if value and sum(map(abs, box)) < 1e7 else None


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
