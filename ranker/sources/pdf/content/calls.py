"""PDFium's functions under their own names, cheap enough to be called for every word or shape.

pypdfium2's bindings wrap each pointer in an object and release the interpreter's lock, which costs more than these
functions do. Here an object's handle is an integer.
"""

from collections.abc import Callable, Sequence
from ctypes import PYFUNCTYPE, byref, c_double, c_float, c_int, c_uint, c_void_p, cast, sizeof
from typing import Any

from pypdfium2 import raw

from ranker.sources.pdf.page import NOWHERE, Box

BLACK = [0, 0, 0, 255]


def __getattr__(name: str) -> Any:
    bound = getattr(raw, name)
    types = [c_void_p if hasattr(one, "contents") else one for one in (bound.restype, *bound.argtypes)]
    return globals().setdefault(name, cast(bound, PYFUNCTYPE(*types)))


def _getter(name: str, kind: Any, count: int, pointers: int, unknown: Sequence[int] = ()) -> Callable[..., list[Any]]:
    """Return a function that returns the numbers which PDFium's writes through its last `pointers` arguments."""
    # One buffer serves all, as one thread calls at a time.
    function = cast(getattr(raw, name), PYFUNCTYPE(c_int))
    values = (kind * count)()
    places = [byref(values, at * sizeof(values) // pointers) for at in range(pointers)]
    failed = unknown or [0] * count
    if len(getattr(raw, name).argtypes) == pointers + 1:
        return lambda handle: values[:] if function(c_void_p(handle), *places) else [*failed]
    return lambda pointer, index: values[:] if function(pointer, index, *places) else [*failed]


# These take pypdfium2's own pointer, and an index. A call takes half as long when no arguments are declared.
char_object = cast(raw.FPDFText_GetTextObject, PYFUNCTYPE(c_void_p))
page_object = cast(raw.FPDFPage_GetObject, PYFUNCTYPE(c_void_p))
char_size = cast(raw.FPDFText_GetFontSize, PYFUNCTYPE(c_double))
char_code = cast(raw.FPDFText_GetUnicode, PYFUNCTYPE(c_int))
char_origin = _getter("FPDFText_GetCharOrigin", c_double, 2, 2)
char_room = _getter("FPDFText_GetLooseCharBox", c_float, 4, 1)
char_ink = _getter("FPDFText_GetCharBox", c_double, 4, 4)
char_matrix = _getter("FPDFText_GetMatrix", c_float, 6, 1)
note_area = _getter("FPDFAnnot_GetAttachmentPoints", c_float, 8, 1)
# These take a handle.
matrix = _getter("FPDFPageObj_GetMatrix", c_float, 6, 1)
bounds = _getter("FPDFPageObj_GetBounds", c_float, 4, 4)
colour = _getter("FPDFPageObj_GetFillColor", c_uint, 4, 4, unknown=BLACK)
pen_width = _getter("FPDFPageObj_GetStrokeWidth", c_float, 1, 1)
path_mode = _getter("FPDFPath_GetDrawMode", c_int, 2, 2)
segment_end = _getter("FPDFPathSegment_GetPoint", c_float, 2, 2)
note_corners = _getter("FPDFAnnot_GetRect", c_float, 4, 1)
note_line = _getter("FPDFAnnot_GetLine", c_float, 4, 2)


def around(*places: float) -> Box:
    """Return the box around points that are given as x, y, x, y. PDFium's y runs up the page, and may be absurd."""
    xs, ys = places[::2], places[1::2]
    return Box(min(xs), -max(ys), max(xs), -min(ys)) if sum(map(abs, places)) < 1e7 else NOWHERE
