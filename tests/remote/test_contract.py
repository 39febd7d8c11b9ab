import pytest

from tests.decisions import contract


class TestJev(contract.DeciderContract, contract.JudgeContract):
    @pytest.fixture
    def options(self, jev):
        return jev


class TestOpenAi(contract.DeciderContract, contract.JudgeContract):
    @pytest.fixture
    def options(self, server):
        return {"provider": "openai", "base_url": server.url + "/v1"}


class TestChat(contract.DeciderContract, contract.JudgeContract):
    windows = 8

    @pytest.fixture
    def options(self, server):
        return {"provider": "chat", "base_url": server.url}


class TestRerank(contract.JudgeContract):
    @pytest.fixture(params=["cohere", "tei"])
    def options(self, server, request):
        return {"provider": "rerank", "base_url": server.url, "rerank_format": request.param}
