import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ranker
from ranker.models import published
from ranker.models.cores import allowed_cores
from ranker.models.graphs.graph import Graph
from ranker.models.runtime import Model, Tokens
from ranker.models.spec import GRAPH, ModelSpec
from ranker.models.store import _entry_name, prepare

BLOCKS = ["pets stay free", "breakfast"]


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)


def edit_config(folder, **changes):
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def rank_with(model, **options):
    return ranker.rank("a dog", BLOCKS, provider="local", model=model, **options)


def test_only_the_first_use_calls_the_hub(ask, hub):
    first = ask()
    assert json.loads(first.stdout)["revision"] == hub.commit
    assert "first use" in first.stderr and "model.safetensors" in first.stderr
    assert "no fitted scale" in first.stderr
    hub.requests.clear()
    assert ask().stdout == first.stdout
    assert hub.requests == []


def test_a_damaged_graph_and_a_damaged_download_mend_themselves(ask, hub):
    clean = ask().stdout
    flip_a_bit(next(hub.graphs.glob(f"*/{GRAPH}")))
    flip_a_bit(next(hub.downloads.rglob("model.safetensors")))
    mended = ask()
    assert mended.stdout == clean
    assert "mending" in mended.stderr and "downloading it again" in mended.stderr


def test_an_interrupted_download_fails_clearly_and_the_next_use_works(ask, hub):
    hub.cutting = True
    failed = ask(status=3)
    assert "could not be downloaded" in failed.stderr and failed.stdout == ""
    assert not list(hub.graphs.glob("*/"))
    hub.cutting = False
    assert len(json.loads(ask().stdout)["blocks"]) == 2


def test_processes_that_start_together_build_once(ask):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: ask(), range(3)))
    assert len({run.stdout for run in runs}) == 1
    assert sum("first use" in run.stderr for run in runs) == 1


def test_a_model_that_the_hub_lacks_is_named(ask):
    assert "test/absent" in ask("test/absent", status=3).stderr


def test_a_changed_folder_is_built_again(tiny_model, own_cache):
    spec = ModelSpec(str(tiny_model), None, "score")
    before = prepare(spec)
    flip_a_bit(tiny_model / "model.safetensors")
    assert prepare(spec).revision != before.revision


def test_another_architecture_runs_from_the_onnx_file_that_it_ships(tiny_model, own_cache, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    expected = rank_with(tiny_model, precision="float32")
    built = prepare(ModelSpec(str(tiny_model), None, "score", quantized=False))
    other = shutil.copytree(tiny_model, tmp_path / "other")
    edit_config(other, model_type="electra", architectures=["ElectraForSequenceClassification"])
    with pytest.raises(
        ranker.ProviderError, match=r"ElectraForSequenceClassification.*ships no onnx.*\[sentence-transformers\]"
    ):
        rank_with(other)
    shutil.copytree(built.folder, other / "onnx")
    assert rank_with(other).blocks == expected.blocks


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "pickled weights are never loaded"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut"), "damaged or incomplete"),
        (lambda f: (f / "config.json").write_text("{"), "damaged or incomplete"),
        (lambda f: (f / "config.json").unlink(), "no config.json"),
        (lambda f: (f / "vocab.txt").unlink(), "no tokenizer.json"),
        (lambda f: edit_config(f, architectures=["BertModel"]), "BertModel, which does not score"),
        (lambda f: edit_config(f, id2label=dict.fromkeys("012", "x")), "3 labels"),
    ],
)
def test_an_unusable_folder_is_refused_with_the_reason(tiny_model, own_cache, spoil, message):
    spoil(tiny_model)
    with pytest.raises(ranker.ProviderError, match=message):
        rank_with(tiny_model)


def test_a_cache_that_cannot_be_written_names_the_remedy(tiny_model, monkeypatch):
    monkeypatch.setenv("RANKER_MODEL_CACHE", str(tiny_model / "vocab.txt" / "graphs"))
    with pytest.raises(ranker.StorageError, match="RANKER_MODEL_CACHE"):
        rank_with(tiny_model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "fastest"}, "not a preset"),
        ({"model": "./missing"}, "not a preset"),
        ({"model": "fast", "revision": "main"}, "pins its own"),
        ({"model": "fast", "precision": "float16"}, "int8 or float32"),
        ({"model": "fast", "device": "cuda", "precision": "int8"}, "use --precision float32"),
    ],
)
def test_bad_model_options_are_refused_even_with_nothing_to_judge(options, message):
    with pytest.raises(ranker.InputError, match=message):
        ranker.rank("a dog", "", provider="local", **options)


def test_cuda_never_falls_back_to_the_cpu(monkeypatch):
    from ranker.models.backends import onnx_runtime

    monkeypatch.setattr(onnx_runtime.onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(ranker.InputError, match="onnxruntime-gpu"):
        rank_with("fast", device="cuda")


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_session_that_starts_without_cuda_is_refused(tiny_model, own_cache):
    from onnxruntime import get_available_providers

    if "CUDAExecutionProvider" in get_available_providers():
        pytest.skip("CUDA may really start here")
    # As with a missing driver, ONNX Runtime only warns, and starts on the CPU.
    with pytest.raises(ranker.ProviderError, match="could not start CUDA"):
        Model(ModelSpec(str(tiny_model), None, "score", quantized=False), "cuda")


def test_a_failure_on_the_device_is_an_error_and_not_a_move_to_the_cpu(tiny_model, own_cache, capsys):
    from onnxruntime.capi.onnxruntime_pybind11_state import EPFail

    class Failing:
        def __init__(self, session):
            self._session = session

        def __getattr__(self, name):
            return getattr(self._session, name)

        def run(self, *_):
            raise EPFail("CUDA failure 2: out of memory")

    model = Model(ModelSpec(str(tiny_model), None, "score"), "cpu")
    session = model._backend._session
    session._sess = Failing(session._sess)
    with pytest.raises(ranker.ProviderError, match="out of memory"):
        model.run([Tokens((2, 9, 3))], 1)
    assert capsys.readouterr().out == ""


def test_everyone_whom_the_umask_allows_can_read_a_cached_graph(tiny_model, own_cache):
    before = os.umask(0o022)
    try:
        folder = prepare(ModelSpec(str(tiny_model), None, "score")).folder
    finally:
        os.umask(before)
    modes = {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}
    assert f"{GRAPH}_data" in modes and set(modes.values()) == {0o644}


def test_weights_are_written_as_a_graph_is_built(tmp_path):
    graph = Graph(tmp_path / GRAPH, quantized=True)
    graph.linear("x", np.ones((300, 200), np.float32))
    assert (tmp_path / f"{GRAPH}_data").stat().st_size >= 300 * 200


def test_graphs_that_have_not_changed_keep_the_first_releases_cache_entries():
    specs = (published.CROSS_ENCODER, published.EMBEDDER, published.READER)
    assert [_entry_name(spec)[-16:] for spec in specs] == ["080dd34b5a432d2e", "3fef656e53edcc54", "dc195cba37c2d700"]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "6400000 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_cores_follow_affinity_and_quota(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert allowed_cores(tmp_path) == cores
