"""Read a file's content, holding its blocks to the text that their offsets refer to."""

from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes
from splitters.options import SplitOptions


def blocks(data, name, **options):
    data = data.encode() if isinstance(data, str) else data
    found = read_bytes(data, name, SplitOptions(**options), ReadOptions()).blocks
    text = extracted_text(data, name, SplitOptions(), ReadOptions())
    assert [text[block.start : block.end] for block in found] == [block.text for block in found]
    return found


def said(data, name, *fields):
    """Return what each block says that is no pointer, with the named fields."""
    found = [block for block in blocks(data, name) if not block.pointer]
    return [(one.plain, *(getattr(one, field) for field in fields)) if fields else one.plain for one in found]
