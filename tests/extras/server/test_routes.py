import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import ranker
from ranker.pipeline.options import GROUPS
from splitters.declared import flag
from tests.extras.server.test_service import check_shape

DOG = "Can I bring my dog?"


@pytest.mark.parametrize("name", ["rank", "locate"])
def test_a_ranking_is_the_commands_json(fast, command, hotel, name):
    flags = ("--provider", "local", "--model", "fast", "--top", 3, "--shortlist", 20, "--neighbours", 1, "--explain")
    printed = json.loads(command(name, DOG, *flags, stdin=hotel).stdout)
    served = fast.ask(f"/v1/{name}", question=DOG, text=hotel, top=3, shortlist=20, neighbours=1, explain=True)
    assert served == printed
    check_shape(fast.client, name, served)
    assert (served["provider"], len(served["blocks"])) == ("local", 3)


def test_a_verdict_is_the_librarys_json(fast):
    claim, text = "Dogs cost extra.", "Dogs stay free.\n\nBreakfast is at seven."
    expected = ranker.check(claim, text, provider="local", model="fast", top=1).to_dict()
    assert fast.ask("/v1/check", claim=claim, text=text, top=1) == expected
    check_shape(fast.client, "check", expected)
    assert fast.post("/v1/check", claim="When is breakfast?", text=text).status_code in (400, 422)


def test_split_gives_the_commands_lines(bm25, command, hotel):
    text = hotel + '\n\n<script>var a = {"b": 1};</script>\n'
    lines = command("split", "--maxBlockChars", 200, stdin=text).stdout.splitlines()
    served = bm25.ask("/v1/split", text=text, maxBlockChars=200)
    assert served["blocks"] == list(map(json.loads, lines))
    last = served["skippedSpans"][-1]
    assert "var a" in text[last["start"] : last["end"]]
    assert served["skipped"] == len(served["skippedSpans"])


def test_a_callers_fields_come_back_as_typed(bm25):
    fields = '"price":1.10,"serial":18446744073709551616,"odd":"\\ud800"'
    body = '{"question":"kettle","blocks":[{"id":7,"text":"A kettle \\ud800.","score":3,' + fields + "}]}"
    reply = bm25.client.post("/v1/rank", content=body)
    assert fields in reply.text
    assert (reply.json()["blocks"][0]["id"], reply.json()["blocks"][0]["inputScore"]) == (7, 3)


def test_text_is_never_read_as_a_path(bm25, corpora):
    path = str(corpora / "hotel.md")
    assert [block["text"] for block in bm25.ask("/v1/split", text=path)["blocks"]] == [path]
    assert [block["text"] for block in bm25.ask("/v1/split", blocks=[path])["blocks"]] == [path]


def test_the_operators_flags_are_defaults(serve, hotel):
    server = serve("--provider", "bm25", "--top", 2, "--granularity", "sentence")
    assert [".s" in hit["id"] for hit in server.ask("/v1/rank", question="room", text=hotel)["blocks"]] == [True] * 2
    asked = server.ask("/v1/rank", question="room", text=hotel, top=3, granularity="block", shortlist=None)
    assert [".s" in hit["id"] for hit in asked["blocks"]] == [False] * 3
    assert len(server.ask("/v2/rerank", query="room", documents=["A room. A room."] * 4)["results"]) == 4


def test_a_request_without_text_searches_the_index(indexed):
    expected = ranker.rank(DOG, ranker.Index(indexed.index), provider="local", model="fast", shortlist=20)
    assert indexed.ask("/v1/rank", question=DOG) == expected.to_dict()
    assert expected.blocks[0].source == "hotel.md"
    assert indexed.ask("/v1/rank", question=DOG, where={"source": "other.md"})["blocks"] == []
    assert indexed.ask("/v1/rank", question=DOG, text="No dogs.")["candidates"] == 1
    assert indexed.post("/v1/rank", question=DOG, shortlist=0).status_code == 413


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"question": DOG}, "no index"),
        ({"text": "a"}, "question"),
        ({"question": " ", "text": "a"}, "question is empty"),
        ({"question": DOG, "text": "a", "blocks": ["a"]}, "cannot be combined"),
        ({"question": DOG, "blocks": ["a", {"body": "b"}]}, "block 2"),
        ({"question": DOG, "text": "a", "top": "3"}, "top"),
        ({"question": DOG, "text": "a", "top": 10**30}, "top"),
        ({"question": DOG, "text": "a", "topK": 3}, "topK"),
        ({"question": DOG, "text": "a", "split": "word"}, "paragraph"),
        (
            {"question": DOG, "text": "a", "threshold": 0.5},
            "threshold 0.5 cannot apply to bm25's relative scores; use top",
        ),
        ({"question": DOG, "text": "a", "provider": "local"}, "only the provider bm25"),
        ({"question": DOG, "text": "a", "model": "fast"}, "only the model"),
    ],
)
def test_a_bad_request_says_what_is_wrong(bm25, body, said):
    reply = bm25.post("/v1/rank", **body)
    assert reply.status_code == 422
    assert said in reply.json()["message"]
    assert reply.json()["detail"][0]["loc"][0] == "body"


@pytest.mark.parametrize(
    "body",
    [b"", b"[]", b"{", b'{"top": NaN}', b"\xff", b"[" * 5000, b'{"\\ud800": 1}', b'{"top": ' + b"9" * 5000 + b"}"],
)
def test_a_body_that_is_no_request_is_refused(bm25, body):
    for route in ("/v1/rank", "/v1/split", "/v2/rerank", "/v1/systemone"):
        assert bm25.client.post(route, content=body).status_code == 422


def test_only_harmless_options_are_request_fields(bm25):
    offered = bm25.client.get("/openapi.json").json()["components"]["schemas"]["RankRequest"]["properties"]
    declared = {flag(field.name)[2:]: field for group in GROUPS for field in dataclasses.fields(group)}
    assert offered["shortlist"]["description"] == declared["shortlist"].metadata["help"]
    withheld = declared.keys() - offered.keys()
    assert {"tokenizer", "calibration", "log", "cache", "record", "baseUrl", "apiKey", "maxQuestionChars"} <= withheld
    for name in withheld | {"index", "paths", "maxBlocks", "max_block_chars"}:
        reply = bm25.post("/v1/rank", question=DOG, text="a", **{name: "not-for-echo"})
        assert (reply.status_code, "not-for-echo" in reply.text) == (422, False), name


def test_a_request_may_name_what_is_offered(fast):
    model = fast.client.get("/v1/info").json()["model"]
    for name in ("fast", model):
        assert fast.ask("/v1/rank", question=DOG, text="No dogs.", provider="local", model=name)["model"] == model


def test_clients_at_once_get_what_one_alone_gets(fast, hotel):
    def ask(number):
        return fast.ask("/v1/locate", question=DOG, text=hotel[number * 300 : number * 300 + 900])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(8))) == list(map(ask, range(8)))


def test_metrics_count_requests_and_tokens(fast):
    def figures():
        families = text_string_to_metric_families(fast.client.get("/metrics").text)
        return {(sample.name, *sample.labels.values()): sample.value for f in families for sample in f.samples}

    before = figures()
    tokens = fast.ask("/v1/rank", question=DOG, text="No dogs.")["usage"]["input_tokens"]
    tokens += fast.ask("/v2/rerank", query=DOG, documents=["No dogs."])["meta"]["tokens"]["input_tokens"]
    fast.post("/v1/rank")
    missing = fast.client.get("/no-such-route")
    grown = {name: value - before.get(name, 0) for name, value in figures().items()}
    assert grown["ranker_requests_total", "/v1/rank", "200"] == grown["ranker_requests_total", "/v1/rank", "422"] == 1
    assert grown["ranker_request_seconds_count", "/v1/rank"] == 1
    assert grown["ranker_input_tokens_total",] == tokens > 0
    assert "no-such-route" not in str(grown)
    assert (missing.status_code, missing.json()["detail"]["error_type"]) == (404, "not_found")
