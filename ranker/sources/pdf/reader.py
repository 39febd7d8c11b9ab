"""Read a PDF, and say which of its pages could not be read."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from ranker.base.errors import InputError
from ranker.sources.composing import Composer
from ranker.sources.extracted import Extracted
from ranker.sources.options import ReadOptions
from ranker.sources.pdf.content.document import Pdf, damaged
from ranker.sources.pdf.content.ocr import recognised, recogniser
from ranker.sources.pdf.content.streams import check_streams
from ranker.sources.pdf.layout.flow import lay_out
from ranker.sources.pdf.layout.sheets import Sheet, sheets_of
from ranker.sources.pdf.page import Page
from ranker.sources.pdf.writing import written

_UNREAD = {
    "scanned": "{name} has pages that look scanned and were not read ({pages}); give --ocr eng, or their language",
    "unmapped": "{name} has unread pages whose fonts do not say which letters they draw ({pages}); give --ocr eng",
    "damaged": "{name} has damaged pages that were not read ({pages}); fetch or export it again",
}
_SCRIPTED = "{name} is a dynamic XFA form, whose content was not read; print it to a new PDF"


def read_pdf(data: bytes, name: str, read_options: ReadOptions) -> Extracted:
    """Return the file's text and structure, with the means to give each block its page."""
    has_broken_stream = check_streams(data, name, read_options)
    sheets: list[Sheet] = []
    faults: dict[str, list[int]] = defaultdict(list)
    size, engine = 0, None
    with Pdf(data, name) as pdf:
        unread = [_SCRIPTED.format(name=name)] if pdf.is_scripted else []
        for number, page in enumerate(pdf.pages(), 1):
            if read_options.ocr and page.fault != "damaged" and (page.fault or not page.words):
                engine = engine or recogniser(read_options.ocr)
                with Pdf(recognised(engine, *pdf.picture(number), read_options.ocr, name), name) as seen:
                    page = _with_words_of(next(seen.pages(is_recognised=True)), page)
            texts = [word.text for words in (page.stamps, *page.words.values()) for word in words]
            size += len(" ".join([*texts, *(field.value for field in page.fields)]).encode())
            if size > read_options.max_document_bytes:
                raise read_options.too_large(f"the text of {name}")
            if fault := page.fault or ("damaged" if has_broken_stream and not texts else None):
                faults[fault].append(number)
            sheets += sheets_of(page, number)
        bookmarks = pdf.bookmarks()
    if not size and unread:
        raise InputError(unread[0])
    if not size and engine:
        raise InputError(f"OCR found no text in {name}; scan it again, or give --ocr its language")
    if not size:
        if "scanned" in faults or "unmapped" in faults:
            raise InputError(f"{name} has no text, so it is probably scanned; give --ocr eng, or its language")
        raise (
            damaged(name) if faults else InputError(f"{name} has no text on any page; if it shows some, give --ocr eng")
        )
    unread += [_UNREAD[fault].format(name=name, pages=_ranges(numbers)) for fault, numbers in faults.items()]
    return replace(written(lay_out(sheets, bookmarks), sheets[-1].page, Composer(name, read_options)), unread=unread)


def _ranges(numbers: list[int]) -> str:
    """Return rising page numbers as `2-5, 9`."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda one: one[1] - one[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _with_words_of(seen: Page, page: Page) -> Page:
    """Return the page as OCR saw it, or as it was if OCR saw nothing. Either way, there is no more to be read."""
    return replace(seen, fields=page.fields, fault=None) if seen.words else replace(page, fault=None)
