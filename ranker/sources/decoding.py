"""Turn bytes into text, and say so where the encoding is a guess."""

import codecs
import logging
import re
from itertools import islice

from ranker.base.errors import InputError
from ranker.sources.options import check_encoding

#: How much of a file shows what kind of file it is.
HEAD_BYTES = 8192

_log = logging.getLogger("ranker")

_CONTROLS = bytes({*range(32)} - {*b"\t\n\v\f\r\x1b"})
# Much plain English or markup drowns the evidence, so chardet is shown only a declaration and the lines in doubt.
_TELLING = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,300}+>|(?<![^\r\n>])[^\r\n>\x80-\xff]*+[\x80-\xff][^\r\n<]*+", re.I)
#: Unless a file declares another, only these are believed. With all of chardet's, an English page's one ½ becomes œ.
_COMMON = re.compile(r"cp125|cp866|cp874|cp9|big5|euc|gb|shift|koi8-[ru]|iso8859-[257]$")
#: Added to chardet's confidence, so that a close call goes to the commoner encoding and £50 does not become Ł50.
_HEAD_START = {"cp1252": 0.035, "cp1250": 0.005}
#: chardet is this sure only of what a file declares, or of what its structure allows.
_CERTAIN = 0.95


def decode(data: bytes, name: str, encoding: str | None = None, *, keep_mark: bool = False) -> str:
    """Return the text, with its line ends untouched. `name` is what messages call it.

    Without `encoding` it is detected. `keep_mark` keeps UTF-8's byte-order mark, which a document's offsets count.
    """
    if encoding is not None:
        check_encoding(encoding)
    elif is_binary(data[:HEAD_BYTES]):
        raise InputError(f"{name} is not text, nor in a format that is read; convert it, or give its --encoding")
    try:
        found = encoding or encoding_of(data, name)
        text = data.decode(found)
    except UnicodeError as error:
        fault = f"{name} is not valid {found} at byte {getattr(error, 'start', 0)}"
        if encoding or is_wide(data[:HEAD_BYTES]):
            raise InputError(f"{fault}; give its --encoding") from error
        _log.warning(f"{fault}, and its damaged characters are read as \ufffd; or use --encoding")
        text = data.decode(found, "replace")
    return text if keep_mark else text.removeprefix("\ufeff")


def encoding_of(data: bytes, name: str) -> str:
    """Return the encoding of a text. A guess is logged as a warning."""
    if is_wide(data[:HEAD_BYTES]):
        encoding, confidence = _detected(data[:HEAD_BYTES])
    else:
        text = data.decode(errors="replace")
        damaged = text.count("\ufffd") - data.count("\ufffd".encode()) if "\ufffd" in text else 0
        # chardet would garble every letter of a UTF-8 file for the sake of one bad byte.
        if not damaged or len(text) - len(text.encode("ascii", "ignore")) >= 2 * damaged or text[0] == "\ufeff":
            return "utf-8"
        encoding, confidence = _detected(b"\n".join(found[0] for found in islice(_TELLING.finditer(data), 5000)))
        # One or two odd bytes could be anything.
        if damaged <= 2 and confidence < _CERTAIN:
            encoding = "cp1252"
    if confidence < _CERTAIN or encoding.endswith(("-le", "-be")):
        called = encoding.upper().replace("CP125", "Windows-125")
        _log.warning(f"{name} is not UTF-8 and was read as {called}, a guess; if it is wrong, use --encoding")
    return encoding


def is_binary(head: bytes) -> bool:
    """Tell from its first bytes whether a file is something other than text."""
    controls = len(head) - len(head.translate(None, _CONTROLS))
    # Compressed data has about one control byte in ten. A log or a pasted text may have a few.
    return controls >= 4 and controls > len(head) / 25 and not is_wide(head)


def is_wide(head: bytes) -> bool:
    """Tell from its first bytes whether a file is in an encoding in which ASCII bytes are not ASCII."""
    # Loading chardet's models takes a tenth of a second, which plain UTF-8 should not pay.
    may_be = b"\0" in head or b"\x1b$B" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return may_be and _detected(head)[0].startswith(("utf-16", "utf-32", "iso2022"))


def _detected(sample: bytes) -> tuple[str, float]:
    import chardet

    ranked = chardet.detect_all(sample, ignore_threshold=True, prefer_superset=True, compat_names=False)
    found = ((one["encoding"] or "utf-8", one["confidence"]) for one in ranked)
    believed = [one for one in found if _COMMON.match(one[0]) or (one[1] >= _CERTAIN and one[0] != "utf-8")]
    return max([*believed, ("cp1252", 0.0)], key=lambda one: one[1] + _HEAD_START.get(one[0], 0))
