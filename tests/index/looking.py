"""Ways to fill an index, and to see what it holds."""

import json
from pathlib import Path

from ranker.retrieval.filters import Filter
from ranker.retrieval.index import store_of

SAMPLE = Path(__file__).parent / "sample-1"


def changes(**counts):
    return {"added": 0, "updated": 0, "unchanged": 0, "removed": 0} | counts


def blocks_in(index):
    every = store_of(index).query("", Filter.of({})).unmatched(0)
    return [match.block for match in sorted(every, key=lambda match: match.place)]


def matches(index, question, **where):
    found = store_of(index).query(question, Filter.of(where)).matching(0)
    return sorted(found, key=lambda match: (-match.bm25, match.place))


def texts(index):
    return sorted(block.text for block in blocks_in(index))


def sources(index, question):
    return sorted(match.block.source for match in matches(index, question))


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def write_corpus(path, size):
    rows = ({"_id": f"r{n}", "text": f"Record number {n} is about topic{n * 7919 % 10007}."} for n in range(size))
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def stored_words(index):
    """Return the bytes of an index's files. A short word that occurs once survives their compression."""
    return b"".join(file.read_bytes() for file in index.path.rglob("*") if file.is_file())
