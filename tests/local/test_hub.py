"""The hub's cache and its refusals, against a hub on loopback."""

import json
import shutil
import socket

import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers


@pytest.fixture
def nowhere():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unanswered.getsockname()[1]}"


def shard(folder):
    tensors = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    places = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(tensors)}
    for file in set(places.values()):
        save_file({name: tensor for name, tensor in tensors.items() if places[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))


def test_the_size_is_said_before_the_weights_are_fetched(ask):
    said = ask().stderr
    assert said.index("downloading model.safetensors of test/tiny (1 MB)") < said.index("model.safetensors:")


def test_weights_in_the_store_that_xet_shares_between_models_are_not_damaged(ask, hub):
    first = ask()
    blob = next(hub.downloads.rglob("model.safetensors")).resolve()
    stored = hub.downloads / "blobs" / "ab" / ("ab" * 32)
    stored.parent.mkdir(parents=True)
    blob.symlink_to(blob.rename(stored))
    shutil.rmtree(hub.graphs)
    again = ask()
    assert again.stdout == first.stdout and "downloading" not in again.stderr


def test_a_cached_model_that_lacks_optional_files_is_built_offline(ask, hub, nowhere):
    expected = ask().stdout
    for offline in ({"HF_HUB_OFFLINE": "1"}, {"HF_ENDPOINT": nowhere}):
        shutil.rmtree(hub.graphs)
        assert ask(**offline).stdout == expected


def test_offline_a_file_that_is_not_cached_is_not_said_to_be_absent(ask, hub):
    hub.cutting = True
    ask(status=3)
    assert "HF_HUB_OFFLINE" in ask(status=3, HF_HUB_OFFLINE="1").stderr


@pytest.mark.parametrize(
    ("refusal", "message"),
    [((401, "GatedRepo"), "is gated; accept its terms"), ((404, "RevisionNotFound"), "has no revision")],
)
def test_a_refusal_names_its_cause(ask, hub, refusal, message):
    hub.refusal = refusal
    assert message in ask(status=3).stderr


def test_a_sharded_model_scores_as_the_whole_one_does(ask, hub, tiny_model):
    whole = json.loads(ask(tiny_model).stdout)
    shard(tiny_model)
    assert json.loads(ask().stdout)["blocks"] == whole["blocks"]
    (tiny_model / "model-1.safetensors").unlink()
    assert "lacks model-1.safetensors, a shard" in ask(tiny_model, status=3).stderr


def test_one_module_imports_the_hubs_client(corpora):
    sources = [path for package in ("ranker", "splitters") for path in (corpora.parent / package).rglob("*.py")]
    importers = [path for path in sources if "huggingface_hub" in path.read_text("utf-8")]
    assert importers == [corpora.parent / "splitters" / "hub.py"]


def test_a_tokenizer_comes_through_the_same_downloader(cli, hub, tiny_model):
    words = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    words.save(str(tiny_model / "tokenizer.json"))

    def split():
        return cli("split", "--merge", 3, "--tokenizer", "test/tiny", stdin="a b\n\nc\n\nd", env=hub.env)

    hub.refusal = (401, "GatedRepo")
    assert "is gated" in split().stderr
    hub.refusal = None
    assert len(split().stdout.splitlines()) == 2
    hub.requests.clear()
    assert split().returncode == 0 and hub.requests == []
