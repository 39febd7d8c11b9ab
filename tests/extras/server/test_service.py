"""Routes that need no process of their own."""

import jsonschema
import pytest
from starlette.testclient import TestClient

import ranker
from ranker.base.wordings import wordings_of
from ranker.mcp.service import McpOptions
from ranker.mcp.service import Service as Tools
from ranker.server.app import create_app
from ranker.server.options import ServerOptions
from ranker.server.service import Service
from tests.verdicts.literal import literal


def started(*paths, provider=literal, **options):
    service = Service(ServerOptions(**options), {"provider": provider}, list(map(str, paths)))
    return TestClient(create_app(service), base_url="http://localhost")


def schema_of(client, route, status="200"):
    document = client.get("/openapi.json").json()
    [operation] = document["paths"][f"/v1/{route}"].values()
    schema = operation["responses"][status]["content"]["application/json"]["schema"]
    return schema | {"components": document["components"]}


def check_shape(client, route, reply):
    """The reply is as the OpenAPI document says."""
    jsonschema.validate(reply, schema := schema_of(client, route))
    # A caller's block may stand for ours, so ours is checked apart.
    for block in reply.get("blocks", ()):
        jsonschema.validate(block, {"$ref": "#/components/schemas/Hit", "components": schema["components"]})


@pytest.mark.parametrize(
    ("route", "body", "fields"),
    [
        ("split", {"text": "Tea."}, "blocks skipped skippedSpans"),
        ("check", {"claim": "There is tea.", "text": "There is tea."}, "verdict probabilities blocks"),
        ("check", {"claim": "There is tea.", "text": "There is tea.", "each": True}, "supported counts claims"),
        ("rerank", {"query": "tea", "documents": ["Tea."]}, "id results meta model scale answered"),
        ("systemone", {"state": "a", "questions": {"q": {"type": "score", "criteria": ["b"]}}}, "answers calibrated"),
        ("models", None, "models"),
        ("info", None, "version provider model index maxBodyBytes maxBlocks maxJudged"),
        ("rank", {"question": 1}, "message detail"),
        ("rank", {"question": "tea", "blocks": ["Tea."] * 4}, "message detail"),
    ],
)
def test_the_schema_holds_each_reply_and_no_reply_that_lacks_a_field(route, body, fields):
    client = started(max_blocks=3)
    reply = client.request("POST" if body else "GET", f"/v1/{route}", json=body)
    validator = jsonschema.Draft202012Validator(schema_of(client, route, "200" if reply.is_success else "4XX"))
    validator.validate(whole := reply.json())
    for field in fields.split():
        assert not validator.is_valid({name: value for name, value in whole.items() if name != field}), field
        assert not validator.is_valid(whole | {field: [[]]}), field


def test_the_schema_says_which_fields_every_block_has():
    schemas = schema_of(started(), "split")["components"]["schemas"]
    assert {"id", "text", "offset", "start", "end", "line", "endLine", "kind"} <= set(schemas["Block"]["required"])


@pytest.mark.parametrize(("route", "field"), [("rank", "question"), ("find", "question"), ("check", "claim")])
def test_a_bad_question_is_refused_before_its_text_is_read(route, field):
    reply = started(max_blocks=1).post(f"/v1/{route}", json={field: " ", "text": "Tea.\n\nCake."})
    assert (reply.status_code, "empty" in reply.json()["message"]) == (422, True)


def test_a_whole_text_is_checked_as_in_python_and_within_the_limits():
    client, text, source = started(max_judged=3), "Thanks! The inn has a sauna and a pool.", "There is a pool."
    reply = client.post("/v1/check", json={"claim": text, "each": True, "text": source}).json()
    assert reply == ranker.check_each(text, source, provider=literal).to_dict()
    assert reply["claims"][0]["failed"] == ["The inn has a sauna"]
    for claim, status in ((text * 2, 413), (text * 300, 422), ("Thanks!", 422)):
        assert client.post("/v1/check", json={"claim": claim, "each": True, "text": source}).status_code == status


def test_further_wordings_reach_the_judge_over_http_and_mcp(tmp_path):
    heard = []

    class Listener:
        name, model, scale = "listener", "one", "estimate"

        def judge(self, question, blocks):
            heard.append(list(wordings_of(question)))
            return ranker.Judgment(scores=[0.5] * len(blocks), answered=0.5, scale="estimate")

    (tmp_path / "inn.md").write_text("Dogs stay free.")
    started(tmp_path, provider=Listener()).post("/v1/rank", json={"question": "hounds", "wordings": ["dogs"]})
    Tools([str(tmp_path)], McpOptions(), {"provider": Listener()}).search("hounds", wordings=["dogs"])
    assert heard == [["hounds", "dogs"]] * 2


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("rank", {"question": "sauna"}),
        ("locate", {"question": "sauna"}),
        ("find", {"question": "pool"}),
        ("check", {"claim": "There is a sauna."}),
        ("check", {"claim": "There is a sauna.", "each": True}),
    ],
)
def test_a_reply_names_what_went_unread_but_not_where_it_lies(tmp_path, route, body):
    (tmp_path / "inn.md").write_text("There is a pool.")
    (tmp_path / "broken.pdf").write_text("%PDF-1.4")
    reply = (client := started(tmp_path)).post(f"/v1/{route}", json=body)
    assert [one["source"] for one in reply.json()["unread"]] == ["broken.pdf"] and str(tmp_path) not in reply.text
    check_shape(client, route, reply.json())


def test_a_rerank_reply_names_the_fields_that_it_ignored():
    reply = started(provider="bm25").post("/v2/rerank", json={"query": "tea", "documents": ["Tea."], "topN": 1})
    assert reply.json()["meta"]["warnings"] == ["these fields were ignored: topN"]


def test_find_gives_every_passage_and_says_when_a_limit_stopped_it():
    body = {"question": "tea", "blocks": [f"Room {number} has tea." for number in range(8)]}
    assert (
        started().post("/v1/find", json=body).json() == ranker.find("tea", body["blocks"], provider=literal).to_dict()
    )
    cut = started(max_judged=6).post("/v1/find", json=body).json()
    assert (len(cut["blocks"]), cut["stopped"]) == (6, "limit")
