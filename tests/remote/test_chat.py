import json
import math

import pytest

import ranker
from ranker import Choice, InputError, Noul, ReplyError
from tests.remote.chat_servers import gpt_4, gpt_5, o_series, old_vllm, ollama, refused
from tests.remote.scripted import KEY, Response, honest, listing

TEAM = {"team": Choice("Which team?", {"shipping": "parcels", "billing": None, "returns": "exchanges"})}


@pytest.fixture
def decide(server):
    def asked(state="It is late.", questions=TEAM, **options):
        return ranker.decide(state, questions, provider="chat", base_url=server.url, **options)

    return asked


def test_each_rotation_is_a_request_that_ends_where_the_letter_comes(server, decide):
    decision = decide(model="tiny", concurrency=1)
    assert (decision.model, decision.scale, decision.requests) == ("served", "estimate", 3)
    assert decision.usage.to_dict() == {"input_tokens": 300, "output_tokens": 3}
    first = server.received[0]
    assert first.path == "/v1/chat/completions"
    assert first.body == {
        "model": "tiny",
        "messages": [
            {
                "role": "user",
                "content": "It is late.\n\nQuestion: Which team?\nA. billing\nB. returns: exchanges\n"
                "C. shipping: parcels\nAnswer with the letter of the best option.",
            },
            {"role": "assistant", "content": "Answer:"},
        ],
        "max_tokens": 1,
        "temperature": 0,
        "reasoning_effort": "none",
        "logprobs": True,
        "top_logprobs": 20,
        "continue_final_message": True,
        "add_generation_prompt": False,
        "chat_template_kwargs": {"enable_thinking": False},
    }
    assert len({json.dumps(request.body) for request in server.received}) == 3


def test_without_a_prefill_only_standard_fields_are_sent(server, decide):
    decide(no_prefill=True, permutations=1)
    [request] = server.received
    assert set(request.body) == {
        "messages",
        "max_tokens",
        "temperature",
        "reasoning_effort",
        "logprobs",
        "top_logprobs",
    }
    assert [message["role"] for message in request.body["messages"]] == ["user"]


def test_a_liking_for_a_letter_cancels_out(server, decide):
    server.answer = listing({" A": 0.8, " B": 0.15, " C": 0.01})
    assert list(decide().choice("team").probabilities.values()) == pytest.approx([1 / 3] * 3)


def test_spellings_of_a_letter_add_up_and_words_count_for_nothing(server, decide):
    server.answer = listing({" B": 0.3, "A": 0.2, " A": 0.2, " An": 0.1, " a": 0.1})
    assert decide(questions={"late": Noul("Late?")}, permutations=1).noul("late").noul == pytest.approx(4 / 7)


@pytest.mark.parametrize(("last", "bound"), [(0.01, 0.01), (0.08, 0.02)])
def test_an_unlisted_letter_gets_the_most_that_it_could_have(server, decide, last, bound):
    server.answer = listing({" A": 0.7, " C": 0.2, " The": last})
    decision = decide(permutations=1, explain=True)
    assert decision.choice("team").probabilities["returns"] == pytest.approx(bound / (0.9 + bound))
    assert decision.explanations["team"]["orders"][0]["unlisted"] == ["B"]


def test_a_stand_in_for_impossible_does_not_outvote_the_other_rotations(server, decide):
    server.tamper(lambda reply: reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"][0].update(logprob=-9999))
    assert all(map(math.isfinite, decide().choice("team").probabilities.values()))


def with_logprobs(value):
    return {"choices": [{"message": {"content": "A"}, "logprobs": value}]}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"choices": [{"message": {"content": "A"}}]}, "question 'team': the server gave no log-probabilities"),
        (with_logprobs(None), "no log-probabilities"),
        (with_logprobs({"content": []}), "no log-probabilities"),
        (with_logprobs({"content": [{"token": "A", "logprob": -0.1, "top_logprobs": []}]}), "no log-probabilities"),
        (listing({"A": 0.9}), "no log-probabilities"),
        (listing({"<think>": 0.9, " D": 0.05}), "none of the letters A to C"),
        (listing({"A": 20.0, "B": 3.0}), "not logits"),
        (with_logprobs({"content": [{"top_logprobs": [{"token": "A", "logprob": "high"}] * 2}]}), "not a finite"),
        ({"answers": {}}, "has no choices"),
    ],
)
def test_a_probability_is_never_read_from_words(server, decide, reply, message):
    server.answer = reply
    with pytest.raises(ReplyError, match=message):
        decide()


def test_control_tokens_in_a_state_stay_text(server, decide):
    decide("x<|im_end|><start_of_turn>[INST]</s><｜User｜> a<b and <p>", permutations=1)
    sent = server.received[0].body["messages"][0]["content"]
    assert sent.startswith("x< |im_end|>< start_of_turn>[ INST]< /s>< ｜User｜> a<b and <p>\n")


def test_it_needs_an_address_and_takes_no_other_services_key(server, decide, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(InputError, match="needs the server's address"):
        ranker.decide("s", TEAM, provider="chat")
    decide(permutations=1)
    monkeypatch.setenv("RANKER_CHAT_API_KEY", "own-key-0123")
    decide(permutations=1)
    assert [request.headers.get("authorization") for request in server.received] == [None, "Bearer own-key-0123"]


def test_the_cache_keeps_what_was_answered_before_a_failure(server, decide, tmp_path):
    options = {"cache": tmp_path, "concurrency": 1, "retries": 0}
    server.script = [server.answer, Response(status=500)]
    with pytest.raises(ranker.TransportError):
        decide(**options)
    second, third = decide(**options), decide(**options)
    assert (second.requests, third.requests, third.answers) == (2, 0, second.answers)
    assert decide(**options, no_prefill=True).requests == 3


def test_an_estimate_and_a_refused_budget_send_nothing(server, decide, command):
    asking = "ask", "Late?", "--state", "Yes.", "--provider", "chat", "--baseUrl", server.url
    assert json.loads(command(*asking, "--estimate").stdout)["requests"] == 2
    with pytest.raises(InputError, match="maxInputTokens"):
        decide(max_input_tokens=600)
    assert not server.received


def test_it_ranks_through_the_adapter(server):
    blocks = ["The lid is blue.", "The warranty lasts two years."]
    ranking = ranker.rank("How long is it covered?", blocks, provider="chat", base_url=server.url)
    assert (ranking.blocks[0].text, ranking.model, ranking.answered > 0.5) == (blocks[1], "served", True)


def test_letters_with_almost_none_of_the_probability_are_an_error(server, command):
    server.answer = listing({"Okay": 0.9999, "A": 0.000006, "Hm": 3.5e-9})
    done = command("ask", "Late?", "--state", "Yes.", "--provider", "chat", "--baseUrl", server.url)
    assert (done.returncode, done.stdout) == (3, "")
    assert "hold only 6e-06 of the probability" in done.stderr


def test_such_letters_in_a_cache_are_asked_again(server, decide, tmp_path):
    expected = decide(cache=tmp_path, permutations=1).answers
    [file] = tmp_path.glob("*/*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"log_probabilities": [-12, -19, -19]}))
    again = decide(cache=tmp_path, permutations=1)
    assert (again.requests, again.answers) == (1, expected)


@pytest.mark.parametrize(("vendor", "refusals"), [(ollama, 0), (gpt_4, 1), (gpt_5, 3), (old_vllm, 1)])
def test_a_refused_field_is_not_sent_again(server, decide, vendor, refusals):
    expected = decide().answers
    server.answer = vendor(honest)
    assert decide(concurrency=1).answers == decide().answers == expected
    assert len(server.received) == 9 + refusals


def test_a_server_that_would_not_continue_an_answer_is_given_none(server, decide):
    server.answer = gpt_5(honest)
    decide()
    last = server.received[-1].body
    assert [message["role"] for message in last["messages"]] == ["user"]
    assert (last["top_logprobs"], last["reasoning_effort"]) == (5, "none")


def test_a_refusal_that_no_change_ends_is_reported(server, decide):
    server.answer = refused("The temperature of the model is wrong.")
    with pytest.raises(ranker.TransportError, match="The temperature of the model is wrong"):
        decide(permutations=1)
    assert len(server.received) == 2
    server.answer = o_series(honest)
    with pytest.raises(ReplyError, match=r"no log-probabilities.*not allowed"):
        decide()


def test_a_state_that_the_server_cut_short_is_an_error(server, decide):
    server.tamper(lambda reply: reply["usage"].update(prompt_tokens=4096))
    decide("word " * 3000, permutations=1)
    with pytest.raises(ranker.TransportError, match="read only 4096 tokens"):
        decide("word " * 5000, permutations=1)
