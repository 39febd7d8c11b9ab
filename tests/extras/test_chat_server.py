"""`chat` against a real llama.cpp server on loopback, with the weights of `lm`'s tests. `.ci/llama` makes both."""

import contextlib
import subprocess
from pathlib import Path

import httpx
import pytest

import ranker
from tests.batch.jobs import wait_for
from tests.decisions import contract
from tests.extras.test_s3 import free_ports

FOLDER = Path(__file__).parents[2] / ".venv-llama"
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.skipif(not (FOLDER / "smollm2.gguf").exists(), reason="run .ci/llama")


@pytest.fixture(scope="module")
def options():
    [port] = free_ports(1)
    command = [FOLDER / "bin" / "llama-server", "-m", FOLDER / "smollm2.gguf", "--alias", "smollm2", "-t", "1"]
    command += ["--host", "127.0.0.1", "--port", str(port), "-c", "512", "-np", "1", "--no-warmup"]
    # With its usual 16-bit cache, a number depends in the fourth place on what was asked before.
    command += ["-ctk", "f32", "-ctv", "f32", "-fa", "off"]

    def ready():
        assert server.poll() is None
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(ready)
            yield {"provider": "chat", "base_url": f"http://127.0.0.1:{port}", "concurrency": 1, "timeout": 300}
        finally:
            server.kill()


class TestContract(contract.DeciderContract):
    pass


def test_it_gives_the_numbers_of_lm_on_the_same_weights(options):
    asked = contract.STATE, {"desk": contract.QUESTIONS["desk"]}
    served = ranker.decide(*asked, **options, explain=True)
    own = ranker.decide(*asked, provider="lm", model=SMALL, threads=1, explain=True)
    assert served.model == "smollm2"
    # Order by order, since this model's liking for a letter makes the mean of all nearly even whatever is read.
    for theirs, ours in zip(*(each.explanations["desk"]["orders"] for each in (served, own)), strict=True):
        assert ours["probabilities"] != pytest.approx(dict.fromkeys(ours["probabilities"], 1 / 3), abs=2e-2)
        assert theirs["probabilities"] == pytest.approx(ours["probabilities"], abs=2e-3)


def test_a_state_past_the_servers_length_is_refused(options):
    with pytest.raises(ranker.TransportError, match="too large"):
        ranker.decide("word " * 600, {"q": ranker.Noul("Is it?")}, **options)
