import shutil

import lancedb
import pyarrow as pa

from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from ranker.models.published import EMBEDDER
from tests.test_docs import examples

SCHEMA = pa.schema([("id", pa.string()), ("text", pa.string()), ("vector", pa.list_(pa.float32(), 384))])


def test_the_recipe_keeps_a_store_equal_to_a_fresh_load(clone):
    [recipe] = examples("docs/rag.md", "python", "Chunks for a vector store")
    assert len(recipe.splitlines()) <= 15
    exec(recipe, names := {})
    database, embedder, embedded = lancedb.connect(clone / "store"), Embedder(EMBEDDER, ModelLoader()), []

    def embed(texts):
        embedded[:] = texts
        # Two pieces would mean that the embedder could not read a chunk whole.
        return [vector.tolist() for [vector] in embedder.passages(texts)]

    def synced(name):
        table = database.create_table(name, schema=SCHEMA, exist_ok=True)
        embedded.clear()
        names["sync"]("docs", table, embed, f"{name}.jsonl")
        return sorted(table.to_arrow().to_pylist(), key=lambda row: row["id"])

    (docs := clone / "docs").mkdir()
    hotel = shutil.move(clone / "corpora" / "hotel.md", docs / "hotel.md")
    (docs / "guest's notes.md").write_text("# Notes\n\nThe lift is slow.\n")
    first = synced("kept")
    assert len(first) == len(embedded) > 20

    hotel.write_text(hotel.read_text("utf-8").replace("Dogs and cats stay free", "Dogs cost ten pounds"), "utf-8")
    assert synced("kept") != first and len(embedded) == 1 and "Dogs cost ten pounds" in embedded[0]

    hotel.write_text(hotel.read_text("utf-8").replace("## Pets", "## Animals"), "utf-8")
    synced("kept")
    assert embedded and all("> Animals\n" in text for text in embedded)

    (docs / "guest's notes.md").unlink()
    last = synced("kept")
    assert (len(last), embedded) == (len(first) - 1, [])
    assert last == synced("fresh")
