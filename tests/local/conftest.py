"""A tiny BERT with random weights, and a hub on loopback that serves it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

COMMIT = "c0ffee00" * 5
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "pets", "stay", "free", "dog", "breakfast"]


@pytest.fixture
def tiny_model(tmp_path):
    folder = tmp_path / "tiny"
    folder.mkdir()
    width, layer = 8, "bert.encoder.layer.0"
    matrices = {"bert.pooler.dense": (width, width), "classifier": (1, width)}
    for part in ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"):
        matrices[f"{layer}.{part}"] = (width, width)
    matrices |= {f"{layer}.intermediate.dense": (16, width), f"{layer}.output.dense": (width, 16)}
    for part in ("bert.embeddings", f"{layer}.attention.output", f"{layer}.output"):
        matrices[f"{part}.LayerNorm"] = (width,)
    shapes = {f"{name}.weight": shape for name, shape in matrices.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in matrices.items()}
    for name, rows in (("word", len(WORDS)), ("position", 40), ("token_type", 2)):
        shapes[f"bert.embeddings.{name}_embeddings.weight"] = (rows, width)
    random = np.random.default_rng(0)
    save_file({n: random.normal(size=s).astype(np.float32) for n, s in shapes.items()}, folder / "model.safetensors")
    config = {
        "architectures": ["BertForSequenceClassification"],
        "model_type": "bert",
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 32,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    return folder


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        if self.server.refusal:
            self.send_response(self.server.refusal[0])
            self.send_header("X-Error-Code", self.server.refusal[1])
            self.send_header("Content-Length", "0")
            self.end_headers()
            return b""
        file = self.server.folder / self.path.split("/", 5)[-1]
        found = self.path.startswith("/test/tiny/resolve/") and file.is_file()
        content = file.read_bytes() if found else b""
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", str(len(content)))
        if found:
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        elif not self.path.endswith("tokenizer_config.json"):  # As some mirrors do, this one gets a bare 404.
            self.send_header("X-Error-Code", "EntryNotFound" if "/test/tiny/" in self.path else "RepoNotFound")
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        cut = self.server.cutting and self.path.endswith(".safetensors")
        self.wfile.write(content[:100] if cut else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_model, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.folder, server.requests, server.cutting, server.refusal = tiny_model, [], False, None
    server.commit, server.downloads, server.graphs = COMMIT, tmp_path / "downloads", tmp_path / "graphs"
    server.env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HUB_CACHE": str(server.downloads),
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "TQDM_POSITION": "-1",  # Shows the client's progress bar without a terminal.
        "RANKER_MODEL_CACHE": str(server.graphs),
    }
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def ask(cli, hub):
    def run(model="test/tiny", status=0, **env):
        blocks = json.dumps(["pets stay free", "breakfast"])
        done = cli("rank", "a dog", "--provider", "local", "--model", model, stdin=blocks, env=hub.env | env)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RANKER_MODEL_CACHE", str(tmp_path / "graphs"))
