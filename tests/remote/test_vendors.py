"""Where one service departs from the format that it shares, as its source or its documentation has it."""

import pytest

import ranker
from ranker.base.errors import TransportError
from tests.decisions.contract import QUESTION
from tests.remote.scripted import KEY, MARK, Response, honest, rerank

TEXTS = [f"Note {number} {MARK if number == 5 else 'is about the lid'}." for number in range(8)]


def best(**options):
    return ranker.rank(QUESTION, TEXTS, **options).blocks[0].text


@pytest.mark.parametrize(
    "said",
    [
        "prompt 0 has 2912 tokens; expected 1–2048 (input is never truncated)",
        "prompt 0 requires 2049 context tokens for scoring; model has 2048",
        "decision prompt exceeds the model context (input is never truncated)",
        "questions must contain 1–64 fields",
    ],
)
def test_a_window_that_overflows_ollama_is_halved(server, jev, said):
    server.answer = lambda sent: Response({"error": said}, 400) if len(sent.body["questions"]) > 3 else honest(sent)
    assert best(**jev) == TEXTS[5]


def test_ollamas_other_refusals_are_not_taken_for_overflow(server, jev):
    server.answer = Response({"error": 'question "q0": criteria must contain 2–26 candidates'}, 400)
    with pytest.raises(TransportError, match="26 candidates"):
        best(**jev)
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("error", "attempts", "remedy"),
    [
        ({"type": "insufficient_quota", "code": "insufficient_quota"}, 1, "add credit"),
        ({"type": "insufficient_quota", "code": None}, 1, "add credit"),
        ({"code": "project_spend_limit_exceeded"}, 1, "spending limit"),
        ({"type": "tokens", "code": "rate_limit_exceeded"}, 3, "limiting the rate"),
    ],
)
def test_spent_credit_is_not_retried_as_a_rate_limit_is(server, waits, error, attempts, remedy):
    server.answer = Response({"error": error | {"message": "No."}}, 429)
    with pytest.raises(TransportError, match=remedy):
        best(provider="openai", base_url=server.url, api_key=KEY)
    assert len(server.received) == attempts


def test_voyage_gets_only_the_fields_that_it_knows_and_batches_that_it_takes(server):
    def voyage(sent):
        for name in sent.body.keys() - {"query", "documents", "model", "top_k", "truncation"}:
            return Response({"detail": f"Argument '{name}' is not supported by our API"}, 400)
        if len(sent.body["documents"]) > 4:
            return Response({"detail": "The max allowed tokens per submitted batch is 100000."}, 400)
        return {"object": "list", "data": honest(sent)["results"], "usage": {"total_tokens": 9}}

    server.answer = voyage
    assert best(provider="rerank", base_url=server.url, model="rerank-2.5") == TEXTS[5]


def test_a_long_text_does_not_fail_a_tei_server_that_cuts_only_when_asked(server):
    refusal = {"error": "Input validation error: `inputs` must have less than 512 tokens. Given: 601"}
    server.answer = lambda sent: honest(sent) if sent.body.get("truncate") is True else Response(refusal, 422)
    assert best(provider="rerank", rerank_format="tei", base_url=server.url) == TEXTS[5]


def test_the_end_of_a_block_counts_although_tei_cuts_texts(server):
    def tei(sent):
        return rerank({"texts": [text[:510] for text in sent.body["texts"]]})

    server.answer, long = tei, "保証" * 500 + MARK
    ranking = ranker.rank(
        "How long?", ["The lid is blue.", long], provider="rerank", rerank_format="tei", base_url=server.url
    )
    assert (ranking.blocks[0].text, ranking.blocks[0].score) == (long, 8)
