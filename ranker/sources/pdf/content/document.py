"""Open a PDF with PDFium, one call at a time, and read its pages and bookmarks."""

import os
import threading
from contextlib import closing, suppress
from typing import Any

from ranker.base.errors import InputError, missing_extra
from ranker.sources.pdf.page import NOWHERE, Bookmark, Page

# PDFium allows one call at a time in a process, even on different documents. A fork waits for the page in hand,
# or the child would inherit a lock that nobody will release, and a library that stopped halfway through a call.
_LOCK = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release)

DAMAGED = "{name} is damaged or is not a PDF; fetch or export it again"
_PICTURE_DPI, _MOST_PICTURE_DOTS = 300, 5000


class Pdf:
    """An open file. Raises InputError if it is damaged or needs a password."""

    def __init__(self, data: bytes, name: str) -> None:
        # The imports are inside the lock, because a child would also wait for ever on a module that was half loaded.
        with _LOCK:
            try:
                from pypdfium2 import PdfDocument, PdfiumError, raw
            except ImportError as error:
                raise missing_extra(f"reading {name}", "documents") from error
            try:
                self._document = PdfDocument(data)
                self._raw = raw
                self._error = PdfiumError
            except PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    raise InputError(f"{name} is an encrypted PDF; save a copy without its password") from error
                raise InputError(DAMAGED.format(name=name)) from error
            #: True for a form that only a viewer's scripts lay out. Its pages hold no more than a notice.
            self.is_scripted: bool = self._document.get_formtype() == raw.FORMTYPE_XFA_FULL
            self.size = len(self._document)
            self._settings = raw.FPDF_FORMFILLINFO(version=2)
            self._form = raw.FPDFDOC_InitFormFillEnvironment(self._document, self._settings)

    def close(self) -> None:
        with _LOCK:
            self._raw.FPDFDOC_ExitFormFillEnvironment(self._form)
            self._document.close()

    def page(self, number: int, *, is_recognised: bool = False) -> Page:
        """Return a page, counted from 1. `is_recognised` is for what OCR writes, all of whose text is invisible."""
        with _LOCK, suppress(self._error), closing(self._document[number - 1]) as source:
            from ranker.sources.pdf.content.pages import read_page

            return read_page(source, self._form, is_recognised)
        return Page(NOWHERE, fault="damaged")

    def picture(self, number: int) -> tuple[Any, int]:
        """Return a page as a grey Pillow image, and its dots to the inch."""
        with _LOCK, closing(self._document[number - 1]) as source:
            scale = min(_PICTURE_DPI / 72, _MOST_PICTURE_DOTS / max(source.get_size()))
            with closing(source.render(scale=scale, grayscale=True)) as bitmap:
                return bitmap.to_pil().copy(), round(72 * scale)

    def bookmarks(self) -> list[Bookmark]:
        """Return the bookmarks that lead to a page, in their own order."""
        found = []
        with _LOCK:
            for entry in self._document.get_toc():
                if (place := entry.get_dest()) and (index := place.get_index()) is not None:
                    with suppress(UnicodeDecodeError):
                        found.append(Bookmark(entry.get_title(), entry.level + 1, index + 1))
        return found
