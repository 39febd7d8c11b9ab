"""Keep the URLs of an index up to date, asking each server only whether its page has changed."""

import dataclasses
import hashlib
import json
from collections.abc import Callable

from ranker.retrieval.index.rows import Part
from ranker.retrieval.index.state import Entry
from ranker.retrieval.index.writing import Writer
from ranker.sources.formats import FORMATS
from ranker.sources.options import ReadOptions
from ranker.sources.web import WebPage
from splitters.options import SplitOptions


def update_url(
    writer: Writer, url: str, split: SplitOptions, read: ReadOptions, progress: Callable[[int], object]
) -> str:
    """Store what a URL holds now, and return "added", "updated" or "unchanged". A fault is an InputError."""
    from ranker.sources.fetching import Unchanged, fetch

    old, reading = writer.entries.get(url), f"{split.input_format} {read.encoding}"
    # Blocks that would now be made in another way need the content again.
    reusable = old if old and old.reading == reading and old.reader in {f.versions for f in FORMATS.values()} else None
    try:
        fetched = fetch(url, read, json.loads(reusable.stamp) if reusable and reusable.stamp else None)
    except Unchanged:
        return "unchanged"
    page = WebPage.of(url, fetched, split, read)
    entry = Entry(
        path=url,
        name=url,
        stamp=json.dumps(fetched.conditions),
        digest=hashlib.sha256(fetched.data).hexdigest(),
        reading=reading,
        reader=page.format.versions,
        named=True,
    )
    same = reusable is not None and (reusable.digest, reusable.reader) == (entry.digest, entry.reader)
    if not (same and reusable and reusable.stamp == entry.stamp):
        writer.write(entry, [Part.of(page.document(), url)], progress)
    return "unchanged" if same else "updated" if old else "added"


def as_added(entry: Entry, split: SplitOptions, read: ReadOptions) -> tuple[SplitOptions, ReadOptions]:
    """Return the options with the format and the encoding that a URL was added with."""
    input_format, encoding = entry.reading.split(" ", 1)
    read = dataclasses.replace(read, encoding=None if encoding == "None" else encoding)
    return dataclasses.replace(split, input_format=input_format), read
