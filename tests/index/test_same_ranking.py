"""An index and the same files give the same ranking, also when they hold more blocks than the shortlist."""

import contextlib
import json
import os
import tempfile
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ranker
from ranker.retrieval import shortlist

# On a disk, most of the time would go to waiting for each commit to reach it.
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
SENTENCES = [
    "Dogs stay free.",
    "The deposit is forty euros.",
    "Breakfast is served at seven.",
    "Guests may park in the yard.",
    "We return the deposit within a week of checkout.",
    "The pool is heated from May to October, and towels are laid out each morning beside the shallow end.",
    "Late checkout costs twenty euros for each hour, and depends on whether the room is booked for that night.",
    "[Deposit](#deposit)",
]
QUESTIONS = ["When do I get the deposit back?", "Can my puppy come?", "checkout euros", "Where does the car go?"]

paragraphs = st.one_of(
    st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4).map(" ".join),
    st.sampled_from(["## Deposit", "## Pets", "# Stay"]),
)
texts = st.builds(
    lambda year, parts: f"---\nyear: {year}\n---\n\n" + "\n\n".join(parts),
    st.sampled_from([2030, 2031]),
    st.lists(paragraphs, max_size=9),
)
folders = st.dictionaries(st.sampled_from(["a.md", "a/z.md", "a-b.md", "b/c.md", "b/d.md", "e.md"]), texts, min_size=2)
asked = st.fixed_dictionaries(
    {"shortlist": st.sampled_from([3, 6, 10]), "top": st.sampled_from([0, 1, 3]), "explain": st.just(True)},
    optional={
        "where": st.sampled_from([{"year": 2031}, {"source": "docs/b"}, {"source": "*/a*", "year": 2030}]),
        "by": st.just("document"),
        "per_source": st.integers(1, 2),
        "neighbours": st.just(1),
    },
)


class ByChecksum:
    """Scores by nothing that a search knows, so that any change of the shortlist shows."""

    name, model, scale = "checksum", None, "estimate"

    def judge(self, question, blocks):
        scores = [zlib.crc32(block.context.encode()) % 97 / 100 for block in blocks]
        return ranker.Judgment(scores=scores, answered=sum(scores) % 1)


@pytest.fixture(autouse=True, scope="module")
def shallow_searches():
    # So that a few dozen blocks are enough to make a search go deeper.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortlist, "_LEAST_DEPTH", 2)
        yield


@contextlib.contextmanager
def indexed(before, files, **options):
    """Yield an index that has reached `files` through an update, so that it also holds removed rows."""
    with tempfile.TemporaryDirectory(dir=IN_MEMORY) as folder, contextlib.chdir(folder):
        for state in (before, files):
            for old in Path().glob("docs/**/*.md"):
                old.unlink()
            for name, text in state.items():
                Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
                Path("docs", name).write_text(text)
            ranker.Index("index").add("docs", **options)
        yield ranker.Index("index")


@settings(max_examples=60)
@given(folders, folders, st.lists(asked, min_size=3, max_size=3), st.sampled_from(["block", "sentence"]))
def test_by_words(before, files, choices, granularity):
    with indexed(before, files, granularity=granularity) as index:
        for question, options in zip(QUESTIONS, choices, strict=False):
            for provider in ("bm25", ByChecksum()):
                asker = ranker.Ranker(provider=provider, granularity=granularity, **options)
                assert asker.rank(question, index).to_dict() == asker.rank(question, Path("docs")).to_dict()


@settings(max_examples=15)
@given(folders, folders, asked, st.sampled_from(QUESTIONS))
def test_by_meaning_and_through_a_recording(before, files, options, question):
    with indexed(before, files, embed=True) as index:
        hybrid = ranker.Ranker(provider="hybrid", **options)
        assert hybrid.locate(question, index).to_dict() == hybrid.locate(question, Path("docs")).to_dict()
        judge = ranker.Ranker(provider="local", model="fast", **options)
        expected = judge.rank(question, Path("docs")).to_dict()
        assert judge.rank(question, index).to_dict() == expected
        assert judge.rank(question, index, record="run.jsonl").to_dict() == expected
        if expected["judged"]:
            replay = ranker.Ranker(provider="static", recording="run.jsonl", **options)
            replayed = replay.rank(question, index).to_dict()
            assert replayed == replay.rank(question, Path("docs")).to_dict()
            # A recording holds texts, so of two blocks that read the same, a replay may take the other.
            assert (replayed["answered"], replayed["judged"]) == (expected["answered"], expected["judged"])


@settings(max_examples=60)
@given(folders, asked, st.sampled_from(QUESTIONS))
def test_a_search_that_stops_early_returns_the_start_of_a_whole_one(files, options, question):
    # A pointer's score follows the text of its section, of which a search this shallow sees too little.
    blocks = [
        {"id": f"{name} {at}", "text": part, "source": name}
        for name, text in files.items()
        for at, part in enumerate(text.split("\n\n")[1:])
        if part[:1].isalpha()
    ]
    asker = ranker.Ranker(**options | {"where": {}, "top": 2})
    few, every = asker.rank(question, blocks).to_dict(), asker.rank(question, blocks, top=0).to_dict()
    unit = "documents" if "by" in options else "blocks"
    assert few[unit] == every[unit][:2]


@pytest.mark.parametrize("provider", ["bm25", ByChecksum()], ids=["bm25", "judge"])
def test_one_large_document_does_not_starve_the_others(provider):
    small = {f"small{n}.md": f"Guests may park in the yard for a deposit, says rule {n}." for n in range(8)}
    files = {"large.md": "\n\n".join(f"Deposit {n}." for n in range(900)), **small}
    with indexed(small, files) as index:
        capped = ranker.rank("deposit", index, provider=provider, per_source=1, top=9)
        grouped = ranker.rank("deposit", index, provider=provider, by="document", top=9)
    assert len({hit.source for hit in capped.blocks}) == 9
    assert sorted(len(document.blocks) for document in grouped.documents) == [1] * 8 + [3]


def test_a_shortlist_that_no_longer_fits_the_text_is_not_replayed(tmp_path):
    blocks = [f"Rule {n} is about deposits." for n in range(9)]
    ranker.rank("deposit", blocks, provider=ByChecksum(), shortlist=3, record=tmp_path / "run.jsonl")
    judged = json.loads((tmp_path / "run.jsonl").read_bytes())["blocks"]
    blocks.remove(judged[0])
    with pytest.raises(ranker.ProviderError, match="holds no recording"):
        ranker.rank("deposit", blocks, provider="static", shortlist=3, recording=tmp_path / "run.jsonl")
