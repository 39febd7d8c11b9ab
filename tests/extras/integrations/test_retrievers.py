import asyncio

import pytest
from haystack import Pipeline
from langchain_tests.integration_tests import RetrieversIntegrationTests
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine

import ranker
from ranker.integrations import haystack, langchain, llamaindex
from tests.test_docs import examples

INN = """---
season: summer
source: not the file
---
# Pets

Dogs stay free.

Cats stay in the barn.

# Rates

| Room | Price |
|---|---|
| Loft | 90 |

Guests stay up to a week.
"""
QUESTION = "Do dogs stay free?"


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inn.md").write_text(INN)
    (tmp_path / "pub.html").write_text("<h1>Pub</h1><p>Dogs get <b>water</b>.</p>")
    index = ranker.Index("inn.index")
    index.add(["inn.md", "pub.html"])
    return index


def by_langchain(index, question, **options):
    found = langchain.NoulrankRetriever(index, **options).invoke(question)
    return [(one.id, one.page_content, one.metadata.pop("relevance_score"), one.metadata) for one in found]


def by_llamaindex(index, question, **options):
    found = llamaindex.NoulrankRetriever(index, **options).retrieve(question)
    return [(one.node_id, one.text, one.score, one.metadata) for one in found]


def by_haystack(index, question, **options):
    found = haystack.NoulrankRetriever(index, **options).run(question)["documents"]
    return [(one.id, one.content, one.score, one.meta) for one in found]


@pytest.fixture(params=[by_langchain, by_llamaindex, by_haystack])
def retrieve(request):
    return request.param


def test_a_retriever_gives_the_ranking_with_answered(retrieve, index):
    ranking = ranker.rank(QUESTION, index, provider="local", model="fast", top=3)
    found = retrieve(index, QUESTION, model="fast", top=3)
    assert [(id, score) for id, _, score, _ in found] == [(f"{h.source}#{h.key}", h.score) for h in ranking.blocks]
    _, text, _, metadata = found[0]
    assert text == INN[metadata["start"] : metadata["end"]] == "Dogs stay free."
    assert (metadata["answered"], metadata["scale"]) == (ranking.answered, "estimate")
    assert (metadata["source"], metadata["heading"], metadata["season"]) == ("inn.md", "Pets", "summer")


def test_pages_and_rows_come_as_a_prompt_needs_them(retrieve, index):
    assert retrieve("inn.index", "water", provider="bm25")[0][1] == "Dogs get water."
    assert retrieve("inn.index", "loft", provider="bm25")[0][1] == "Room: Loft; Price: 90"


def test_bad_options_and_a_missing_index_are_refused(retrieve, index):
    with pytest.raises(ranker.InputError, match="did you mean top"):
        retrieve(index, QUESTION, topp=1)
    with pytest.raises(ranker.InputError, match="there is no index"):
        retrieve("nowhere", QUESTION)


def test_a_retriever_sees_later_updates_and_takes_options_for_one_question(index, tmp_path):
    retriever = langchain.NoulrankRetriever("inn.index", provider="bm25", tags=["inn"])
    assert retriever.invoke("sauna") == []
    (tmp_path / "spa.md").write_text("Dogs may not use the sauna.")
    index.add("spa.md")
    assert [one.metadata["source"] for one in retriever.invoke("sauna", verbose=False)] == ["spa.md"]
    narrowed = asyncio.run(retriever.ainvoke("dogs", k=2, where={"source": "pub.html"}))
    assert [one.metadata["source"] for one in narrowed] == ["pub.html"]


def test_a_query_engine_is_shown_the_citation_and_no_other_field(index):
    retriever = llamaindex.NoulrankRetriever(index, provider="bm25", similarity_top_k=1)
    # This model repeats its prompt.
    prompt = str(asyncio.run(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).aquery(QUESTION)))
    assert "source: inn.md\nheading: Pets\n\nDogs stay free." in prompt
    assert "answered" not in prompt


def test_a_saved_pipeline_retrieves_the_same_and_holds_no_key(index):
    pipeline = Pipeline()
    pipeline.add_component("find", haystack.NoulrankRetriever(index, provider="bm25", top_k=2))
    restored = Pipeline.loads(pipeline.dumps(), allowed_modules=["ranker.integrations.haystack"])
    question = {"query": "stay", "where": {"season": "summer"}}
    assert restored.run(question) == pipeline.run(question)
    assert len(restored.run(question)["find"]["documents"]) == 2
    remote = haystack.NoulrankRetriever(index, provider="rerank", base_url="http://127.0.0.1:9", api_key="sk-1")
    with pytest.raises(ValueError, match="Cannot serialize"):
        remote.to_dict()


def test_the_example_in_the_docs_runs(clone):
    exec(examples("docs/rag.md", "python")[-1], {})


@pytest.mark.anyio
class TestLangChainsStandard(RetrieversIntegrationTests):
    retriever_constructor = langchain.NoulrankRetriever
    retriever_query_example = QUESTION

    @pytest.fixture
    def anyio_backend(self):
        return "asyncio"

    @pytest.fixture(autouse=True)
    def with_index(self, index):
        pass

    @property
    def retriever_constructor_params(self):
        return {"index": "inn.index", "model": "fast"}


def test_what_went_unread_comes_beside_answered(index, tmp_path):
    (tmp_path / "old.doc").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(64))
    index.add(".")
    [reason] = langchain.NoulrankRetriever(index, provider="bm25").invoke(QUESTION)[0].metadata["unread"]
    assert reason.startswith("old.doc is encrypted, or in the old Office format")
