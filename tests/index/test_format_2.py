"""An index in format 2, with vectors, as `index add index docs --include '*.md' --embed` wrote it."""

import shutil
from pathlib import Path

import ranker

SAMPLE = Path(__file__).parent / "sample-2"


def test_it_opens_whole_and_remembers_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "sample"))
    index = ranker.Index("index")
    assert index.info().items() >= {"version": 2, "files": 2, "blocks": 7, "vectors": 7, "folders": ["docs"]}.items()
    [hit] = ranker.rank("Is my puppy welcome?", index, provider="hybrid", top=1, where={"year": 2031}).blocks
    assert (hit.text, hit.heading, hit.stale) == ("Dogs and cats stay free.", "Inn > Pets", False)
    for name in ("sauna.md", "sauna.txt"):
        Path("docs", name).write_text("The sauna is heated with wood.\n")
    assert index.add()["added"] == 1 and index.info()["vectors"] == 8
