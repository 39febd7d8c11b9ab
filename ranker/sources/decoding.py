"""Turn bytes into text, and say so where the encoding is a guess."""

import codecs
import logging
import re

from ranker.base.errors import InputError
from ranker.sources.options import check_encoding

#: How much of a file shows whether it is text, and in which family of encodings.
HEAD_BYTES = 8192

_log = logging.getLogger("ranker")

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes({*range(32)} - {*b"\t\n\v\f\r\x1b"})
_DECLARED = re.compile(rb"""<(?:meta\s[^<>]{0,300}?charset|\?xml\s[^<>]{0,80}?encoding)\s*=\s*["']?([\w-]+)""", re.I)
_HIGH_RUN = re.compile(rb"[\x80-\xff]{4,}")


def decode(data: bytes, name: str, encoding: str | None = None, *, keep_mark: bool = False) -> str:
    """Return the text, with its line ends untouched. `name` is what messages call it.

    Without `encoding`, UTF-8, UTF-16, UTF-32 and Windows-1252 are recognised; a guess is logged as a
    warning. `keep_mark` keeps UTF-8's byte-order mark, which a document's offsets count.
    """
    if encoding is not None:
        check_encoding(encoding)
    elif is_binary(data[:HEAD_BYTES]):
        raise InputError(f"{name} is not text, PDF or DOCX; convert it, or name its encoding with --encoding")
    encoding = encoding or wide_encoding(data[:HEAD_BYTES], name)
    try:
        text = _strictly(data, name, encoding) if encoding else data.decode()
    except UnicodeDecodeError:
        text, doubt = guess(data, name)
        if doubt:
            _log.warning(doubt)
    return text if keep_mark else text.removeprefix("\ufeff")


def is_binary(head: bytes) -> bool:
    """Tell from its first bytes whether a file is something other than text."""
    if _marked(head) or _unmarked_utf16(head):
        return False
    controls = len(head) - len(head.translate(None, _CONTROLS))
    # Compressed data has about one control byte in ten. A log or a pasted text may have a few.
    return controls >= 4 and controls > len(head) / 25


def wide_encoding(head: bytes, name: str) -> str | None:
    """Return the form of UTF-16 or UTF-32 that a file's first bytes show, if any."""
    if marked := _marked(head):
        return marked
    if guessed := _unmarked_utf16(head):
        _log.warning(f"{name} was read as {guessed.upper()}, which is a guess; if it is wrong, use --encoding")
    return guessed


def guess(data: bytes, name: str) -> tuple[str, str | None]:
    """Return the text of bytes that are not valid UTF-8, and the warning to give, if there is doubt."""
    mended = data.decode(errors="replace")
    damaged = mended.count("\ufffd") - data.count("\ufffd".encode())
    sound = len(mended) - len(mended.encode("ascii", "ignore")) - damaged
    if sound >= damaged or data.startswith(codecs.BOM_UTF8):
        return mended, f"{name} is UTF-8 with {damaged} damaged characters, read as \ufffd; or use --encoding"
    if declared := _declared(data):
        return _strictly(data, name, declared), None
    refusal = InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252; name its encoding, as in --encoding cp1251")
    # Western text has accents here and there. Long runs of high bytes are another script.
    sample = data[: 2**20]
    in_runs = len(sample) - len(_HIGH_RUN.sub(b"", sample))
    if in_runs >= 8 and in_runs > len(sample.translate(None, bytes(range(128)))) / 2:
        raise refusal
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError as error:
        raise refusal from error
    return text, f"{name} is not UTF-8 and was read as Windows-1252, a guess; if it is wrong, use --encoding"


def _strictly(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        place = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{name} is not valid {encoding}{place}; name its encoding with --encoding") from error


def _marked(head: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS if head.startswith(mark)), None)


def _unmarked_utf16(head: bytes) -> str | None:
    # Spaces, digits and Latin letters have a zero in one half of each pair, and hardly ever in the other.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) < max(2, len(head) / 25) or min(even, odd) * 10 > max(even, odd):
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    text = head.decode(encoding, "ignore")
    odd_ones = sum(not (char.isprintable() or char.isspace()) for char in text)
    return encoding if odd_ones <= len(text) / 50 else None


def _declared(data: bytes) -> str | None:
    match = _DECLARED.search(data[:HEAD_BYTES])
    try:
        encoding = codecs.lookup(match[1].decode()).name if match else "utf"
        check_encoding(encoding)
    except (LookupError, InputError):
        return None
    # As in browsers, a page that declares Latin-1 or ASCII means Windows-1252.
    return None if encoding.startswith("utf") else "cp1252" if encoding in ("iso8859-1", "ascii") else encoding
