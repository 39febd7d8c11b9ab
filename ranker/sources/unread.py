"""Say why a file in a folder gave no text, and keep a list of such files short."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from splitters.block import Unread

#: A result names this many. One more entry counts the rest.
MOST_NAMED = 20

_PICTURE = re.compile("png|jpe?g|jfif|gif|webp|bmp|tiff?|hei[cf]|avif|jp2|jxl|psd|[ew]mf")
# Programs, fonts, sound, film and arrays of numbers. Any other binary may be a document.
_WITHOUT_TEXT = re.compile(
    "exe|dll|so|dylib|o|a|lib|obj|class|jar|py[cd]|wasm|whl|bin|ico|icns|[to]tf|ttc|woff2?|eot"
    "|mp[34]|wav|flac|ogg|opus|m4[av]|aac|mov|avi|mkv|webm|np[yz]|onnx|safetensors|gguf"
)


def why_not_read(name: str) -> str | None:
    """Return the reason for a binary that is in none of the formats, or None if its kind holds no text."""
    if _WITHOUT_TEXT.fullmatch(_suffix(name)):
        return None
    if _is_picture(name):
        return f"{name} is a picture, which is not read; if it holds text, save it as a PDF and give --ocr eng"
    return f"{name} is in a format that is not read; if it holds text, save it as .docx, .pdf or .txt"


def shortened(unread: Iterable[Unread]) -> tuple[Unread, ...]:
    """Return the first few by name, pictures last, and then one without a source that counts the others."""
    ordered = sorted(dict.fromkeys(unread), key=lambda one: (_is_picture(one.source), one.source or ""))
    if len(ordered) <= MOST_NAMED + 1:
        return tuple(ordered)
    rest = Counter(map(_suffix, dict.fromkeys(one.source for one in ordered[MOST_NAMED:])))
    kinds = ", ".join(f"{count:,} .{suffix:.12}" for suffix, count in rest.most_common(6) if suffix)
    reason = f"{rest.total():,} more went unread, in whole or in part{f' ({kinds})' if kinds else ''}"
    return *ordered[:MOST_NAMED], Unread(None, f"{reason}; search fewer files to have them named")


def _is_picture(name: str | None) -> bool:
    return bool(_PICTURE.fullmatch(_suffix(name)))


def _suffix(name: str | None) -> str:
    return posixpath.splitext(name or "")[1][1:].lower()
