"""Recognise the text in a picture of a page, with Tesseract."""

from typing import Any

from ranker.base.errors import InputError, missing_extra


def recogniser(languages: str) -> Any:
    """Return pytesseract, or raise InputError if it cannot read these languages here."""
    try:
        import pytesseract
    except ImportError as error:
        raise missing_extra("--ocr", "ocr") from error
    try:
        installed = pytesseract.get_languages()
    except pytesseract.TesseractNotFoundError as error:
        raise InputError("--ocr needs the tesseract program; install it, as with apt install tesseract-ocr") from error
    for language in languages.split("+"):
        if language not in installed:
            raise InputError(f"Tesseract has no data for {language!r:.60}; install it, or use {', '.join(installed)}")
    return pytesseract


def recognised(engine: Any, picture: Any, dpi: float, languages: str, name: str) -> bytes:
    """Return a PDF of one page that holds the picture's words, each in its place."""
    # Mode 1 also finds which way up the page is.
    settings = f"--psm 1 --dpi {round(dpi)} -c textonly_pdf=1"
    try:
        return bytes(engine.image_to_pdf_or_hocr(picture, lang=languages, config=settings))
    except engine.TesseractError as error:
        raise InputError(f"Tesseract failed on {name} ({error.message:.200}); read it without --ocr") from error
