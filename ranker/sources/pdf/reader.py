"""Read a PDF within the size limit, recognise its scans if asked to, and say which of its pages could not be read."""

import re
import zlib
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import groupby, pairwise

from ranker.base.errors import InputError, missing_extra
from ranker.sources.composing import Composer
from ranker.sources.options import ReadOptions
from ranker.sources.pdf.content.document import DAMAGED, Pdf
from ranker.sources.pdf.layout.flow import lay_out, sheets_of
from ranker.sources.pdf.page import Page, Sheet
from ranker.sources.pdf.writing import write

_DEFLATED = re.compile(rb"stream(?<!endstream)\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])")
_UNREAD = {
    "scanned": "{name} has pages that look scanned and were not read ({pages}); give --ocr eng, or their language",
    "unmapped": "{name} has unread pages whose fonts do not say which letters they draw ({pages}); give --ocr eng",
    "damaged": "{name} has damaged pages that were not read ({pages}); fetch or export it again",
}
_SCRIPTED = "{name} is a dynamic XFA form, whose content was not read; print it to a new PDF"


def read(data: bytes, composer: Composer) -> None:
    """Add the file's text and structure, and the page that each part stands on."""
    name = composer.name
    read_options = composer.options
    has_broken_stream = _check_streams(data, name, read_options)
    sheets: list[Sheet] = []
    faults: dict[str, list[int]] = defaultdict(list)
    size = 0
    with closing(Pdf(data, name)) as pdf:
        for number in range(1, pdf.size + 1):
            page = pdf.page(number)
            if read_options.ocr and page.fault != "damaged" and (page.fault or not page.words):
                seen = _recognised(pdf, number, read_options.ocr, name)
                page = replace(seen if seen.words else page, fields=page.fields, fault=None)
            texts = [word.text for words in (page.stamps, *page.words.values()) for word in words]
            size += len(" ".join([*texts, *(field.value for field in page.fields)]).encode())
            if size > read_options.max_document_bytes:
                raise read_options.too_large(f"the text of {name}")
            if fault := page.fault or ("damaged" if has_broken_stream and not texts else None):
                faults[fault].append(number)
            sheets += sheets_of(page, number)
        bookmarks = pdf.bookmarks()
    if pdf.is_scripted:
        composer.unread.append(_SCRIPTED.format(name=name))
    if not size:
        raise InputError(composer.unread[0] if pdf.is_scripted else _why_no_text(name, set(faults), read_options))
    composer.unread += [_UNREAD[fault].format(name=name, pages=_ranges(numbers)) for fault, numbers in faults.items()]
    write(lay_out(sheets, bookmarks), pdf.size, composer)


def _why_no_text(name: str, faults: set[str], read_options: ReadOptions) -> str:
    if faults == {"damaged"}:
        return DAMAGED.format(name=name)
    if faults:
        return f"{name} has no text, so it is probably scanned; give --ocr eng, or its language"
    if read_options.ocr:
        return f"OCR found no text in {name}; scan it again, or give --ocr its language"
    return f"{name} has no text on any page; if it shows some, give --ocr eng"


def _ranges(numbers: list[int]) -> str:
    """Return rising page numbers as `2-5, 9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda one: one[1] - one[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _check_streams(data: bytes, name: str, read_options: ReadOptions) -> bool:
    """Measure the deflated streams, pictures apart, as PDFium has no limit. Return whether one is broken."""
    room = read_options.max_document_bytes
    is_broken = False
    for start, end in pairwise([*(match.end() for match in _DEFLATED.finditer(data)), len(data)]):
        head = data[max(0, start - 400) : start].rpartition(b" obj")[2]
        if b"/Image" in head.partition(b"/ProcSet")[0]:
            continue
        inflater, pending = zlib.decompressobj(), data[start:end]
        try:
            while not inflater.eof and (piece := inflater.decompress(pending, 2**22)):
                room, pending = room - len(piece), inflater.unconsumed_tail
                if room < 0:
                    raise read_options.too_large(f"{name}, decompressed,")
        except zlib.error:
            is_broken = is_broken or b"/FlateDecode" in head
    return is_broken and b"/Encrypt" not in data


def _recognised(pdf: Pdf, number: int, languages: str, name: str) -> Page:
    """Return a page as Tesseract reads it. That writes a PDF of the words, each in its place."""
    try:
        import pytesseract
    except ImportError as error:
        raise missing_extra("--ocr", "ocr") from error
    try:
        held = pytesseract.get_languages()
        if lacking := [language for language in languages.split("+") if language not in held]:
            raise InputError(f"Tesseract has no data for {lacking[0]!r:.60}; install it, or use {', '.join(held)}")
        picture, dpi = pdf.picture(number)
        # Mode 1 also finds which way up the page is.
        data = pytesseract.image_to_pdf_or_hocr(picture, languages, f"--psm 1 --dpi {dpi} -c textonly_pdf=1")
    except pytesseract.TesseractNotFoundError as error:
        raise InputError("--ocr needs the tesseract program; install it, as with apt install tesseract-ocr") from error
    except pytesseract.TesseractError as error:
        raise InputError(f"Tesseract failed on {name} ({error.message:.200}); read it without --ocr") from error
    with closing(Pdf(data, name)) as seen:
        return seen.page(1, is_recognised=True)
