"""The remote providers against outsiders: jevcompat's mock server, and the vendors' own types."""

import json
import threading

import pydantic
import pytest
from jevcompat.mock import FAULTS, MockConfig, Running
from openai.types.decision import Decision as OpenAiReply
from openai.types.decision_create_params import DecisionCreateParams
from typesafe_sdk._schemas.models import SystemOneRequest, SystemOneResponse

from ranker.base.errors import ReplyError, TransportError
from ranker.decisions.questions import Choice
from ranker.pipeline.calls import decide, rank
from tests.decisions import contract
from tests.remote.conftest import no_real_service, server  # noqa: F401
from tests.remote.scripted import KEY, honest

CORRUPTING = {
    "xssi-200": "not valid JSON",
    "first-question-only": "'desk': the answer is missing",
    "nfd-keys": "'desk'.*exactly the 3 options",
    "extra-answer": "extra answer",
    "boolean-type": "'fault': its type is not noul",
    "nan": "NaN",
    "noul-range": "'fault'.*from 0 to 1",
    "choice-key-case": "'desk'.*exactly the 3 options",
    "choice-sum": "'desk'.*sum to 1",
    "choice-second": "'desk'.*highest probability",
    "legend-1-based": "'risk': its legend",
    "score-keys-1-based": "'risk'.*exactly the 3 levels",
    "score-sum": "'risk'.*sum to 0.8",
    "score-argmax": "'risk': its score",
    "confidence-over": "'desk'.*confidence is 1.5",
}
REFUSING = {"wrong-route": "404", "reject-jev-latest": "404", "no-null-description": "422"}


class Mock(Running):
    def __enter__(self):
        # The default pause between polls would make each shutdown take half a second.
        self.thread = threading.Thread(target=self.server.serve_forever, args=(0.005,), daemon=True)
        return super().__enter__()


@pytest.fixture(scope="module")
def mock():
    with Mock(MockConfig(key=KEY, busy_every=3)) as running:
        yield running


class TestJevOnTheMock(contract.DeciderContract, contract.JudgeContract):
    @pytest.fixture
    def options(self, mock):
        return {"provider": "jev", "base_url": mock.url, "api_key": KEY}


def test_ask_run_and_a_ranking_of_150_full_size_blocks(cli, mock):
    def command(*arguments, stdin=contract.STATE):
        done = cli(*arguments, "--provider", "jev", "--baseUrl", mock.url, stdin=stdin, env={"TYPESAFE_API_KEY": KEY})
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    assert 0 < command("ask", "Is a fault reported?") < 1
    questions = {name: question.to_dict() for name, question in contract.QUESTIONS.items()}
    response = command("run", "--questions", json.dumps(questions))
    assert (list(response["answers"]), response["scale"]) == (list(questions), "estimate")
    blocks = [(f"Clause {n} says that" + " the kettle is covered," * 70)[:1500] for n in range(150)]
    ranking = command("rank", contract.QUESTION, "--top", 0, "--retries", 5, stdin=json.dumps(blocks))
    assert (ranking["judged"], ranking["windows"], len({block["score"] for block in ranking["blocks"]})) == (
        150,
        4,
        150,
    )
    assert 0 < ranking["answered"] < 1


def test_255_options_pass(mock):
    pick = Choice("Which?", [f"option {n}" for n in range(255)])
    decision = decide("text", {"pick": pick}, provider="jev", base_url=mock.url, api_key=KEY)
    assert len(decision.choice("pick").probabilities) == 255


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_gives_a_clear_error_or_does_no_harm(fault):
    with Mock(MockConfig(faults=frozenset([fault]))) as faulty:
        options = {"provider": "jev", "base_url": faulty.url}
        if fault in CORRUPTING | REFUSING:
            with pytest.raises(
                ReplyError if fault in CORRUPTING else TransportError, match=(CORRUPTING | REFUSING)[fault]
            ):
                decide(contract.STATE, contract.QUESTIONS, **options)
        else:
            assert list(decide(contract.STATE, contract.QUESTIONS, **options).answers) == list(contract.QUESTIONS)


def send_every_kind(**options):
    decide(contract.STATE, contract.QUESTIONS, **options)
    decide(contract.JSON_STATE, contract.JSON_QUESTIONS, **options)
    decide(7, {"n": {"type": "score", "instructions": True, "levels": [1, 2]}}, **options)
    rank(contract.QUESTION, contract.TEXTS, **options)


def test_requests_fit_typesafes_types(server):  # noqa: F811
    send_every_kind(provider="jev", base_url=server.url)
    assert len(server.received) == 4
    for request in server.received:
        assert SystemOneRequest.model_validate(request.body, strict=True).model_dump(exclude_unset=True) == request.body
        SystemOneResponse.model_validate(honest(request))


def test_requests_fit_openais_types(server):  # noqa: F811
    def consumed(value):
        # Pydantic checks an Iterable only as it is read, and drops fields that it does not know.
        if isinstance(value, dict):
            return {name: consumed(item) for name, item in value.items()}
        return value if isinstance(value, str | bool) else [consumed(item) for item in value]

    send_every_kind(provider="openai", base_url=server.url)
    assert len(server.received) == 4
    params = pydantic.TypeAdapter(DecisionCreateParams)
    for request in server.received:
        assert consumed(params.validate_python(request.body)) == request.body
        OpenAiReply.model_validate(honest(request))
