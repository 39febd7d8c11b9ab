"""The adapters inside each framework's own machinery."""

import asyncio

import haystack
import pytest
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
