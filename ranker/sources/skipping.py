"""Record what a run over folders leaves out and why, and say so briefly."""

import logging
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from splitters.block import Unread

NOT_READ = "in a format that is not read"
FAULTY = "that could not be read"
SPECIAL = "not a regular file"
LINKED = "linked from outside, or from what is hidden"
IGNORED = "hidden or listed in .gitignore"
EXCLUDED = "left out by --include or --exclude"

_MOST_SUFFIXES = 6
#: A result names this many. One more entry counts the rest.
MOST_NAMED = 20

_PICTURE = re.compile("png|jpe?g|jfif|gif|webp|bmp|tiff?|hei[cf]|avif|jp2|jxl|psd|[ew]mf")
# Programs, fonts, sound, film and arrays of numbers. Any other binary may be a document.
_WITHOUT_TEXT = re.compile(
    "exe|dll|so|dylib|o|a|lib|obj|class|jar|py[cd]|wasm|whl|bin|ico|icns|[to]tf|ttc|woff2?|eot"
    "|mp[34]|wav|flac|ogg|opus|m4[av]|aac|mov|avi|mkv|webm|np[yz]|onnx|safetensors|gguf"
)


class Skips:
    """The files that were skipped, by reason. A folder that was not entered is counted apart."""

    def __init__(self) -> None:
        self._files: Counter[str] = Counter()
        self._folders = 0
        self._suffixes: Counter[str] = Counter()
        #: The links that a confined walk did not follow.
        self.links: list[Path] = []
        self._unread: dict[Path, tuple[str, bool]] = {}

    def add(self, path: Path, reason: str, why: object = None, *, is_folder: bool = False) -> None:
        """Count a path. `why` is the sentence or the error for one that may hold text which the caller wanted."""
        if why is not None:
            self._unread[path] = str(why), is_folder
        if is_folder:
            self._folders += 1
            return
        self._files[reason] += 1
        if reason == NOT_READ:
            self._suffixes[path.suffix.lower()[:12] or "no suffix"] += 1

    def unread(self, name_of: Callable[[Path], str] = Path.as_posix) -> dict[Path, Unread]:
        """Return what may hold text, under the names that its blocks would have had. A folder's ends in a slash."""
        return {
            path: Unread(name_of(path) + "/" * is_folder, why.replace(str(path), name_of(path), 1))
            for path, (why, is_folder) in self._unread.items()
        }

    def report(self) -> None:
        """Log the counts as one warning, unless the caller's own rules chose everything that was skipped."""
        if not self._files.keys() - {IGNORED, EXCLUDED}:
            return
        commonest = [suffix for suffix, _ in self._suffixes.most_common(_MOST_SUFFIXES)]
        details = {NOT_READ: f" ({', '.join(commonest + ['…'] * (len(self._suffixes) > _MOST_SUFFIXES))})"}
        reasons = ", ".join(
            f"{self._files[reason]} {reason}{details.get(reason, '')}"
            for reason in (NOT_READ, FAULTY, SPECIAL, LINKED, IGNORED, EXCLUDED)
            if self._files[reason]
        )
        folders = f"; {_counted(self._folders, 'folder')} not entered" if self._folders else ""
        logging.getLogger("ranker").warning(f"skipped {_counted(self._files.total(), 'file')}: {reasons}{folders}")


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
    kinds = ", ".join(f"{count:,} .{suffix:.12}" for suffix, count in rest.most_common(_MOST_SUFFIXES) if suffix)
    reason = f"{rest.total():,} more went unread, in whole or in part{f' ({kinds})' if kinds else ''}"
    return *ordered[:MOST_NAMED], Unread(None, f"{reason}; search fewer files to have them named")


def _is_picture(name: str | None) -> bool:
    return bool(_PICTURE.fullmatch(_suffix(name)))


def _suffix(name: str | None) -> str:
    return posixpath.splitext(name or "")[1][1:].lower()


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
