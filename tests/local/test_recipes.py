"""An embedder is asked as its files and its name say, and vectors that were made another way are not mixed in."""

import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer

import ranker
from ranker.calibration.head import state_vector, vector_maker
from ranker.cli.main import main
from ranker.models import embedder as embedding
from ranker.models.embedder import Embedder, embed
from ranker.models.loader import ModelLoader
from ranker.models.naming import named
from ranker.retrieval.index import collection, store_of
from tests.local.conftest import WORDS
from tests.local.test_replacing import folder, scores  # noqa: F401

TEXTS = ["pets", "dog dog stay", "breakfast free", "a", "stay free pets a", "dog breakfast", "free"]


@pytest.fixture
def tiny(folder):  # noqa: F811
    return folder


def embedder(name):
    return Embedder(named(name, "embed"), ModelLoader(precision="float32"))


def variant(tiny, name, **files):
    copy = shutil.copytree(tiny, tiny.with_name(name))
    for file, settings in files.items():
        (copy / f"{file}.json").write_text(json.dumps(settings))
    return copy


@pytest.mark.parametrize(
    ("name", "question", "passage"),
    [
        ("multilingual-e5-large-instruct", "Instruct: Given a web search query, retrieve relevant passages", ""),
        ("e5-mistral-7b-instruct", "Instruct: ", ""),
        ("nomic-embed-text-v1.5", "search_query: ", "search_document: "),
        ("multilingual-e5-base", "query: ", "passage: "),
    ],
)
def test_prefixes_that_only_a_model_card_states_are_known_by_name(tiny, name, question, passage):
    made = embedder(variant(tiny, name)).model.prepared
    assert made.question_prefix.startswith(question) and made.passage_prefix == passage


def test_no_piece_is_longer_than_the_model_declares(tiny):
    short = embedder(variant(tiny, "short", sentence_bert_config={"max_seq_length": 12}))
    assert [len(rows) for rows in short.passages(["dog " * 10, "dog " * 11])] == [1, 2]
    assert (len(embedder(tiny).passages(["dog " * 11])[0]), short.version, embedder(tiny).version) == (1, 2, 1)


@pytest.mark.parametrize("measure", ["dot", "euclidean"])
def test_passages_are_ordered_by_the_models_own_measure(tiny, measure):
    own = embedder(variant(tiny, measure, config_sentence_transformers={"similarity_fn_name": measure}))
    asked, *rows = np.concatenate(embed(own.model, ["a dog", *TEXTS], 1)[0])
    expected = rows @ asked if measure == "dot" else -np.linalg.norm(rows - asked, axis=1)
    placed, plain = (np.concatenate(one.passages(TEXTS)) @ one.question("a dog") for one in (own, embedder(tiny)))
    assert placed.argsort().tolist() == expected.argsort().tolist() != plain.argsort().tolist()
    assert np.concatenate(own.directions(TEXTS)) == pytest.approx(np.concatenate(embedder(tiny).passages(TEXTS)))


@pytest.mark.parametrize(("inside", "key"), [(".", "embeddings"), ("0_StaticEmbedding", "embedding.weight")])
def test_a_static_embedder_takes_the_mean_of_the_tokens_that_it_knows(tiny, inside, key):
    (model := tiny.with_name("potion") / inside).mkdir(parents=True)
    table = np.random.default_rng(0).normal(size=(len(WORDS), 6)).astype(np.float32)
    save_file({key: table}, model / "model.safetensors")
    BertWordPieceTokenizer(str(tiny / "vocab.txt")).save(str(model / "tokenizer.json"))
    modules = [{"path": inside, "type": "sentence_transformers.models.StaticEmbedding"}]
    tiny.with_name("potion").joinpath("modules.json").write_text(json.dumps(modules))
    known, unknown, empty = embedder("potion").passages(["Pets zebra stay", "zebra", ""])
    total = table[WORDS.index("pets")] + table[WORDS.index("stay")]
    assert known[0] == pytest.approx(total / np.linalg.norm(total), abs=1e-6)
    assert not unknown.any() and not empty.any()
    assert next(iter(scores("breakfast\n\ndog", embedder="potion"))) == "dog"


@pytest.mark.parametrize(
    ("name", "files"),
    [("nomic-embed-text-v1", {}), ("dot", {"config_sentence_transformers": {"similarity_fn_name": "dot"}})],
)
def test_what_the_first_version_stored_is_asked_its_way_until_an_update_makes_all_anew(tiny, monkeypatch, name, files):
    model, index, plain = variant(tiny, name, **files), ranker.Index("index"), ranker.Index("plain")
    plain.add("a.md", embed=True, embedder=tiny)
    with monkeypatch.context() as before:
        before.setattr(collection, "_embedder", lambda spec, threads=None: Embedder(spec, ModelLoader(), 1))
        index.add("a.md", embed=True, embedder=model)

    def cosines(source, **options):
        return {hit.text: hit.similarity for hit in ranker.rank("a dog", source, provider="hybrid", **options).blocks}

    # The first version took such a model for the plain one.
    assert store_of(index).vectors.fingerprint == store_of(plain).vectors.fingerprint
    assert cosines(index) == pytest.approx(cosines(plain))
    assert state_vector(embedder(model), "a dog") == pytest.approx(state_vector(embedder(tiny), "a dog"))
    assert vector_maker(embedder(model)).split("@")[1] == vector_maker(embedder(tiny)).split("@")[1]
    tiny.with_name("b.md").write_text("free dog")
    index.add("b.md")
    assert cosines(index) == cosines([tiny.with_name("a.md"), tiny.with_name("b.md")], embedder=model)
    assert cosines(index)["breakfast"] != pytest.approx(cosines(plain)["breakfast"])


def test_index_add_takes_threads(tiny, monkeypatch):
    seen, run = set(), embedding.run_groups
    monkeypatch.setattr(embedding, "run_groups", lambda *given: seen.add(given[-1]) or run(*given))
    assert main(["index", "add", "index", "a.md", "--embed", "--embedder", "tiny", "--threads", "7"]) == 0
    assert seen == {7}
