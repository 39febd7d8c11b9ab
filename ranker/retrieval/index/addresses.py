"""Keep the URLs of an index up to date, asking each server only whether its page has changed."""

import hashlib
import json
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from ranker.base.errors import InputError
from ranker.retrieval.index.rows import Part
from ranker.retrieval.index.state import Entry, reading_of
from ranker.retrieval.index.writing import Writer
from ranker.retrieval.terms import terms
from ranker.sources.formats import FORMATS
from ranker.sources.options import ReadOptions
from ranker.sources.signed import public_url
from ranker.sources.web import WebPage, cited
from splitters.links import is_url
from splitters.options import SplitOptions

# A page that was moved or edited keeps more of its words than this.
_LEAST_SHARED = 1 / 3


def update_url(
    writer: Writer, url: str, split: SplitOptions, read: ReadOptions, progress: Callable[[int], object]
) -> str:
    """Store what a URL holds now, and return "added", "updated" or "unchanged". A fault is an InputError."""
    from ranker.sources.fetching import Known, Unchanged, fetch

    name = public_url(url)
    old = writer.entries.get(name)
    reading = reading_of(split, read)
    # Blocks that would now be made in another way need the content again.
    reusable = old if old and old.reading == reading and old.reader in {f.versions for f in FORMATS.values()} else None
    known = Known(reusable.landed, json.loads(reusable.stamp)) if reusable and reusable.stamp else None
    try:
        fetched = fetch(url, read, known)
    except Unchanged:
        return "unchanged"
    page = WebPage.of(url, fetched, split, read)
    entry = Entry(
        path=name,
        name=name,
        stamp=json.dumps(fetched.conditions),
        digest=hashlib.sha256(fetched.data).hexdigest(),
        reading=reading,
        reader=page.format.versions,
        named=True,
        landed=fetched.landed,
        needs_key=name != url,
    )
    same = reusable is not None and (reusable.digest, reusable.reader) == (entry.digest, entry.reader)
    if not (same and reusable and _asks_alike(reusable, entry)):
        part = Part.of(page.document(), name)
        if old and ((fetched.landed and not old.landed) or fetched.has_password or part.unread or not part.blocks):
            _refuse_stand_in(writer.base.parts(old), part, page)
        writer.write(entry, [part], progress)
    return "unchanged" if same else "updated" if old else "added"


def hide_keys(writer: Writer) -> None:
    """Store under their public names the URLs that formats 1 and 2 held with their keys."""
    for old in [entry for entry in writer.entries.values() if is_url(entry.path)]:
        if (name := public_url(old.path)) != old.path:
            parts = writer.base.parts(old)
            renamed = [part._replace(source=name, blocks=[cited(one, name) for one in part.blocks]) for part in parts]
            writer.drop(old)
            writer.write(replace(old, path=name, name=name, needs_key=True), renamed)
            writer.purges = True


def _asks_alike(old: Entry, new: Entry) -> bool:
    return (old.stamp, old.needs_key, bool(old.landed)) == (new.stamp, new.needs_key, bool(new.landed))


def _refuse_stand_in(old: Iterable[Part], new: Part, page: WebPage) -> None:
    """Refuse a sign-in form, a consent wall or a home page, which is known by having so little of the old text."""
    before, now = (
        {term for part in parts for block in part.blocks for term in terms(block.plain, page.split.language)}
        for parts in (old, [new])
    )
    if len(before & now) < _LEAST_SHARED * len(before):
        raise InputError(
            f"{page.called} now gives another page, perhaps to sign in, with little of its text; "
            "if that is the page you want, give it to index remove and add it again"
        )
