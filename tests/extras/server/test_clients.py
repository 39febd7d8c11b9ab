import json
import os
import subprocess
import sys
import zlib

import cohere
import pytest
import typesafe_sdk

import ranker
from tests.remote import scripted

QUERY = "How long is the warranty?"
DOCUMENTS = ["The lid is blue.", "", "The warranty lasts two years.", '{"props":' + '{"a":[1,2,3]},' * 40 + "}"]
TICKET = "I was charged twice for my March invoice. Please send my money back today."
QUESTIONS = {
    "refund": {"type": "noul", "instructions": "Is the customer asking for money back?"},
    "team": {"type": "choice", "instructions": "Who takes it?", "criteria": {"bugs": None, "billing": "invoices"}},
    "anger": {"type": "score", "instructions": "How upset is the customer?", "criteria": ["calm", "upset", "furious"]},
}


def run(module, *arguments, cwd):
    environment = {**os.environ, "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, "-c", f"import sys; from {module[0]} import {module[1]} as f; sys.exit(f())"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True, cwd=cwd, env=environment)


def by_checksum(state, questions):
    """A provider for tests of a format. Any change in what it is asked changes its answer."""

    def chances(question, count):
        weights = [1 + zlib.crc32(f"{at} {state!a} {question!a}".encode()) % 100 for at in range(count)]
        return [weight / sum(weights) for weight in weights]

    def answer(question):
        if isinstance(question, ranker.Choice):
            return dict(zip(question.options, chances(question, len(question.options)), strict=True))
        return (
            chances(question, len(question.levels)) if isinstance(question, ranker.Score) else chances(question, 2)[0]
        )

    return {name: answer(question) for name, question in questions.items()}


@pytest.mark.parametrize("client", [cohere.Client, cohere.ClientV2])
def test_the_cohere_client_needs_only_another_address(fast, client):
    with client(api_key="unused", base_url=fast.url) as service:
        reply = service.rerank(model="rerank-v3.5", query=QUERY, documents=DOCUMENTS)
        best = service.rerank(model="rerank-v3.5", query=QUERY, documents=DOCUMENTS, top_n=1)
        with pytest.raises(cohere.UnprocessableEntityError, match="empty"):
            service.rerank(model="rerank-v3.5", query=" ", documents=DOCUMENTS)
    scores = [result.relevance_score for result in reply.results]
    assert sorted(result.index for result in reply.results) == [0, 1, 2, 3]
    assert scores == sorted(scores, reverse=True)
    assert [(result.index, result.relevance_score) for result in best.results] == [(2, scores[0])]
    assert (reply.model, reply.scale) == ("cross-encoder/ms-marco-MiniLM-L6-v2", "estimate")
    assert reply.answered > 0.5


def test_version_1_ranks_objects_and_returns_them(fast):
    documents = [{"text": "Kettle", "body": "The lid is blue."}, {"text": "Kettle", "body": "A two-year warranty."}]
    with cohere.Client(api_key="unused", base_url=fast.url) as service:
        reply = service.rerank(query=QUERY, documents=documents, rank_fields=["body"], return_documents=True)
    assert (reply.results[0].index, reply.results[0].document.body) == (1, "A two-year warranty.")
    assert fast.post("/v1/rerank", query=QUERY, documents=[{"body": "a"}]).status_code == 422


def test_a_long_document_is_read_to_its_end_unless_it_is_cut(fast):
    documents = ["The lid is blue.", "The kettle is steel. " * 100 + DOCUMENTS[2]]
    whole = fast.ask("/v2/rerank", query=QUERY, documents=documents)
    cut = fast.ask("/v2/rerank", query=QUERY, documents=documents, max_tokens_per_doc=50)
    assert (whole["results"][0]["index"], "warnings" in whole["meta"]) == (1, False)
    assert cut["answered"] < whole["answered"]
    assert cut["meta"]["tokens"]["input_tokens"] < whole["meta"]["tokens"]["input_tokens"] / 2
    assert "200 characters" in cut["meta"]["warnings"][0]


def test_bm25_scores_every_document(bm25):
    results = bm25.ask("/v2/rerank", query="warranty", documents=DOCUMENTS)["results"]
    assert [(result["index"], result["relevance_score"] > 0) for result in results] == [
        (2, True),
        (0, False),
        (1, False),
        (3, False),
    ]
    assert bm25.ask("/v2/rerank", query="warranty", documents=[])["results"] == []
    assert "no probabilities" in bm25.post("/v1/systemone", state=TICKET, questions=QUESTIONS).json()["message"]


def test_our_rerank_provider_works_against_it(fast):
    ranking = ranker.rank(QUERY, DOCUMENTS[::2], provider="rerank", base_url=fast.url)
    assert [hit.text for hit in ranking.blocks] == [DOCUMENTS[2], DOCUMENTS[0]]
    assert ranking.model == "cross-encoder/ms-marco-MiniLM-L6-v2"


def test_our_jev_provider_gets_the_local_decision_and_is_told_its_scale(balanced):
    local = ranker.decide(TICKET, QUESTIONS, provider="local")
    served = ranker.decide(TICKET, QUESTIONS, provider="jev", base_url=balanced.url, timeout=300)
    assert (served.model, served.scale, served.calibrated) == (local.model, "estimate", False)
    assert served.noul("refund").noul == pytest.approx(local.noul("refund").noul)
    assert served.choice("team").probabilities == pytest.approx(local.choice("team").probabilities)
    assert served.score("anger").score == pytest.approx(local.score("anger").score)
    ranking = ranker.rank(QUERY, DOCUMENTS[::2], provider="jev", base_url=balanced.url, timeout=300)
    assert (ranking.blocks[0].text, ranking.scale) == (DOCUMENTS[2], "estimate")


def test_the_typesafe_client_works_with_a_compressed_body(balanced):
    # The client compresses only bodies of a kilobyte or more.
    state = TICKET + " " * 1024
    with typesafe_sdk.TypeSafeClient(
        api_key="unused", base_url=balanced.url, compression="zstd", timeout=300
    ) as client:
        reply = client.system_one(state=state, questions=QUESTIONS)
        listed = [model.name for model in client.models.list().models]
    assert (reply.answers["team"].choice, reply.answers["refund"].noul > 0.5) == ("billing", True)
    assert reply.model in listed
    assert "jev" not in reply.model


def test_jevcompat_finds_it_conformant(serve, tmp_path):
    server = serve("--serverKey", "open-sesame", provider=by_checksum)
    done = run(("jevcompat.cli", "main"), "test", server.url, "--key", "open-sesame", "--json", "r.json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    report = json.loads((tmp_path / "r.json").read_text())
    # `calibrated` has no x_ prefix, since clients look for it under that name.
    assert {item["id"] for item in report["results"] if item["status"] == "fail"} == {"response.extensions"}


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(serve, indexed, tmp_path):
    server = serve("--index", indexed.index, "--shortlist", 20, "--maxJudged", 30, provider=by_checksum)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    flags = ("--checks", checks, "--max-examples", 25, "--seed", 1, "--phases", "examples,fuzzing")
    done = run(("schemathesis.cli", "schemathesis"), "run", f"{server.url}/openapi.json", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "Tested: 12" in done.stdout


def test_scores_lie_from_0_to_1_whatever_the_providers_scale(bm25, serve):
    documents = ["Warranty length: two years.", "A warranty.", *["The lid is blue."] * 30]
    results = bm25.ask("/v2/rerank", query="warranty length", documents=documents)["results"]
    assert 1 > results[0]["relevance_score"] > results[1]["relevance_score"] > results[2]["relevance_score"] == 0
    with scripted.Server() as service:
        relay = serve("--provider", "rerank", "--baseUrl", service.url)
        for given, expected in (([0.9, 0.2], [0.9, 0.2]), ([2.0, -900.0], [0.8808, 0.0])):
            service.script.append({"results": [{"index": n, "relevance_score": s} for n, s in enumerate(given)]})
            results = relay.ask("/v2/rerank", query="warranty", documents=documents[:2])["results"]
            assert [result["relevance_score"] for result in results] == pytest.approx(expected, abs=1e-4)


def test_rank_fields_are_read_in_the_order_given(fast):
    def score(document, **more):
        reply = fast.ask("/v1/rerank", query=QUERY, documents=[document], max_tokens_per_doc=9, **more)
        return reply["results"][0]["relevance_score"]

    document = {"body": "The lid is blue. " * 9, "title": DOCUMENTS[2]}
    title_first = score(document, rank_fields=["title", "body"])
    assert title_first == score(f"{document['title']}\n{document['body']}")
    assert title_first > score(document, rank_fields=["body", "title"])


@pytest.fixture
def typesafe(fast):
    with typesafe_sdk.TypeSafeClient(api_key="unused", base_url=fast.url, timeout=300) as client:
        yield client


def test_the_typesafe_client_gets_an_id_with_every_reply(typesafe):
    reply = typesafe.system_one(state=TICKET, questions={"team": QUESTIONS["team"]})
    with pytest.raises(typesafe_sdk.TypeSafeError) as refused:
        typesafe.system_one(state=" ", questions={"team": QUESTIONS["team"]})
    assert len({reply.request_id, refused.value.request_id, typesafe.models.list().request_id} - {None}) == 3


def test_an_image_is_refused_and_not_dropped(typesafe, fast):
    questions, image = {"team": QUESTIONS["team"]}, typesafe_sdk.Image(b"\x89PNG\r\n\x1a\n" + bytes(40))
    with pytest.raises(typesafe_sdk.TypeSafeError, match="reads only text"):
        typesafe.system_one(state=[TICKET, image], questions=questions)
    reply = fast.post("/v1/systemone", state="See x", questions=questions, assets={"x": {"data_base64": "AA=="}})
    assert reply.status_code == 422 and "reads only text" in reply.json()["message"]


@pytest.mark.parametrize("others", [{}, {"team": QUESTIONS["team"]}])
def test_a_question_with_one_outcome_gets_it(typesafe, others):
    only = {"desk": {"type": "choice", "criteria": {"billing": None}}, "mood": {"type": "score", "criteria": ["calm"]}}
    answers = typesafe.system_one(state=TICKET, questions=only | others).answers
    assert list(answers) == [*only, *others]
    desk, mood = answers["desk"], answers["mood"]
    assert (desk.choice, desk.probabilities, desk.confidence) == ("billing", {"billing": 1}, 1)
    assert (mood.score, list(mood.legend.values()), mood.confidence) == (0, ["calm"], 1)
