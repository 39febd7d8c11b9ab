"""Turn bytes into text, and say so where the encoding is a guess."""

import codecs
import logging
import re
from itertools import islice

from ranker.base.errors import InputError
from ranker.sources.options import check_encoding

#: How much of a file shows what kind of file it is.
HEAD_BYTES = 8192
#: How much of a file shows its encoding.
SAMPLE_BYTES = 200_000

_log = logging.getLogger("ranker")

#: Unless a file declares another, only these are believed. With all of chardet's, an English page's one ½ becomes œ.
_COMMON = re.compile(r"cp125|cp866|cp874|cp9|big5|euc|gb|shift|koi8-[ru]|iso8859-[257]$")
# Much plain English or markup drowns the evidence, so chardet is shown only a declaration and the lines in doubt.
_TELLING = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,300}+>|(?<![^\r\n>])[^\r\n>\x80-\xff]*+[\x80-\xff][^\r\n<]*+", re.I)
#: Added to chardet's confidence, so that a close call goes to the commoner encoding and "50 µg" stays what it is.
_HEAD_START = {"cp1252": 0.035, "cp1250": 0.005}
#: chardet is this sure only of what a file declares, or of what its structure allows.
_CERTAIN = 0.95
_CONTROLS = bytes({*range(32)} - {*b"\t\n\v\f\r\x1b"})


def decode(data: bytes, name: str, encoding: str | None = None, *, keep_mark: bool = False) -> str:
    """Return the text, with its line ends untouched. `name` is what messages call it.

    Without `encoding` it is detected, and a guess is logged as a warning. `keep_mark` keeps UTF-8's
    byte-order mark, which a document's offsets count.
    """
    if encoding is not None:
        check_encoding(encoding)
    elif is_binary(data[:HEAD_BYTES]):
        raise InputError(f"{name} is not text, nor in a format that is read; convert it, or give its --encoding")
    encoding = encoding or wide_encoding(data[:HEAD_BYTES], name)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeError as error:
        start = getattr(error, "start", 0)
        if encoding:
            raise InputError(f"{name} is not valid {encoding} at byte {start}; give its --encoding") from error
        text = data.decode(detected(data, name), "replace")
    return text if keep_mark else text.removeprefix("\ufeff")


def detected(data: bytes, name: str) -> str:
    """Return the encoding of bytes that are not valid UTF-8, with a warning unless they declare it."""
    mended = data.decode(errors="replace")
    damaged = mended.count("\ufffd") - data.count("\ufffd".encode())
    # chardet would garble every letter of such a file for the sake of one bad byte.
    if len(mended) - len(mended.encode("ascii", "ignore")) >= 2 * damaged or data.startswith(codecs.BOM_UTF8):
        _log.warning(f"{name} is UTF-8 with {damaged} damaged characters, read as \ufffd; or use --encoding")
        return "utf-8"
    ranked = _candidates(b"\n".join(found[0] for found in islice(_TELLING.finditer(data), 5000)))
    ranked = {"cp1252": 0.0} | {encoding: sure for encoding, sure in ranked.items() if not encoding.startswith("utf")}
    encoding = max(ranked, key=lambda encoding: ranked[encoding] + _HEAD_START.get(encoding, 0))
    if ranked[encoding] >= _CERTAIN:
        return encoding
    # One or two odd bytes could be anything.
    encoding = encoding if damaged > 2 else "cp1252"
    _log.warning(f"{name} is not UTF-8 and was read as {_called(encoding)}, a guess; if it is wrong, use --encoding")
    return encoding


def is_binary(head: bytes) -> bool:
    """Tell from its first bytes whether a file is something other than text."""
    controls = len(head) - len(head.translate(None, _CONTROLS))
    # Compressed data has about one control byte in ten. A log or a pasted text may have a few.
    return controls >= 4 and controls > len(head) / 25 and not _wide(head)


def wide_encoding(head: bytes, name: str) -> str | None:
    """Return the encoding that a file's first bytes show, if it is one in which ASCII bytes are not ASCII."""
    encoding = _wide(head)
    if encoding and encoding.endswith(("-le", "-be")):
        _log.warning(f"{name} was read as {_called(encoding)}, a guess; if it is wrong, use --encoding")
    return encoding


def _wide(head: bytes) -> str | None:
    # Loading chardet's models takes a tenth of a second, which plain UTF-8 should not pay.
    if not (b"\0" in head or b"\x1b$B" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))):
        return None
    encoding = next(iter(_candidates(head)), "")
    return encoding if encoding.startswith(("utf-16", "utf-32", "iso2022")) else None


def _candidates(data: bytes) -> dict[str, float]:
    """Return the likely encodings with chardet's confidence in each, best first."""
    import chardet

    ranked: dict[str, float] = {}
    for found in chardet.detect_all(
        data, ignore_threshold=True, max_bytes=SAMPLE_BYTES, prefer_superset=True, compat_names=False
    ):
        if (encoding := found["encoding"]) and (found["confidence"] >= _CERTAIN or _COMMON.match(encoding)):
            ranked.setdefault(encoding, found["confidence"])
    return ranked


def _called(encoding: str) -> str:
    return encoding.upper().replace("CP125", "Windows-125")
