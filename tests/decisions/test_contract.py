import pytest

from ranker.pipeline.calls import decide
from ranker.providers.catalog import Providers
from ranker.providers.options import ProviderOptions
from tests.decisions import contract


def by_length(state, questions):
    answers = {}
    for name, question in questions.items():
        if question.type == "noul":
            answers[name] = len(str(question.instructions)) % 97 / 100
        else:
            lengths = [len(str(outcome)) for outcome in question.to_dict()["criteria"]]
            answers[name] = [length / sum(lengths) for length in lengths]
    return answers


class TestBm25(contract.DeciderContract):
    @pytest.fixture
    def options(self):
        return {"provider": "bm25"}


class TestCustom(contract.DeciderContract, contract.JudgeContract):
    @pytest.fixture
    def options(self):
        return {"provider": by_length}


class TestStatic(contract.DeciderContract, contract.JudgeContract):
    @pytest.fixture
    def options(self, tmp_path):
        recording = {"provider": by_length, "record": tmp_path / "recorded.jsonl"}
        decide(contract.STATE, contract.QUESTIONS, **recording)
        decide(contract.JSON_STATE, contract.JSON_QUESTIONS, **recording)
        Providers(ProviderOptions(**recording)).judge()[0].judge(contract.QUESTION, contract.blocks_of(contract.TEXTS))
        return {"provider": "static", "recording": recording["record"]}
