"""Open a PDF with PDFium, one call at a time, and read its pages and bookmarks."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, Self

from ranker.base.errors import InputError, missing_extra
from ranker.sources.pdf.page import Bookmark, Box, Page

# PDFium allows one call at a time in a process, even on different documents. A fork waits for the page in hand,
# or the child would inherit a lock that nobody will release, and a library that stopped halfway through a call.
_ONE_AT_A_TIME = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_ONE_AT_A_TIME.acquire, after_in_parent=_ONE_AT_A_TIME.release, after_in_child=_ONE_AT_A_TIME.release
    )

_PASSWORD_ERRORS = (4, 5)
_PICTURE_DPI, _MOST_PICTURE_DOTS = 300, 5000


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or is not a PDF; fetch or export it again")


class Pdf:
    """An open file. Raises InputError if it is damaged or needs a password."""

    def __init__(self, data: bytes, name: str) -> None:
        # The imports are inside the lock, because a child would also wait for ever on a module that was half loaded.
        with _ONE_AT_A_TIME:
            try:
                import pypdfium2
            except ImportError as error:
                raise missing_extra(f"reading {name}", "documents") from error
            self._error: type[Exception] = pypdfium2.PdfiumError
            try:
                self._document: Any = pypdfium2.PdfDocument(data)
            except pypdfium2.PdfiumError as error:
                if error.err_code in _PASSWORD_ERRORS:
                    raise InputError(f"{name} is an encrypted PDF; save a copy without its password") from error
                raise damaged(name) from error
            #: True for a form that only a viewer's scripts lay out. Its pages hold no more than a notice.
            self.is_scripted: bool = self._document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL
            self._size = len(self._document)
            self._settings = pypdfium2.raw.FPDF_FORMFILLINFO(version=2)
            self._form = pypdfium2.raw.FPDFDOC_InitFormFillEnvironment(self._document, self._settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        from pypdfium2 import raw

        with _ONE_AT_A_TIME:
            raw.FPDFDOC_ExitFormFillEnvironment(self._form)
            self._document.close()

    def pages(self, *, is_recognised: bool = False) -> Iterator[Page]:
        """Yield every page. One that cannot be loaded is empty, with a fault.

        `is_recognised` is for the file that OCR makes, all of whose text is invisible.
        """
        for index in range(self._size):
            try:
                with _ONE_AT_A_TIME, closing(self._document[index]) as source:
                    page = self._page(source, is_recognised)
            except self._error:
                page = Page(Box(0, 0, 0, 0), fault="damaged")
            yield page

    def picture(self, number: int) -> tuple[Any, float]:
        """Return a page as a grey Pillow image, and its dots to the inch."""
        with _ONE_AT_A_TIME, closing(self._document[number - 1]) as source:
            scale = min(_PICTURE_DPI / 72, _MOST_PICTURE_DOTS / max(source.get_size()))
            with closing(source.render(scale=scale, grayscale=True)) as bitmap:
                return bitmap.to_pil().copy(), 72 * scale

    def bookmarks(self) -> list[Bookmark]:
        """Return the bookmarks that lead to a page, in their own order."""
        from pypdfium2 import raw

        found = []
        with _ONE_AT_A_TIME:
            for entry in self._document.get_toc():
                place = raw.FPDFBookmark_GetDest(self._document, entry)
                if place and (index := raw.FPDFDest_GetDestPageIndex(self._document, place)) >= 0:
                    try:
                        found.append(Bookmark(entry.get_title(), entry.level + 1, index + 1))
                    except UnicodeDecodeError:
                        continue
        return found

    def _page(self, source: Any, is_recognised: bool) -> Page:
        from ranker.sources.pdf.content import calls, drawings, fields, hidden, scans, strikes, ticks, words

        left, bottom, right, top = source.get_bbox()
        page = Page(Box(left, -top, right, -bottom))
        drawn = drawings.read_drawings(source.raw, page)
        struck = fields.read_annotations(source.raw, self._form, page, drawn)
        doubts = {} if is_recognised else hidden.doubts_of(drawn, page.box)
        with closing(source.get_textpage()) as text:
            handle = calls.address(text.raw)
            words.read_words(text.raw, page, doubts)
            hidden.leave_out_hidden(source, handle, page, drawn, doubts)
            strikes.mark_struck(handle, page, drawn.lines, struck)
        ticks.read_ticks(page, drawn.figures)
        if scans.is_scanned(source, page, drawn):
            page.fault = "scanned"
        return page
