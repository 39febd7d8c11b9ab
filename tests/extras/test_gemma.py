"""Gemma's own weights are gated, so its architectures run here with a few random ones."""

import httpx
import huggingface_hub
import pytest
from huggingface_hub import errors

import ranker
from tests.decisions import contract
from tests.extras.test_any_model import tiny, tiny_embedder


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RANKER_MODEL_CACHE", str(tmp_path_factory.mktemp("prepared")))
        yield


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    embedder = tiny_embedder(tmp_path_factory.mktemp("embedder"), "Gemma3TextModel", "mean", dense=True, chat=True)
    reader = tiny(tmp_path_factory.mktemp("reader"), "Gemma3ForCausalLM", chat=True)
    return {"provider": "gemma", "embedder": embedder, "reader": reader, "threads": 1, "precision": "f32"}


class TestContract(contract.DeciderContract, contract.JudgeContract):
    pass


def test_the_response_names_the_models_that_answered_and_claims_no_fit(options):
    decision = ranker.decide(contract.STATE, contract.QUESTIONS, **options)
    assert decision.model == f"{options['embedder']}+{options['reader']}"
    assert [len(part) for part in decision.details["revision"].split("+")] == [16, 16]
    assert decision.choice("desk").fit is None
    same = ranker.decide(contract.STATE, contract.QUESTIONS, **options | {"provider": "local"})
    assert same.answers == decision.answers


@pytest.mark.parametrize(
    ("kind", "status", "message"),
    [(errors.GatedRepoError, 401, "is gated; accept its terms"), (errors.HfHubHTTPError, 403, "HTTP 403")],
)
def test_a_model_that_cannot_be_had_is_an_error_and_no_other_is_tried(monkeypatch, kind, status, message):
    asked = set()

    def refuse(name, *arguments, **settings):
        asked.add(name)
        raise kind("no", response=httpx.Response(status, request=httpx.Request("GET", "http://127.0.0.1")))

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_url", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ranker.ProviderError, match=f"embeddinggemma-300m.*{message}.*no other model is used"):
        ranker.decide(contract.STATE, contract.QUESTIONS, provider="gemma")
    assert asked == {"google/embeddinggemma-300m"}
