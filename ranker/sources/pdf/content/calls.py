"""The PDFium functions that are called for every word or shape.

pypdfium2's bindings wrap each pointer in an object and release the interpreter's lock, which costs more than these
functions do. Here a pointer is an integer.
"""

from ctypes import PYFUNCTYPE, c_double, c_int, c_ulong, c_void_p, cast
from typing import Any

from pypdfium2 import raw


def address(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _bare(function: Any, *types: Any) -> Any:
    return cast(function, PYFUNCTYPE(*types))


char_code = _bare(raw.FPDFText_GetUnicode, c_int, c_void_p, c_int)
char_object = _bare(raw.FPDFText_GetTextObject, c_void_p, c_void_p, c_int)
char_origin = _bare(raw.FPDFText_GetCharOrigin, c_int, c_void_p, c_int, c_void_p, c_void_p)
char_box = _bare(raw.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
char_ink = _bare(raw.FPDFText_GetCharBox, c_int, c_void_p, c_int, c_void_p, c_void_p, c_void_p, c_void_p)
char_matrix = _bare(raw.FPDFText_GetMatrix, c_int, c_void_p, c_int, c_void_p)
char_size = _bare(raw.FPDFText_GetFontSize, c_double, c_void_p, c_int)
object_font = _bare(raw.FPDFTextObj_GetFont, c_void_p, c_void_p)
object_ink = _bare(raw.FPDFTextObj_GetTextRenderMode, c_int, c_void_p)
page_object = _bare(raw.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
form_object = _bare(raw.FPDFFormObj_GetObject, c_void_p, c_void_p, c_int)
form_size = _bare(raw.FPDFFormObj_CountObjects, c_int, c_void_p)
object_type = _bare(raw.FPDFPageObj_GetType, c_int, c_void_p)
object_matrix = _bare(raw.FPDFPageObj_GetMatrix, c_int, c_void_p, c_void_p)
object_bounds = _bare(raw.FPDFPageObj_GetBounds, c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)
path_mode = _bare(raw.FPDFPath_GetDrawMode, c_int, c_void_p, c_void_p, c_void_p)
path_size = _bare(raw.FPDFPath_CountSegments, c_int, c_void_p)
path_segment = _bare(raw.FPDFPath_GetPathSegment, c_void_p, c_void_p, c_int)
segment_type = _bare(raw.FPDFPathSegment_GetType, c_int, c_void_p)
segment_point = _bare(raw.FPDFPathSegment_GetPoint, c_int, c_void_p, c_void_p, c_void_p)
object_fill = _bare(raw.FPDFPageObj_GetFillColor, c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)
object_blends = _bare(raw.FPDFPageObj_HasTransparency, c_int, c_void_p)
object_clip = _bare(raw.FPDFPageObj_GetClipPath, c_void_p, c_void_p)
object_tags = _bare(raw.FPDFPageObj_CountMarks, c_int, c_void_p)
object_tag = _bare(raw.FPDFPageObj_GetMark, c_void_p, c_void_p, c_int)
object_text = _bare(raw.FPDFTextObj_GetText, c_int, c_void_p, c_void_p, c_void_p, c_ulong)
tag_name = _bare(raw.FPDFPageObjMark_GetName, c_int, c_void_p, c_void_p, c_ulong, c_void_p)
clip_size = _bare(raw.FPDFClipPath_CountPaths, c_int, c_void_p)
pen_width = _bare(raw.FPDFPageObj_GetStrokeWidth, c_int, c_void_p, c_void_p)
font_is_embedded = _bare(raw.FPDFFont_GetIsEmbedded, c_int, c_void_p)
set_active = _bare(raw.FPDFPageObj_SetIsActive, c_int, c_void_p, c_int)
