"""Give a block the address at which a browser shows it."""

import contextlib
import dataclasses
import posixpath
import re
from pathlib import Path
from urllib.parse import quote

from splitters.block import Block
from splitters.errors import SplitError

LINK_BASE_HELP = "give each block a link: this URL, its source and its anchor"

_URL = re.compile("https?://", re.I)
_BASE = re.compile(r"(?:[a-z][a-z0-9+.-]*:|/)(?:[^\s#{}\x00-\x1f]|\{path\}|\{stem\})*", re.I)
_ABOVE = re.compile(r"(?:[A-Za-z]:)?(?:\.{0,2}/)*")
_ENDS_A_LINK = re.compile(r'[\s<>"\ud800-\udfff]')
#: The lone surrogates that stand for no byte of a file's name.
_NO_BYTE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")


def is_url(name: object) -> bool:
    """Tell whether an input's name is a web address and not a path."""
    return isinstance(name, str) and _URL.match(name) is not None


def check_link_base(base: object) -> None:
    """Raise SplitError unless this is None, or an address that links can be made from."""
    if base is not None and not (isinstance(base, str) and _BASE.fullmatch(base)):
        raise SplitError(
            "--linkBase must be a URL without spaces or #, such as https://example.com/docs/, "
            "which may hold {path} or {stem}"
        )


def linked(block: Block, base: str | None) -> Block:
    """Return the block with its `link`. A source that is a URL needs no base, and any other has no link without."""
    if block.source and is_url(block.source):
        page = _ENDS_A_LINK.sub(lambda found: _escaped(found[0]), block.source)
    elif base is None:
        return block
    else:
        page = _page(base, block.source or "")
    fragment = f"#{_escaped(block.anchor, safe='=:')}" if block.anchor else ""
    return dataclasses.replace(block, link=f"{page}{fragment}")


def _page(base: str, source: str) -> str:
    # The path as seen from the working folder, in a form that cannot lead above the base.
    with contextlib.suppress(ValueError, OSError):
        source = source and Path(source).relative_to(Path.cwd()).as_posix()
    path = source and _escaped(_ABOVE.sub("", posixpath.normpath(source), count=1))
    if "{" in base:
        return base.replace("{path}", path).replace("{stem}", posixpath.splitext(path)[0])
    address, mark, query = base.partition("?")
    return f"{address.removesuffix('/')}/{path}{mark}{query}" if path else base


def _escaped(text: str, safe: str = "/") -> str:
    """Percent-encode text. A name that is not UTF-8 gets its own bytes back, which is what a server looks for."""
    return quote(_NO_BYTE.sub("\ufffd", text), safe=safe, errors="surrogateescape")
