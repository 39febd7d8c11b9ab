"""Extract a PDF's lines and where they stand, with PDFium."""

import ctypes
import logging
import math
import re
import threading
import zlib
from contextlib import closing

from ranker.base.errors import InputError, missing_extra
from ranker.sources.options import ReadOptions
from ranker.sources.pdf_layout import Line, Paragraph, lay_out

_log = logging.getLogger("ranker")

# PDFium allows one call at a time in a process, even on different documents.
_ONE_AT_A_TIME = threading.Lock()
_STREAM = re.compile(rb"(?<!end)stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
# PDFium joins a word that was hyphenated at a line's end, and leaves one of these in the gap.
_HYPHEN_MARKS = "\x02\ufffe"
_CLEAN = str.maketrans("\f\v\0", "   ", _HYPHEN_MARKS)
_PASSWORD_ERRORS = (4, 5)


def read_pdf(data: bytes, name: str, read_options: ReadOptions) -> tuple[str, list[Paragraph]]:
    """Return the text and its paragraphs. A blank line ends a paragraph, and a form feed a page."""
    try:
        import pypdfium2
    except ImportError as error:
        raise missing_extra(f"reading {name}", "documents") from error

    _refuse_bomb(data, name, read_options)
    pages: list[list[Line]] = []
    pictured, size = [], 0
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(data)) as document:
            for index in range(len(document)):
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    pages.append(_lines(text))
                    if not pages[-1] and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])):
                        pictured.append(index + 1)
                size += sum(len(line.text.encode(errors="replace")) for line in pages[-1])
                if size > read_options.max_document_bytes:
                    raise read_options.too_large(f"the text of {name}")
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) in _PASSWORD_ERRORS:
            raise InputError(f"{name} is an encrypted PDF; save a copy without its password") from error
        raise InputError(f"{name} is damaged or is not a PDF; fetch or export it again") from error
    if not size:
        raise InputError(f"{name} has no text, so it is probably scanned; run OCR on it first, as with ocrmypdf")
    if pictured:
        listed = ", ".join(map(str, pictured[:10])) + (", …" if len(pictured) > 10 else "")
        _log.warning(f"{name} has pages that look scanned and were not read ({listed}); run OCR on it first")
    return lay_out(pages)


def _lines(page: object) -> list[Line]:
    from pypdfium2 import raw

    count = max(raw.FPDFText_CountChars(page), 0)
    # One character for each of PDFium's indices, so that a line's position in the text finds its place.
    text = "".join([chr(min(raw.FPDFText_GetUnicode(page, index), 0x10FFFF)) for index in range(count)])
    lines = []
    for match in _LINE.finditer(text):
        (left, top, size), (right, bottom, last_size) = (_place(page, at) for at in (match.start(), match.end() - 1))
        # Where a character takes two of the indices, they are the halves of a surrogate pair.
        words = match[0].translate(_CLEAN).encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
        if words:
            middle_size = _place(page, (match.start() + match.end()) // 2)[2]
            lines.append(Line(words, left, right, top, bottom, sorted((size, middle_size, last_size))[1]))
    return lines


def _place(page: object, index: int) -> tuple[float, float, float]:
    """Return where a character's baseline starts, and its size on the page, in points."""
    from pypdfium2 import raw

    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetMatrix(page, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
    return x.value, y.value, round(size, 1) if math.isfinite(size) else 0.0


def _refuse_bomb(data: bytes, name: str, read_options: ReadOptions) -> None:
    """Refuse a PDF whose deflated streams, pictures apart, pass the size limit. PDFium would inflate them."""
    room, starts = read_options.max_document_bytes, [match.end() for match in _STREAM.finditer(data)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        if b"/Image" in data[max(0, start - 400) : start].rpartition(b" obj")[2].partition(b"/ProcSet")[0]:
            continue
        inflater, pending = zlib.decompressobj(), data[start:end]
        try:
            while not inflater.eof and (piece := inflater.decompress(pending, 2**22)):
                room, pending = room - len(piece), inflater.unconsumed_tail
                if room < 0:
                    raise read_options.too_large(f"{name}, decompressed,")
        except zlib.error:
            continue  # It is encrypted or in another filter.
