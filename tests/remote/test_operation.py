import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ranker.base.errors import InputError, StorageError
from ranker.decisions.questions import Noul
from ranker.pipeline.calls import adecide, arank, decide, locate, rank
from ranker.pipeline.ranker import Ranker
from ranker.providers.remote.cache import Replies
from ranker.providers.remote.decider import Answered
from ranker.providers.spending import Estimate
from tests.decisions.contract import QUESTION, QUESTIONS, STATE
from tests.decisions.several import decide_each
from tests.remote.scripted import KEY, MARK, Response, honest

TEXT = "\n\n".join(f"Part {n} is here. The {MARK if n == 90 else 'lid shines'} for a while." for n in range(100))


def test_the_cache_is_keyed_by_service_model_prompt_and_text(server, jev, tmp_path):
    jev["cache"] = tmp_path
    first = decide(STATE, QUESTIONS, **jev)
    again = decide(STATE, QUESTIONS, **jev | {"api_key": None})
    assert (again.answers, again.model, again.scale) == (first.answers, first.model, first.scale)
    assert (len(server.received), again.usage.input_tokens) == (1, 0)
    decide(STATE, QUESTIONS | {"fault": Noul("Is it new?")}, **jev)
    decide(STATE + "!", QUESTIONS, **jev)
    decide(STATE, QUESTIONS, **jev, model="jev-1.13.0")
    decide(STATE, QUESTIONS, **jev | {"base_url": server.url + "/other"})
    assert [len(sent.body["questions"]) for sent in server.received] == [3, 1, 3, 3, 3]


@pytest.mark.parametrize("provider", ["jev", "rerank"])
def test_a_cached_ranking_pays_only_for_new_blocks(server, tmp_path, provider):
    options = {"provider": provider, "base_url": server.url, "cache": tmp_path}
    first = rank(QUESTION, TEXT, **options)
    server.received.clear()
    again = rank(QUESTION, TEXT, **options, max_input_tokens=0)
    assert (again.blocks, again.answered, again.windows, server.received) == (first.blocks, first.answered, 0, [])
    rank(QUESTION, "A new start.\n\n" + TEXT, **options)
    sent = server.received[0].body
    assert len(sent.get("questions") or sent["documents"]) == 1


def test_a_damaged_entry_is_asked_again_and_a_newer_one_is_refused(server, jev, tmp_path):
    first = decide(STATE, QUESTIONS, **jev, cache=tmp_path)
    entries = list(tmp_path.rglob("*.json"))
    for entry, damage in zip(entries, ['{"vers', "[]", '{"version": 1, "answer": 7}'], strict=True):
        entry.write_text(damage)
    assert decide(STATE, QUESTIONS, **jev, cache=tmp_path) == first
    entries[0].write_bytes(entries[0].read_bytes().replace(b"jev", b"j\xffv"))
    entries[1].write_text("[" * 100_000)
    assert decide(STATE, QUESTIONS, **jev, cache=tmp_path).answers == first.answers
    entries[0].write_text('{"version": 2}')
    with pytest.raises(StorageError, match="newer release"):
        decide(STATE, QUESTIONS, **jev, cache=tmp_path)


def test_a_cache_from_the_first_release_is_still_read():
    subject = [("jev", "http://127.0.0.1/v1/systemone", "m"), STATE]
    replies = Replies(Path(__file__).parent / "cache-v1", subject, [QUESTIONS["fault"].to_dict()], read_only=True)
    replies.load(Answered, lambda position, entry: None)
    assert replies.known[0].answer == {"type": "noul", "noul": 0.97}


def test_a_cache_that_cannot_be_made_costs_no_request(server, jev, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="cannot keep a cache"):
        decide(STATE, QUESTIONS, **jev, cache=tmp_path / "file")
    assert server.received == []


def test_processes_may_share_a_cache(cli, server, tmp_path):
    def run(_):
        done = cli("rank", QUESTION, "--provider", "jev", "--baseUrl", server.url, "--cache", tmp_path, stdin=TEXT)
        assert done.stderr == ""
        return json.loads(done.stdout)

    with ThreadPoolExecutor(3) as pool:
        rankings = list(pool.map(run, range(3)))
    last = run(None)
    assert all(ranking["blocks"] == last["blocks"] for ranking in rankings)
    assert last["windows"] == 0
    assert len([path for path in tmp_path.rglob("*") if path.is_file()]) == 101


@pytest.mark.parametrize("provider", ["jev", "openai", "rerank"])
@pytest.mark.parametrize("name", ["rank", "locate"])
def test_an_estimate_counts_what_is_then_sent_and_leaves_no_trace(command, server, name, provider):
    arguments = (name, QUESTION, "--provider", provider, "--baseUrl", server.url, "--cache", "kept", "--record", "r")
    estimate = json.loads(command(*arguments, "--estimate", stdin=TEXT).stdout)
    assert (server.received, list(Path().iterdir())) == ([], [])
    assert json.loads(command(*arguments, stdin=TEXT).stdout)["windows"] == estimate["requests"]
    assert estimate["requests"] == len(server.received)
    sent = sum(int(request.headers["content-length"]) / 3 + 270 for request in server.received)
    assert estimate["input_tokens"] == pytest.approx(sent, rel=0.05)


def test_an_estimate_of_several_states_meets_no_threshold(command, server):
    remote = ("--provider", "jev", "--baseUrl", server.url)
    done = command("ask", "Is it?", *remote, "--state", "a", "--state", "b", "--threshold", 0.9, "--estimate")
    assert (done.returncode, json.loads(done.stdout)["requests"], server.received) == (0, 2, [])


def test_a_calibration_is_checked_before_sending_and_the_log_holds_only_real_answers(server, jev, tmp_path):
    asked, log, path = {"fault": QUESTIONS["fault"]}, tmp_path / "log.jsonl", tmp_path / "calibration.json"
    stored = {"format": "noulrank-calibration", "version": 1, "kind": "decision", "passed": True}
    origin = {"provider": "jev", "model": "jev-1.14.0", "requestedModel": "jev-latest"}
    scaled = {"question": asked["fault"].to_dict(), "scaling": {"temperature": 2}}
    path.write_text(json.dumps(stored | origin | {"questions": [scaled]}))
    options = jev | {"calibration": path, "log": log}
    with pytest.raises(InputError, match="was fitted for the question"):
        decide(STATE, QUESTIONS, **options)
    Ranker.of(options, Estimate()).decide(STATE, asked)
    assert (server.received, log.exists()) == ([], False)
    server.tamper(lambda reply: reply["answers"]["q0"].update(noul=0.9))
    decisions = decide_each(["first", "second"], asked, **options)
    assert [decision.noul("fault").noul for decision in decisions] == pytest.approx([0.75, 0.75], abs=1e-4)
    assert [json.loads(line)["state"] for line in log.read_text().splitlines()] == ["first", "second"]


@pytest.mark.parametrize("provider", ["jev", "rerank"])
def test_a_plan_over_the_budget_sends_nothing(server, provider):
    with pytest.raises(InputError, match="--maxInputTokens 1500"):
        rank(QUESTION, TEXT, provider=provider, base_url=server.url, window_blocks=5, max_input_tokens=1500)
    assert server.received == []


def test_the_budget_holds_over_both_steps_of_locate(server, jev):
    server.tamper(lambda reply: reply.pop("usage"))
    rank(QUESTION, TEXT, **jev)
    first_step = sum(-(-int(request.headers["content-length"]) // 3) + 270 for request in server.received)
    server.received.clear()
    with pytest.raises(InputError, match="--maxInputTokens"):
        locate(QUESTION, TEXT, **jev, max_input_tokens=first_step + 100)
    assert len(server.received) == 3


def test_the_budget_learns_when_a_service_counts_more_than_was_estimated(server, jev):
    server.tamper(lambda reply: reply["usage"].update(input_tokens=1000))
    with pytest.raises(InputError, match="after 2000 so far"):
        decide_each(list("abcd"), {"q": Noul("Is it?")}, **jev, concurrency=1, max_input_tokens=2500)
    assert len(server.received) == 2


def test_async_calls_leave_the_loop_free(server, jev):
    expected = [rank(QUESTION, TEXT, **jev), decide(STATE, QUESTIONS, **jev)]

    async def both():
        loop = asyncio.get_running_loop()

        def answer(request):
            # This returns only if the loop runs while the request is under way.
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result(5)
            return honest(request)

        server.answer = answer
        return await asyncio.gather(
            arank(QUESTION, TEXT, **jev, retries=0), adecide(STATE, QUESTIONS, **jev, retries=0)
        )

    assert asyncio.run(both()) == expected


def test_a_cancelled_task_sends_nothing_more(server, jev):
    server.answer = lambda request: Response(honest(request), stall=0.1)

    async def cancelled():
        task = asyncio.create_task(arank(QUESTION, TEXT, **jev, window_blocks=1, concurrency=1))
        while not server.received:
            await asyncio.sleep(0.005)
        task.cancel()

    asyncio.run(cancelled())
    time.sleep(0.2)
    assert len(server.received) < 10


@pytest.mark.parametrize(
    ("provider", "address", "variable"),
    [
        ("jev", "baseUrl", "TYPESAFE_API_KEY"),
        ("jev", "brokerUrl", "AUX4_INFERENCE_BROKER_TOKEN"),
        ("openai", "baseUrl", "OPENAI_API_KEY"),
    ],
)
@pytest.mark.parametrize("name", ["ask", "rank"])
def test_a_found_config_cannot_send_an_environment_key_to_its_own_address(
    command, server, monkeypatch, name, provider, address, variable
):
    monkeypatch.setenv(variable, KEY)
    Path("config.json").write_text(json.dumps({"config": {"s": {"provider": provider, address: server.url}}}))
    arguments = (name, "Is it?", "--config", "s")
    found = command(*arguments, stdin="text")
    assert found.stderr.count(f"{variable} is not sent") == 1
    command(*arguments, "--configFile", "config.json", stdin="text")
    command(*arguments, f"--{address}", server.url, stdin="text")
    assert [sent.headers.get("authorization") for sent in server.received] == [None, *[f"Bearer {KEY}"] * 2]


@pytest.mark.parametrize(
    "response", [Response({"error": KEY}, 401), Response({"error": KEY}, 529), Response(f"<p>{KEY}".encode())]
)
def test_the_command_exits_with_3_and_prints_no_key(command, server, response):
    server.answer = response
    remote = ("--provider", "jev", "--baseUrl", server.url, "--apiKey", KEY, "--retries", 0)
    done = command("ask", "Is it?", *remote, "--threshold", 0.5, stdin="text")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (3, "", 1)
    assert KEY not in done.stderr


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ({"provider": "jev", "base_url": ""}, "--baseUrl"),
        ({"provider": "jev", "broker_url": ""}, "--brokerUrl"),
        ({"provider": "jev", "broker_token": KEY}, "--brokerUrl"),
        ({"provider": "openai", "base_url": ""}, "--baseUrl"),
        ({"provider": "openai", "broker_url": "http://127.0.0.1:1"}, "--brokerUrl"),
    ],
)
def test_a_half_given_address_never_falls_back_to_the_usual_one(server, monkeypatch, options, flag):
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(InputError, match=flag):
        decide("text", {"q": Noul("Is it?")}, **options)
    assert not server.received


def test_half_a_surrogate_pair_is_not_sent(server, jev):
    decide("caf\udce9 😀 \\ud83d", {"q": Noul("Is it?")}, **jev)
    assert server.received[0].body["state"] == "caf\ufffd 😀 \\ud83d"


def test_decide_estimates_without_sending(command, server):
    request = json.dumps({"state": "text", "questions": {"q": Noul("Is it?").to_dict()}})
    done = command("decide", "--request", request, "--provider", "jev", "--baseUrl", server.url, "--estimate")
    assert (json.loads(done.stdout)["requests"], server.received) == (1, [])
