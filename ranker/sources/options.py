"""How files and folders are read."""

import codecs
import re
from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from splitters.declared import option

#: The options that apply only to URLs.
FETCHING = ("fetch_timeout", "allow_host")
_HOST = re.compile(r"(?P<below>\*\.)?(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>\d{1,5}))?")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions(Options):
    """The settings that decide which files are read, and how their bytes become text."""

    encoding: str | None = option(None, "the text's encoding, if it is not detected rightly", metavar="NAME")
    include: tuple[str, ...] = option((), "in folders, read only files that match; may be repeated", metavar="GLOB")
    exclude: tuple[str, ...] = option((), "in folders, pass over whatever matches; may be repeated", metavar="GLOB")
    no_ignore: bool = option(False, "in folders, also read hidden files and those that .gitignore lists")
    ocr: str | None = option(None, "read a PDF's scanned pages in these languages, such as eng+deu", metavar="LANGS")
    fetch_timeout: float = option(30.0, "seconds that a URL may take", metavar="SECONDS", least=0.001, most=86_400)
    allow_host: tuple[str, ...] = option((), "fetch URLs only from this host; may be repeated", metavar="HOST")
    max_document_bytes: int = option(64 * 2**20, "refuse a larger document, after decompression too", least=1)
    max_json_depth: int = option(200, "refuse JSON that is nested more deeply", least=1, most=900)

    def __post_init__(self) -> None:
        for name in ("include", "exclude", "allow_host"):
            globs = getattr(self, name)
            if isinstance(globs, str | list):
                object.__setattr__(self, name, (globs,) if isinstance(globs, str) else tuple(globs))
        Options.__post_init__(self)
        if not all(isinstance(glob, str) and glob.strip() for glob in self.include + self.exclude):
            raise InputError("--include and --exclude take globs, such as '*.md'")
        if not all(isinstance(host, str) and _HOST.fullmatch(host.lower()) for host in self.allow_host):
            raise InputError("--allowHost takes a host alone, such as example.com, '*.example.com' or localhost:8080")
        if self.encoding is not None:
            check_encoding(self.encoding)

    def allows(self, host: str, port: int | None) -> bool:
        """Tell whether a host may be fetched from. A pattern without a port covers only the scheme's own, or None."""
        for found in filter(None, (_HOST.fullmatch(pattern.lower()) for pattern in self.allow_host)):
            wanted, named = found["host"].strip("[]").rstrip("."), host.lower().rstrip(".")
            at_port = int(found["port"]) in ((port,) if port else (80, 443)) if found["port"] else port is None
            if at_port and (named.endswith(f".{wanted}") if found["below"] else named == wanted):
                return True
        return not self.allow_host

    def too_large(self, name: str) -> InputError:
        """Return the error for something that is past `max_document_bytes`."""
        size = self.max_document_bytes
        limit = f"{size} bytes" if size % 2**20 else f"{size // 2**20} MiB"
        return InputError(f"{name} is larger than the limit of {limit}; divide it, or raise --maxDocumentBytes")


def check_encoding(name: str) -> None:
    """Raise InputError unless Python can decode text in the named encoding."""
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, ValueError) as error:
        raise InputError(
            f"--encoding {name!r:.60} is unknown; use a name such as utf-8, cp1251 or shift_jis"
        ) from error
