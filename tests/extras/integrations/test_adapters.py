"""What all three frameworks' adapters promise."""

import copy
import re
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import haystack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.documents import Document
from llama_index.core import schema

import ranker
import splitters
from ranker.base.errors import InputError
from ranker.integrations.haystack import NoulrankRanker, NoulrankSplitter
from ranker.integrations.langchain import NoulrankCompressor, NoulrankTextSplitter
from ranker.integrations.llamaindex import NoulrankNodeParser, NoulrankPostprocessor

DOG = "What does a dog cost?"
TEXT = (
    "# Pets 🐕\r\n\r\nThe garden shuts at dusk. A dog costs £10 a night.\r\n\r\nA dog costs £10 a night.\r\n\r\n"
    "# Rates\r\n\r\n| Room | Price |\r\n|---|---|\r\n| Cabin | £79 |\r\n| Loft | £260 |\r\n"
)
METADATA = {"id": "mine", "text": "mine", "score": 3, "url": "https://hotel.example", "tags": ["a"]}


class Seen(NamedTuple):
    text: str
    start: int | None
    score: float | None
    metadata: dict[str, Any]


class LangChain:
    splitter, ranker = NoulrankTextSplitter, NoulrankCompressor

    def make(self, text, metadata):
        return Document(text, metadata=metadata)

    def split(self, documents, **options):
        return self.splitter(**options).transform_documents(documents)

    def rank(self, question, documents, **options):
        return self.ranker(**options).compress_documents(documents, question)

    def see(self, item):
        metadata = item.metadata
        return Seen(item.page_content, metadata.get("start_index"), metadata.get("relevance_score"), metadata)


class LlamaIndex:
    splitter, ranker = NoulrankNodeParser, NoulrankPostprocessor

    def make(self, text, metadata):
        return schema.Document(text=text, metadata=metadata)

    def split(self, documents, **options):
        return self.splitter(**options)(documents)

    def rank(self, question, documents, **options):
        found = [schema.NodeWithScore(node=node) for node in documents]
        return self.ranker(**options).postprocess_nodes(found, query_str=question)

    def see(self, item):
        node = getattr(item, "node", item)
        start = getattr(node, "start_char_idx", None)
        assert start is None or node.end_char_idx == start + len(node.text)
        return Seen(node.text, start, getattr(item, "score", None), node.metadata)


class Haystack:
    splitter, ranker = NoulrankSplitter, NoulrankRanker

    def make(self, text, metadata):
        return haystack.Document(id=uuid.uuid4().hex, content=text, meta=metadata)

    def split(self, documents, **options):
        return self.splitter(**options).run(documents)["documents"]

    def rank(self, question, documents, **options):
        return self.ranker(**options).run(question, documents)["documents"]

    def see(self, item):
        # Only the splitter's documents end with the space before the next.
        text = item.content.rstrip() if item.score is None else item.content
        return Seen(text, item.meta.get("split_idx_start"), item.score, item.meta)


@pytest.fixture(params=[LangChain, LlamaIndex, Haystack], scope="module")
def framework(request):
    return request.param()


@settings(max_examples=40)
@given(
    parts=st.lists(st.sampled_from(["Go.", "Go. Go.", " ", "\n\n", "\r\n", "# ", "- ", "🐕", "\f"]), max_size=20),
    options=st.sampled_from([{}, {"granularity": "sentence"}, {"merge": 12}]),
)
def test_offsets_are_exact_even_where_text_repeats(framework, parts, options):
    text = "".join(parts)
    seen = map(framework.see, framework.split([framework.make(text, {})], **options))
    assert [(item.text, item.start) for item in seen] == [(b.text, b.start) for b in splitters.split(text, **options)]


def test_metadata_is_kept_and_inputs_are_not_changed(framework):
    documents = [framework.make(TEXT, copy.deepcopy(METADATA) | {"heading": "Mine"})]
    documents_before = copy.deepcopy(documents)
    blocks = framework.split(documents)
    blocks_before = copy.deepcopy(blocks)
    ranked = framework.rank(DOG, blocks, model="fast")
    assert len(ranked) == 5
    for item in map(framework.see, ranked):
        assert item.metadata | METADATA | {"heading": "Mine"} == item.metadata
        item.metadata["tags"].append("b")
    assert blocks == blocks_before
    framework.see(blocks[0]).metadata["tags"].append("c")
    assert documents == documents_before


@pytest.mark.parametrize("question", [DOG, "What is the price of a loft?"])
def test_splitting_then_ranking_equals_ranking_the_text(framework, question):
    expected = ranker.rank(question, TEXT, provider="local", model="fast", top=2)
    blocks = framework.split([framework.make(TEXT, {})])
    seen = list(map(framework.see, framework.rank(question, blocks, model="fast", top=2)))
    assert [(item.text, item.start) for item in seen] == [(hit.text, hit.start) for hit in expected.blocks]
    assert [item.score for item in seen] == pytest.approx([hit.score for hit in expected.blocks], abs=1e-3)
    assert [item.metadata["answered"] for item in seen] == pytest.approx([expected.answered] * 2, abs=1e-3)
    assert seen[0].metadata["scale"] == "estimate"


def test_sentences_come_with_their_own_offsets(framework):
    blocks = framework.split([framework.make(TEXT, {})])
    seen = map(framework.see, framework.rank("dog", blocks, provider="bm25", granularity="sentence"))
    starts = [match.start() for match in re.finditer("A dog", TEXT)]
    assert sorted((item.start, item.text, item.metadata["answered"]) for item in seen) == [
        (start, "A dog costs £10 a night.", None) for start in starts
    ]


def test_metadata_left_over_from_a_larger_block_is_not_read(framework):
    [block] = framework.split([framework.make("Towels are free. A dog costs £10.", {})])
    parts = [framework.make(text, framework.see(block).metadata) for text in ("Towels are free.", "A dog costs £10.")]
    assert [framework.see(item).text for item in framework.rank("dog", parts, provider="bm25")] == ["A dog costs £10."]


def test_every_passage_is_judged_to_its_end(framework):
    texts = ["", "Towels.", "Towels.", '{"a":[' + '{"b":1},' * 50 + "1]}", "Tea is free. " * 150 + "A dog costs £10."]
    ranked = framework.rank(DOG, [framework.make(text, {}) for text in texts], model="fast", top=0)
    assert sorted(framework.see(item).text for item in ranked) == sorted(texts)
    assert framework.see(ranked[0]).text == texts[-1]
    assert list(framework.rank(DOG, [], model="fast")) == []


def test_bad_options_are_refused_at_construction(framework):
    with pytest.raises(splitters.SplitError, match="chunk_size"):
        framework.splitter(chunk_size=100)
    with pytest.raises(InputError, match="did you mean top"):
        framework.ranker(top_n=3)
    with pytest.raises(InputError, match="relative"):
        framework.ranker(provider="bm25", threshold=0.5)


def test_a_key_is_not_printed(framework):
    made = framework.ranker(provider="rerank", base_url="http://127.0.0.1:9", api_key="hush-hush")
    assert "hush-hush" not in repr(made) + str(made) + getattr(made, "model_dump_json", str)()


@pytest.mark.parametrize("title", ["LangChain", "LlamaIndex", "Haystack"])
def test_the_example_in_the_docs_runs(title, capsys):
    manual = (Path(__file__).parents[3] / "docs" / "rag.md").read_text(encoding="utf-8")
    exec(re.search(rf"## {title}\n\n```python\n(.*?)```", manual, re.DOTALL)[1], {})
    score, answered = map(float, capsys.readouterr().out.split())
    assert 0 < score <= answered <= 1 and answered > 0.5


@pytest.mark.parametrize(
    ("extra", "package"), [("langchain", "langchain_core"), ("llamaindex", "llama_index"), ("haystack", "haystack")]
)
def test_a_missing_framework_names_its_install_command(extra, package):
    code = f"import sys; sys.modules['{package}'] = None; import ranker.integrations.{extra}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stderr.rstrip().endswith(f'pip install ".[{extra}]"')
