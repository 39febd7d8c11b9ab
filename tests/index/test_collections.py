"""One contract, for the collection in memory and the stored one."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from ranker.base.errors import InputError
from ranker.retrieval.filters import Filter
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.memory import Corpus
from ranker.retrieval.store import Store
from ranker.sources.loading import load
from ranker.sources.options import ReadOptions
from splitters import sentences
from splitters.options import SplitOptions

PAYLOAD = json.dumps({"rows": [{"sku": f"zq{n}", "cents": n} for n in range(200)]})
FILES = {
    "docs/boats.md": "---\nyear: 2031\ntags: [water, hire]\nowner: {name: Harbour}\n---\n\n## Kayaks\n\n"
    "The deposit is forty euros.\n\n## Canoes\n\nThe deposit is sixty euros. Paddles are free.\n",
    "docs/cafe [1].md": "---\nyear: 2030\ndraft: true\n---\n\n"
    f"Cups need a deposit of one euro.\n\n{PAYLOAD}\n\nTea is hot.\n",
    "docs-old/bikes.txt": "Bikes need no deposit at all, ever, for anyone.\n",
    "faq.json": '[{"id": 7, "text": "Lockers take a coin as the deposit \\ud800", "price": 2.50}, "Towels are blue."]',
}


@pytest.fixture(params=["memory", "stored"])
def collect(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)

    def collect(kind=request.param, **options):
        if kind == "memory":
            return Corpus(load(Path(), SplitOptions(**options), ReadOptions()), SplitOptions(**options))
        Index("index").add(".", **options)
        return store_of(Index("index"))

    return collect


def search(collection, question, *, limit=0, spare=False, **where):
    found = collection.query(question, Filter.of(where))
    matches = sorted(found.matching(limit), key=lambda match: (-match.bm25, match.place))
    others = [match.block for match in found.unmatched(limit)] if spare else []
    return SimpleNamespace(matches=matches, others=others, candidates=found.candidates, skipped=found.skipped)


def test_a_block_is_read_with_its_heading(collect):
    collection = collect()
    found = search(collection, "What is the deposit for canoes?")
    assert isinstance(collection, Store)
    assert "sixty" in next(match.block.text for match in found.matches if not match.block.pointer)
    assert [match.bm25 for match in found.matches] == sorted((match.bm25 for match in found.matches), reverse=True)
    assert (found.candidates, found.skipped, list(found.others)) == (9, 1, [])


@pytest.mark.parametrize("granularity", ["block", "sentence"])
def test_blocks_and_scores_are_those_of_a_ranking_in_memory(collect, granularity):
    ours, reference = (
        search(collection, "canoe deposit in euros", spare=True)
        for collection in (collect(granularity=granularity), collect("memory", granularity=granularity))
    )
    assert {m.block: m.bm25 for m in ours.matches} == {m.block: m.bm25 for m in reference.matches}
    assert set(ours.others) == set(reference.others)


def test_spare_places_go_to_blocks_that_share_no_term(collect):
    found = search(collect(), "paddles", limit=4, spare=True)
    assert len(found.matches) == 1
    assert len(found.others) >= 3
    assert not any("Paddles" in block.text for block in found.others)


def test_a_sentence_beats_its_neighbours_for_its_own_words(collect):
    collection = collect(granularity="sentence")
    assert search(collection, "paddles").matches[0].block.text == "Paddles are free."
    assert search(collection, "sixty").matches[0].block.text == "The deposit is sixty euros."


@pytest.mark.parametrize(
    ("where", "sources"),
    [
        ({"source": "docs"}, {"docs/boats.md", "docs/cafe [1].md"}),
        ({"source": "./docs/"}, {"docs/boats.md", "docs/cafe [1].md"}),
        ({"source": "docs/cafe [1].md"}, {"docs/cafe [1].md"}),
        ({"source": "docs/**/b*.md"}, {"docs/boats.md"}),
        ({"source": ["*.txt", "faq.json"]}, {"docs-old/bikes.txt", "faq.json"}),
        ({"source": "doc"}, set()),
        ({"year": "2031"}, {"docs/boats.md"}),
        ({"year": [2030, 2031], "tags": "hire"}, {"docs/boats.md"}),
        ({"year": 2030, "source": "docs-old"}, set()),
        ({"owner.name": "Harbour"}, {"docs/boats.md"}),
        ({"draft": "true"}, {"docs/cafe [1].md"}),
        ({"price": "2.50"}, {"faq.json"}),
        ({"price": 2.5}, {"faq.json"}),
        ({"colour": "blue"}, set()),
        ({"year": []}, set()),
    ],
)
def test_where_keeps_some_blocks_and_changes_no_score(collect, where, sources):
    collection = collect()
    scores = {match.block: match.bm25 for match in search(collection, "deposit").matches}
    found = search(collection, "deposit", spare=True, **where)
    assert {match.block.source for match in found.matches} == sources
    assert all(match.bm25 == pytest.approx(scores[match.block]) for match in found.matches)
    assert found.candidates == len(found.matches) + len(found.others)
    assert found.skipped == ("docs/cafe [1].md" in sources)


def test_a_filter_cannot_be_an_object(collect):
    with pytest.raises(InputError, match=r"a\.b"):
        search(collect(), "deposit", owner={"name": "Harbour"})


@pytest.mark.parametrize("question", ["what's the tea?", "note: tea", 'terms:"tea', "NOT tea^2 AND (*", "-tea\ud800"])
def test_a_question_is_never_query_syntax(collect, question):
    assert search(collect(), question).matches[0].block.text == "Tea is hot."


def test_a_question_without_words_matches_nothing(collect):
    found = search(collect(), "?!", limit=2, spare=True)
    assert not found.matches
    assert len(found.others) >= 2


def test_neighbours_stay_inside_their_document(collect):
    collection = collect()
    block = search(collection, "sixty").matches[0].block
    for unit in (block, sentences(block, language="en", segmenter="auto")[1]):
        before, after = collection.around(unit, 2)
        assert ([neighbour.text for neighbour in before], list(after)) == (
            ["The deposit is forty euros.", "## Canoes"],
            [],
        )
    before, after = collection.around(search(collection, "cups").matches[0].block, 5)
    assert (list(before), [neighbour.text for neighbour in after]) == ([], ["Tea is hot."])


def test_threads_can_share_a_collection(collect):
    collection, questions = collect(), ["deposit", "tea", "canoe euros", "blue towels"] * 10
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda question: search(collection, question), questions))
    assert together == [search(collection, question) for question in questions]
