"""`--embedder` and `--reader`, with a tiny embedder in a folder."""

import json
import shutil
import subprocess
import sys

import pytest
from safetensors.numpy import load_file, save_file

import ranker
from ranker.models import published
from ranker.models.embedder import Embedder
from ranker.models.loader import ModelLoader
from ranker.models.naming import name_of, named
from ranker.models.spec import ModelSpec
from ranker.models.spread import FITTED_SPREAD, spread
from ranker.retrieval import embedding

TEXT = "pets stay free\n\nbreakfast\n\na dog"


@pytest.fixture
def folder(tiny_model, own_cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RANKER_VECTOR_CACHE", str(tmp_path / "vectors"))
    (tmp_path / "a.md").write_text(TEXT)
    config = json.loads((tiny_model / "config.json").read_text()) | {"architectures": ["BertModel"]}
    (tiny_model / "config.json").write_text(json.dumps(config))
    return tiny_model


def train_again(folder):
    tensors = load_file(folder / "model.safetensors")
    tensors["bert.embeddings.word_embeddings.weight"] *= -1
    save_file(tensors, folder / "model.safetensors")


def scores(source, **options):
    return {hit.text: hit.score for hit in ranker.rank("a dog", source, provider="hybrid", **options).blocks}


def test_a_name_is_a_folder_or_a_hub_model_and_can_be_typed_back(folder):
    assert named("tiny", "embed") == ModelSpec(str(folder.resolve()), None, "embed")
    assert named(published.READER.name, "read") == published.READER
    assert named("a/b@v2", "embed") == ModelSpec("a/b", "v2", "embed")
    for name in ("a/b", "a/b@v2", published.EMBEDDER.name):
        assert name_of(named(name, "embed")) == name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"provider": "bm25", "embedder": "a/b"}, "--embedder replaces a model of --provider local, gemma or hybrid"),
        ({"provider": "hybrid", "reader": "a/b"}, "--reader replaces a model of --provider local"),
        ({"provider": "local", "model": "fast", "reader": "a/b"}, "fast has no reader"),
        ({"provider": "local", "embedder": "./missing"}, "--embedder './missing' is not a folder or a hub name"),
        ({"provider": "local", "reader": ""}, "--reader '' is not a folder or a hub name"),
        ({"provider": "local", "reader": 3}, "--reader"),
        ({"provider": "local", "reader": "a/b", "threshold": 0.5}, "cannot apply to local's relative scores"),
    ],
)
def test_a_replacement_that_cannot_work_is_refused_before_any_model_loads(options, message):
    with pytest.raises(ranker.InputError, match=message):
        ranker.rank("a dog", "", **options)


@pytest.mark.parametrize("options", [{"provider": "local", "model": "fast"}, {"provider": "lm"}])
def test_a_decision_does_not_ignore_a_replacement(options):
    with pytest.raises(ranker.InputError, match="--reader"):
        ranker.decide("state", {"q": ranker.Choice("Which?", ["a", "b"])}, reader="a/b", **options)


def test_naming_a_presets_own_model_changes_nothing():
    own = {"embedder": published.EMBEDDER.name, "reader": published.READER.name}
    assert ranker.rank("a dog", "", provider="local", **own) == ranker.rank("a dog", "", provider="local")


def test_a_model_of_the_wrong_kind_is_named(tiny_model, own_cache):
    with pytest.raises(ranker.ProviderError, match="does not embed a text"):
        scores(TEXT, embedder=tiny_model)
    with pytest.raises(ranker.ProviderError, match="does not answer questions"):
        ModelLoader().load(named(tiny_model, "read"))


def test_questions_and_passages_get_the_prefixes_of_the_configuration(folder, tmp_path):
    prefixed = shutil.copytree(folder, tmp_path / "prefixed")
    prompts = {"prompts": {"query": "pets ", "document": "free "}}
    (prefixed / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    bare, own = (Embedder(named(name, "embed"), ModelLoader()) for name in (folder, prefixed))
    assert own.question("dog").tolist() == bare.question("pets dog").tolist() != bare.question("dog").tolist()
    assert own.passages(["dog"])[0].tolist() == bare.passages(["free dog"])[0].tolist()
    assert len(own.passages(["dog " * 100])[0]) > 3  # The window is 32 tokens.


def test_the_spread_that_the_weights_assume_is_the_default_embedders():
    own = Embedder(published.EMBEDDER, ModelLoader())
    assert spread(own.question, own.passages) == pytest.approx(FITTED_SPREAD, abs=0.003) and own.stretch == 1


def test_an_index_keeps_its_embedder_and_refuses_another(folder, tmp_path, monkeypatch):
    index, other = ranker.Index("index"), shutil.copytree(folder, tmp_path / "other")
    train_again(other)
    with pytest.raises(ranker.InputError, match="add --embed"):
        index.add("a.md", embedder="tiny")
    index.add("a.md", embed=True, embedder="tiny")
    index.add(embed=True)
    monkeypatch.chdir(folder)
    assert index.info()["embedder"] == str(folder.resolve())
    assert scores(index) == scores(index, embedder=folder) == scores(TEXT, embedder=folder)
    with pytest.raises(ranker.InputError, match=r"holds the vectors of .*tiny.*--embed --embedder .*other"):
        scores(index, embedder=other)
    index.add(embed=True, embedder=other)
    assert scores(index) == scores(TEXT, embedder=other) != scores(TEXT, embedder=folder)


def test_another_preset_makes_all_vectors_again_and_the_old_serve_until_the_commit(folder, tmp_path, monkeypatch):
    other = shutil.copytree(folder, tmp_path / "other")
    train_again(other)
    monkeypatch.setitem(published.EMBEDDERS, "fast", named(folder, "embed"))
    monkeypatch.setitem(published.EMBEDDERS, "multilingual", named(other, "embed"))
    index, old, new = ranker.Index("index"), scores(TEXT, embedder=folder), scores(TEXT, embedder=other)
    index.add("a.md", embed=True, model="fast")
    passages, embedded, meanwhile = Embedder.passages, [], []

    def watched(self, texts):
        if self.spec == named(other, "embed") and texts[0] in TEXT:
            reader = ranker.Index("index")
            meanwhile.append((reader.info()["embedder"], scores(reader)))
            if len(meanwhile) == 2:
                raise KeyboardInterrupt
            embedded.extend(texts)
        return passages(self, texts)

    monkeypatch.setattr(embedding, "_BATCH", 1)
    monkeypatch.setattr(Embedder, "passages", watched)
    with pytest.raises(KeyboardInterrupt):
        index.add(embed=True, model="multilingual")
    assert scores(index) == old != new
    index.add(embed=True, model="multilingual")
    assert sorted(embedded) == sorted(TEXT.split("\n\n"))
    assert meanwhile == [(str(folder.resolve()), old)] * 4
    assert (index.info()["embedder"], scores(index)) == (str(other.resolve()), new)


def test_vectors_are_not_searched_once_the_model_in_a_folder_has_changed(folder, cli):
    rank = ("rank", "a dog", "--provider", "hybrid")
    assert cli("index", "add", "index", "a.md", "--embed", "--embedder", "tiny").returncode == 0
    train_again(folder)
    refused = cli(*rank, "--index", "index")
    assert refused.returncode == 2 and "tiny has changed since" in refused.stderr
    assert cli("index", "add", "index", "--embed").returncode == 0
    assert cli(*rank, "--index", "index").stdout == cli(*rank, "a.md", "--embedder", "tiny").stdout


def test_a_split_job_embeds_with_it_and_does_not_resume_with_another(folder, cli, tmp_path):
    job = ("batch", "split", "a.md", "--embed", "--embedder", "tiny", "--output", "out")
    assert cli(*job).returncode == 0
    rows = [json.loads(line) for file in (tmp_path / "out").rglob("*.jsonl") for line in file.read_text().splitlines()]
    assert [len(row["vector"]) for row in rows] == [8] * 3
    train_again(folder)
    refused = cli(*job)
    assert refused.returncode == 2 and "the model was" in refused.stderr


def test_a_model_that_runs_as_a_graph_imports_no_pytorch(folder):
    script = (
        "import ranker, sys; ranker.rank('a dog', 'pets', provider='hybrid', embedder='tiny');"
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
