"""`chat` against a real llama.cpp server on loopback, with the weights of `lm`'s tests. `.ci/llama` makes both."""

import contextlib
import json
import subprocess
from pathlib import Path

import httpx
import numpy as np
import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

import ranker
from tests.batch.jobs import wait_for
from tests.decisions import contract
from tests.extras.test_s3 import free_ports
from tests.remote.chat_servers import passage_in
from tests.remote.scripted import Server

FOLDER = Path(__file__).parents[2] / ".venv-llama"
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CLAIM, PASSAGES = "Are dogs allowed?", ["Yes, dogs are welcome.", "No dogs are allowed in the hotel."]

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


@pytest.fixture
def relay(options):
    """A server that passes requests on without its `withheld` fields, and keeps the `replies`."""

    def answer(request):
        body = {name: value for name, value in request.body.items() if name not in server.withheld}
        reply = httpx.post(options["base_url"] + request.path, json=body, trust_env=False, timeout=300)
        server.replies.append(reply.raise_for_status().json())
        return server.replies[-1]

    with Server() as server:
        server.answer, server.withheld, server.replies = answer, (), []
        server.options = options | {"provider": "local", "model": "fast", "reader": "chat:", "base_url": server.url}
        yield server


def assert_follows_its_input(served, own):
    """So small a model gives every text the same answer, so the numbers must agree far better than texts differ."""
    assert abs(np.subtract(served, own)).max() < 1e-3 < abs(np.subtract(*own)).max() / 10


def test_it_gives_the_numbers_of_lm_on_the_same_weights(options):
    question = {"pet": ranker.Choice("Which pet is it?", {"cat": None, "dog": None, "fish": None})}

    def numbers(state, **options):
        return list(ranker.decide(state, question, permutations=1, **options).choice("pet").probabilities.values())

    states = "The cat purrs.", "It is a fish, and swims in a bowl."
    own = [numbers(state, provider="lm", model=SMALL, threads=1) for state in states]
    assert_follows_its_input([numbers(state, **options) for state in states], own)


def test_as_a_reader_it_gives_each_passage_the_models_own_numbers(relay):
    verdict = ranker.check(CLAIM, PASSAGES, **relay.options)
    assert (verdict.scale, verdict.model.endswith("+chat:smollm2")) == ("estimate", True)
    tokenizer, model = (kind.from_pretrained(SMALL) for kind in (AutoTokenizer, AutoModelForCausalLM))

    def own(request):
        text = tokenizer.apply_chat_template(request.body["messages"], tokenize=False, continue_final_message=True)
        chances = model.float()(**tokenizer(text, return_tensors="pt")).logits[0, -1].detach().softmax(-1)
        listed = {tokenizer.decode(token): chances[token].item() for token in chances.topk(20).indices}
        spellings = (("A", "Yes", "yes"), ("B", "No", "no"), ("C", "Silent", "silent"))
        labels = np.array([sum(listed[token] for token in listed if token.strip() in some) for some in spellings])
        return labels / labels.sum()

    served = {hit.text: list(hit.probabilities.values()) for hit in verdict.blocks}
    assert_follows_its_input([served[passage_in(request)] for request in relay.received], [*map(own, relay.received)])
    # The second request found all that comes before its passage computed.
    assert relay.replies[1]["timings"]["cache_n"] > 3 * relay.replies[1]["timings"]["prompt_n"]


def test_without_log_probabilities_its_reply_is_held_to_the_labels(relay):
    relay.withheld = "logprobs", "top_logprobs"
    verdict = ranker.check(CLAIM, PASSAGES[:1], **relay.options)
    label = json.loads(relay.replies[-1]["choices"][0]["message"]["content"])["answer"]
    assert (verdict.scale, verdict.verdict) == ("relative", label.replace("silent", "unstated"))


def test_a_state_past_the_servers_length_is_refused(options):
    with pytest.raises(ranker.TransportError, match="too large"):
        ranker.decide("word " * 600, {"q": ranker.Noul("Is it?")}, **options)
