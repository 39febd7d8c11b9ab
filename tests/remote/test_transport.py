import email.utils
import logging
import shutil
import socket
import ssl
import subprocess
import threading
import time
import traceback

import pytest

import ranker
from ranker.base.errors import InputError, ReplyError, TransportError
from ranker.decisions.questions import Noul
from ranker.pipeline.calls import decide
from ranker.providers.remote import endpoint
from ranker.providers.remote.transport import MOST_REPLY_BYTES
from tests.decisions.several import decide_each
from tests.remote.scripted import KEY, Response, Server, honest

ASKED = {"late": Noul("Is it late?")}


def ask(options, **more):
    return decide("The parcel is a week late.", ASKED, **options | more)


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_a_passing_failure_is_retried_with_growing_jittered_waits(server, jev, waits, status):
    server.script = [Response(status=status)] * 2
    assert ask(jev).usage.input_tokens == 100
    assert len(server.received) == 3
    assert 0.375 <= waits[0] < 0.5
    assert 0.75 <= waits[1] < 1


@pytest.mark.parametrize("status", [429, 529])
@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [
        ({"Retry-After": "20"}, 20, 21),
        ({"Retry-After": "0.25"}, 0.25, 0.275),
        ({"Retry-After": "20", "retry-after-ms": "100"}, 0.1, 0.11),
        ({"Retry-After": "in 30 s"}, 28, 31),
        ({"Retry-After": "-1"}, 0.375, 0.5),
        ({"Retry-After": "nan"}, 0.375, 0.5),
        ({"Retry-After": "soon"}, 0.375, 0.5),
    ],
)
def test_a_hint_replaces_the_backoff(server, jev, waits, status, headers, least, most):
    if headers["Retry-After"] == "in 30 s":
        headers = {"Retry-After": email.utils.formatdate(time.time() + 30, usegmt=True)}
    server.script = [Response(status=status, headers=headers)]
    ask(jev)
    [wait] = waits
    assert least <= wait <= most


def test_the_wait_really_passes(server, jev):
    server.script = [Response(status=429, headers={"Retry-After": "0.2"})]
    ask(jev)
    assert server.received[1].at - server.received[0].at >= 0.2


def test_retries_are_bounded_and_a_long_hint_is_not_waited_for(server, jev, waits):
    server.answer = Response({"error": "overloaded"}, 529, {"x-typesafe-request-id": "req_7"})
    with pytest.raises(TransportError, match=r"after 4 attempts, .* 529 \(overloaded, request req_7\)"):
        ask(jev, retries=3)
    server.answer = Response(status=429, headers={"Retry-After": "3600"})
    with pytest.raises(TransportError, match="wait of 3600 s"):
        ask(jev)
    assert (len(server.received), len(waits)) == (5, 3)


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (Response({"detail": {"error_type": "authentication_error", "message": "No."}}, 401), "No.*TYPESAFE_API_KEY"),
        (Response({"error": {"code": 402, "message": "Empty"}}, 402), "Empty.*add credit"),
        (Response({"detail": [{"msg": "Field required", "input": "too long"}]}, 422), r"\(Field required\); check"),
        (Response(b"not a decision model", 501), "not a decision model.*--model"),
        (Response(b"<html>Gone</html>", 404), "404; check --baseUrl"),
        (Response(status=500, headers={"x-should-retry": "false"}), "500"),
    ],
)
def test_a_lasting_refusal_is_explained_and_not_retried(server, jev, response, said):
    server.answer = response
    with pytest.raises(TransportError, match=said):
        ask(jev)
    assert len(server.received) == 1


@pytest.mark.parametrize("fault", [{"stall": 30}, {"trickle": 0.05}])
def test_a_stall_or_a_trickle_times_out(server, jev, fault):
    server.answer = lambda request: Response(honest(request), **fault)
    with pytest.raises(TransportError, match=r"timed out after 0.2 s.*--timeout"):
        ask(jev, timeout=0.2, retries=0)


def test_headers_that_never_end_time_out():
    def drip(listener):
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not done.wait(0.02):
                connection.sendall(b"z")

    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        with pytest.raises(TransportError, match="timed out"):
            ask(
                {"provider": "jev", "base_url": f"http://127.0.0.1:{listener.getsockname()[1]}"}, timeout=0.3, retries=0
            )
        done.set()


def test_a_cut_body_is_retried_and_never_read(server, jev, waits):
    def cut(request):
        return Response(honest(request), cut=True)

    server.script = [cut]
    assert ask(jev).noul("late").noul > 0
    server.answer = cut
    with pytest.raises(TransportError, match="cut short"):
        ask(jev)


def test_an_oversized_reply_is_refused(server, jev):
    server.answer = Response(b" " * (MOST_REPLY_BYTES + 1))
    with pytest.raises(ReplyError, match="larger than 16 MiB"):
        ask(jev)


def test_a_closed_port_is_a_transport_error(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(TransportError, match="could not be reached"):
            ask({"provider": "jev", "base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"})


def test_a_redirect_is_followed_only_within_the_host(server, jev):
    server.script = [Response(status=307, headers={"Location": "/moved/v1/systemone"})]
    ask(jev)
    assert server.received[1].headers["authorization"] == f"Bearer {KEY}"
    with Server() as other:
        server.answer = Response(status=307, headers={"Location": other.url + "/v1/systemone"})
        with pytest.raises(TransportError, match="another host"):
            ask(jev)
        assert other.received == []
    server.answer = Response(status=308, headers={"Location": "/v1/systemone"})
    with pytest.raises(TransportError, match="again and again"):
        ask(jev)


def test_concurrency_is_used_and_bounded(server, jev):
    server.answer = lambda request: Response(honest(request), stall=0.1)
    states = [f"state {n}" for n in range(9)]
    together = decide_each(states, ASKED, **jev, concurrency=3)
    assert server.most_busy == 3
    server.answer = honest
    assert together == [decide(state, ASKED, **jev) for state in states]


@pytest.mark.parametrize(
    "response",
    [
        Response({"error": f"bad key {KEY}"}, 401, {"x-request-id": KEY}),
        Response(("x" * 290 + KEY).encode(), 400),
        Response(f"<p>{KEY}</p>".encode()),
        Response({"answers": {"q0": {"type": KEY}}}),
        Response({"answers": {"q0": {"type": "noul", "noul": KEY}}}),
        Response({"answers": {"q0": {"type": "noul", "noul": 1}, KEY: {}}}),
    ],
)
def test_a_key_that_the_service_echoes_reaches_no_error_or_log(server, jev, response, caplog):
    server.answer = response
    with caplog.at_level(logging.INFO), pytest.raises((TransportError, ReplyError)) as raised:
        ask(jev)
    assert KEY[:9] not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_no_key_reaches_a_response_cache_or_recording(server, jev, tmp_path):
    server.tamper(lambda reply: reply.update(model=f"for {KEY}"))
    decision = ask(jev, cache=tmp_path / "cache", record=tmp_path / "recorded.jsonl")
    written = [path.read_text() for path in tmp_path.rglob("*.json*")]
    assert len(written) == 2
    assert KEY not in repr(decision) + "".join(written)


def test_flags_win_over_the_environment_and_a_broker_gets_only_its_own_token(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url + "/env/")
    monkeypatch.setenv("TYPESAFE_API_KEY", " env-key\n")
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "jev-1.13.0")
    ask({"provider": "jev"})
    ask({"provider": "jev", "base_url": server.url + "/v1", "api_key": KEY, "model": "other"})
    ask({"provider": "jev", "base_url": server.url, "api_key": KEY, "broker_url": server.url + "/broker"})
    ask({"provider": "jev", "broker_url": server.url + "/broker", "broker_token": "token"})
    ask({"provider": "openai", "base_url": server.url})
    assert [(sent.path, sent.headers.get("authorization"), sent.body["model"]) for sent in server.received] == [
        ("/env/v1/systemone", "Bearer env-key", "jev-1.13.0"),
        ("/v1/systemone", f"Bearer {KEY}", "other"),
        ("/broker/v1/systemone", None, "jev-1.13.0"),
        ("/broker/v1/systemone", "Bearer token", "jev-1.13.0"),
        ("/v1/decisions", None, "gpt-6-luna"),
    ]


def test_a_key_in_the_environment_selects_no_provider(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    with pytest.raises(InputError, match="bm25"):
        ask({})
    assert server.received == []


def test_a_hosted_service_takes_its_own_key_and_needs_one(monkeypatch):
    def resolved():
        hosted = {"127.0.0.1": "OPENROUTER_API_KEY"}
        return endpoint.Endpoint("https://127.0.0.1", str, None, hosted=hosted, variable="TYPESAFE_API_KEY")

    with pytest.raises(InputError, match="needs a key; set OPENROUTER_API_KEY or --apiKey"):
        resolved().check_key()
    monkeypatch.setenv("TYPESAFE_API_KEY", "general")
    monkeypatch.setenv("OPENROUTER_API_KEY", "own")
    assert resolved().key == "own"


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": KEY},
        {"base_url": "127.0.0.1:8000"},
        {"base_url": "http://127.0.0.1:port"},
        {"base_url": f"http://user:{KEY}@127.0.0.1"},
        {"api_key": f"{KEY}\nX-Other: 1"},
        {"api_key": f"{KEY}é"},
    ],
)
def test_an_unusable_address_or_key_is_refused_unquoted(server, jev, options):
    with pytest.raises(InputError) as raised:
        ask(jev, **options)
    assert KEY not in str(raised.value)
    assert server.received == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.parametrize("trusted_by", ["nobody", "the system", "SSL_CERT_FILE"])
def test_a_firms_own_certificate_is_believed_where_the_machine_trusts_it(tmp_path, monkeypatch, trusted_by):
    pem, key = tmp_path / "firm.pem", tmp_path / "firm.key"
    made = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=firm -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*made.split(), "-out", pem, "-keyout", key], check=True, capture_output=True)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    if trusted_by == "SSL_CERT_FILE":
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    elif trusted_by == "the system":
        # A test cannot add to the system's store, so OpenSSL is told that this is it.
        monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", lambda own: own.load_verify_locations(pem))
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Server()
    context.load_cert_chain(pem, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    options = {"provider": "rerank", "base_url": server.url.replace("http:", "https:"), "retries": 0}
    with server:
        if trusted_by == "nobody":
            with pytest.raises(TransportError, match="CERTIFICATE_VERIFY_FAILED"):
                ranker.rank("How long?", ["Two years."], **options)
        else:
            assert ranker.rank("How long?", ["Two years."], **options).windows == 1
