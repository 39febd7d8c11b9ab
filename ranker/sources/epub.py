"""Read an EPUB's chapters in the book's order, each as the page of HTML that it is."""

import re

from ranker.base.errors import InputError
from ranker.sources.composing import Composer, Place
from ranker.sources.decoding import decode
from ranker.sources.zipped import Package, linked, opened
from splitters.formats.outline import LABEL_CHARS
from splitters.formats.tags import attributes, read_html
from splitters.span import collapsed

_BODY = re.compile(r"<body\b", re.I)
# HTML would wait for the end of these, which XHTML may close at once.
_EMPTY = re.compile(r"<(?:script|style|title|svg|sup|a|h[1-6])\b[^<>]*+(?<=/)>", re.I)
_HEADING = re.compile(r"<h[1-6]\b|\brole=.heading", re.I)
_LINK = re.compile(r"<a(\s[^<>]*+)>((?:[^<]++|<(?!/?a\b))*+)", re.I)


def read(data: bytes, composer: Composer) -> None:
    with opened(data, composer.name, "an EPUB", composer.options) as package:
        chapters, titles = _contents(package)
        # Many a book that anyone can read has its fonts listed here.
        locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        if {linked("", one.get("URI", "")) for one in locked}.intersection(chapters):
            raise InputError(f"{composer.name} is encrypted with DRM; get a copy without it from its publisher")
        for path in chapters:
            page = decode(package.read(path), f"{path} in {composer.name}")
            body = _EMPTY.sub("", page[found.start() :] if (found := _BODY.search(page)) else page)
            # A long chapter may go on in further files, which the contents do not name.
            if title := titles.get(path):
                composer.move_to(Place("chapter", f"“{title[:LABEL_CHARS]}”"))
                if not _HEADING.search(body):
                    composer.add(title, "heading", level=1)
            composer.add_html(body)


def _contents(package: Package) -> tuple[list[str], dict[str, str]]:
    """Return the chapters' paths in reading order, and the titles that the table of contents gives them."""
    path = package.xml("META-INF/container.xml").xpath("//*[local-name()='rootfile']/@full-path")[0]
    book = package.xml(path, lenient=True)
    items = {item.get("id"): item for item in book.iter("{*}item")}
    paths = {name: linked(path, item.get("href", "")) for name, item in items.items()}
    entries: list[tuple[str, str]] = []
    for name, item in items.items():
        if "nav" in item.get("properties", "").split() and paths[name] in package:
            for link in _LINK.finditer(package.read(paths[name]).decode(errors="replace").partition("</nav>")[0]):
                entries.append((linked(paths[name], attributes(link[1]).get("href", "")), read_html(link[2]).plain))
        elif item.get("media-type") == "application/x-dtbncx+xml":
            for target in package.xml(paths[name], lenient=True).iterfind(".//{*}navPoint/{*}content"):
                title = collapsed(target.getparent().findtext("{*}navLabel/{*}text") or "")
                entries.append((linked(paths[name], target.get("src", "")), title))
    spine = (one.get("idref") for one in book.iter("{*}itemref"))
    chapters = [paths[name] for name in spine if name in items and "image/" not in items[name].get("media-type", "")]
    if not chapters:
        raise ValueError("the book lists no chapters")
    return chapters, dict(reversed(entries))
