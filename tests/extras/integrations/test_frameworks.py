"""The adapters inside each framework's own machinery."""

import asyncio

import haystack
import pytest
from haystack.components.retrievers import SentenceWindowRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.utils import Secret
from langchain_core.documents import Document
from llama_index.core import MockEmbedding, VectorStoreIndex, schema
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.llms import MockLLM

from ranker.base.errors import InputError
from ranker.integrations.haystack import NoulrankRanker, NoulrankSplitter
from ranker.integrations.langchain import NoulrankCompressor, NoulrankTextSplitter
from ranker.integrations.llamaindex import NoulrankNodeParser, NoulrankPostprocessor

DOG = "What does a dog cost?"
TEXT = "# Tea\n\nTea is free.\n\n\f# Pets\n\nThe garden shuts at dusk. A dog costs £10."


def test_langchain_keeps_ids_and_works_in_async_code():
    texts = NoulrankTextSplitter(split="paragraph").split_text("Tea is free.\n\nA dog costs £10.")
    documents = [Document(text, id=f"d{number}") for number, text in enumerate(texts)]
    kept = asyncio.run(NoulrankCompressor(provider="bm25").acompress_documents(documents, DOG))
    assert [(item.id, item.page_content) for item in kept] == [("d1", "A dog costs £10.")]


def test_a_llamaindex_prompt_gets_the_heading_and_none_of_our_bookkeeping():
    index = VectorStoreIndex.from_documents(
        [schema.Document(text=TEXT.replace("\f", ""), metadata={"floor": 2})],
        transformations=[NoulrankNodeParser()],
        embed_model=MockEmbedding(embed_dim=2),
    )
    keep = NoulrankPostprocessor(model="fast", top=1)
    # This model replies with its prompt.
    reply = index.as_query_engine(llm=MockLLM(), similarity_top_k=9, node_postprocessors=[keep]).query(DOG)
    assert all(part in reply.response for part in ("heading: Pets", "floor: 2", "A dog costs £10."))
    assert not any(part in reply.response for part in ("Tea", "block_", "answered:", "scale:"))
    assert reply.source_nodes[0].metadata["answered"] > 0.5
    with pytest.raises(InputError, match="query_str"):
        keep.postprocess_nodes(reply.source_nodes)


def test_llamaindex_nodes_of_nodes_count_from_the_start_of_their_source():
    document = schema.Document(text=TEXT)
    parsers = [NoulrankNodeParser(), NoulrankNodeParser(granularity="sentence")]
    nodes = IngestionPipeline(transformations=parsers).run(documents=[document])
    assert nodes[-1].text == "A dog costs £10."
    for node in nodes:
        assert (node.ref_doc_id, TEXT[node.start_char_idx : node.end_char_idx]) == (document.id_, node.text)


def test_a_llamaindex_parser_takes_the_frameworks_settings_and_can_be_stored():
    parser = NoulrankNodeParser(granularity="sentence", include_metadata=False)
    restored = NoulrankNodeParser.from_dict(parser.to_dict())
    nodes = restored([schema.Document(text="It is. It was.", metadata={"floor": 2})])
    assert [(node.text, node.metadata) for node in nodes] == [("It is.", {}), ("It was.", {})]
    assert nodes[0].next_node.node_id == nodes[1].node_id


def test_haystack_blocks_carry_its_usual_marks():
    document = haystack.Document(content="Same.\n\nSame.\n\n\fLast.")
    blocks = NoulrankSplitter().run([document])["documents"]
    assert [(block.meta["split_id"], block.meta["page_number"]) for block in blocks] == [(0, 1), (1, 1), (2, 2)]
    assert {block.meta["source_id"] for block in blocks} == {document.id}
    assert len({block.id for block in blocks}) == 3
    with pytest.raises(InputError, match="no text"):
        NoulrankSplitter().run([haystack.Document()])


def test_haystack_gets_answered_even_when_nothing_is_kept():
    documents = [haystack.Document(content=text) for text in ("Tea is free.", "Towels are blue.", None)]
    result = NoulrankRanker(model="fast", threshold=0.9).run(DOG, documents)
    assert (result["documents"], result["answered"] < 0.5) == ([], True)
    kept = NoulrankRanker(model="fast").run("Is tea free?", documents, top_k=1)["documents"]
    assert [item.id for item in kept] == [documents[0].id]


def test_a_saved_haystack_pipeline_holds_its_options_and_no_key(monkeypatch):
    monkeypatch.setenv("TEST_ADDRESS", "http://127.0.0.1:9")
    monkeypatch.setenv("TEST_KEY", "hush-hush")
    secrets = {"base_url": Secret.from_env_var("TEST_ADDRESS"), "api_key": Secret.from_env_var("TEST_KEY")}
    pipeline = haystack.Pipeline()
    pipeline.add_component("split", NoulrankSplitter(merge=77))
    pipeline.add_component("rank", NoulrankRanker(provider="rerank", **secrets))
    saved = pipeline.dumps()
    assert ("merge: 77" in saved, "TEST_KEY" in saved, "hush-hush" in saved) == (True, True, False)
    assert haystack.Pipeline.loads(saved, allowed_modules=["ranker.integrations.haystack"]).dumps() == saved
    with pytest.raises(ValueError, match="serialize"):
        NoulrankRanker(provider="rerank", base_url=secrets["base_url"], api_key="hush-hush").to_dict()


@pytest.mark.parametrize("options", [{}, {"granularity": "sentence"}, {"merge": 30}, {"max_block_chars": 20}])
def test_a_haystack_window_is_the_text_as_it_stood(options):
    text = "# Tea\r\n\r\nTea is free. So is milk.\n\n- Green\n- Black\n\nThe garden shuts at dusk."
    blocks = NoulrankSplitter(**options).run([haystack.Document(content=text)])["documents"]
    store = InMemoryDocumentStore()
    store.write_documents(blocks)
    assert len(blocks) > 2
    assert SentenceWindowRetriever(store, window_size=20).run([blocks[1]])["context_windows"] == [text]
    # A store that an earlier release filled knows the blocks by these ids.
    assert [block.id for block in blocks] == [
        haystack.Document(content=block.content.rstrip(), meta=block.meta).id for block in blocks
    ]


def test_a_haystack_document_that_two_retrievers_found_takes_one_place():
    found = [
        haystack.Document(id="a", content="A dog costs £10.", meta={"by": "words"}, score=0.2),
        haystack.Document(id="a", content="A dog costs £10.", meta={"by": "vectors"}, score=0.7),
        haystack.Document(id="a", content="A dog costs £10.", meta={"by": "hand"}),
        haystack.Document(id="b", content="No dog may enter the garden."),
    ]
    kept = NoulrankRanker(provider="bm25").run(DOG, found, top_k=2)["documents"]
    assert [(item.id, item.meta.get("by")) for item in kept] == [("a", "vectors"), ("b", None)]


def test_a_stored_llamaindex_postprocessor_keeps_its_options():
    stored = NoulrankPostprocessor(provider="bm25", top=1, where=("floor=2",)).to_json()
    nodes = [schema.TextNode(text="A dog. " * (4 - n), metadata={"floor": min(n, 2)}) for n in (1, 2, 3)]
    found = [schema.NodeWithScore(node=node) for node in nodes]
    [kept] = NoulrankPostprocessor.from_json(stored).postprocess_nodes(found, query_str=DOG)
    assert (kept.metadata["floor"], kept.metadata["scale"]) == (2, "relative")


@pytest.mark.parametrize(
    ("kept", "withheld"),
    [
        ({"provider": "rerank"}, {"base_url": "http://127.0.0.1:9/hush", "api_key": "hush-hush"}),
        ({}, {"provider": lambda question, texts: [0.5] * len(texts)}),
    ],
)
def test_what_a_llamaindex_postprocessor_does_not_store_must_be_given_again(kept, withheld):
    stored = NoulrankPostprocessor(top=2, **kept, **withheld).to_json()
    assert "hush" not in stored
    with pytest.raises(InputError, match=f"stored without {', '.join(withheld)};"):
        NoulrankPostprocessor.from_json(stored)
    assert NoulrankPostprocessor.from_json(stored, **withheld).options == {"top": 2, **kept, **withheld}
