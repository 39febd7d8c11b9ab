from pathlib import Path

import pytest

from ranker.retrieval.index import Index
from tests.decisions.conftest import command  # noqa: F401


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    Path("docs/a.md").write_text("Apples are red.")
    Path("docs/b.md").write_text("Bananas are long.")
    Path("docs/empty.md").write_text("")
    index = Index("index")
    assert index.add("docs") == {"added": 3, "updated": 0, "unchanged": 0, "removed": 0}
    return index
