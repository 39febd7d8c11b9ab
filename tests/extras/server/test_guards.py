import gzip
import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

import ranker
from ranker.server.app import refusal_for
from ranker.server.bodies import zstd

BODY = {"question": "dog", "text": "No dogs."}
LIMITS = ("--maxBodyBytes", 20_000, "--maxBlocks", 100, "--maxJudged", 5, "--bodyTimeout", 1)
PACKERS = {"gzip": gzip.compress, "zstd": zstd.compress}


@pytest.fixture(scope="module")
def limited(serve_for_all):
    return serve_for_all("--model", "fast", *LIMITS)


def connect(server):
    address = httpx.URL(server.url)
    return socket.create_connection((address.host, address.port), timeout=60)


def head(length):
    return f"POST /v1/rank HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--host", "0.0.0.0"), "RANKER_SERVER_KEY"),
        (("--host", "::"), "--noKey"),
        (("--host", ""), "--noKey"),
        (("--apiKey", "hush-hush"), "--serverKey"),
        (("--serverKey", "hush-hush", "--noKey"), "contradicts"),
        (("--serverKey", "hush-hush é"), "ASCII"),
        (("--serverKey", ""), "ASCII"),
        (("--index", "no-such-index"), "no-such-index"),
        (("--threshold", 0.5), "relative"),
    ],
)
def test_it_does_not_start_with_unsafe_or_unusable_flags(command, monkeypatch, flags, said):
    monkeypatch.setenv("RANKER_SERVER_KEY", "")
    done = command("serve", "--port", 0, "--provider", "bm25", *flags)
    assert done.returncode == 2
    assert said in done.stderr
    assert "listening" not in done.stderr
    assert "hush-hush" not in done.stderr


def test_it_listens_on_loopback_and_reports_a_taken_port(cli, bm25):
    assert httpx.URL(bm25.url).host == "127.0.0.1"
    done = cli("serve", "--provider", "bm25", "--port", httpx.URL(bm25.url).port)
    assert (done.returncode, "choose another" in done.stderr) == (2, True)


def test_a_model_that_cannot_load_stops_the_server(cli, tmp_path):
    done = cli("serve", "--port", 0, "--model", tmp_path)
    assert done.returncode in (2, 3)
    assert "ranker: ready" not in done.stderr
    assert str(tmp_path) in done.stderr


def test_a_missing_extra_names_its_install_command():
    code = "import sys; sys.modules['uvicorn'] = None; from ranker.cli.main import main; sys.exit(main(['serve']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[server]"' in done.stderr) == (2, True)


def test_it_is_healthy_but_not_ready_until_the_models_are_loaded():
    from starlette.testclient import TestClient

    from ranker.server.app import create_app
    from ranker.server.options import ServerOptions
    from ranker.server.service import Service

    client = TestClient(create_app(service := Service(ServerOptions(), {"provider": "bm25"})))
    assert (client.get("/health").status_code, client.get("/ready").status_code) == (200, 503)
    assert (client.head("/health").status_code, client.head("/ready").status_code) == (200, 503)
    service.warm_up()
    assert client.get("/ready").status_code == 200


def test_the_key_guards_all_but_the_probes_and_the_page(keyed):
    paths = keyed.client.get("/openapi.json").json()["paths"]
    guarded = [(method, path) for path in paths for method in paths[path] if path not in ("/health", "/ready")]
    assert len(guarded) == 10
    for method, path in [*guarded, ("get", "/metrics")]:
        for sent in (b"", b"Bearer", b"Bearer open-sesam", b"Basic open-sesame", "Bearer ö".encode()):
            reply = keyed.client.request(method, path, headers={"Authorization": sent} if sent else {})
            assert (reply.status_code, reply.json()["detail"]["error_type"]) == (401, "authentication_error")
        assert keyed.client.request(method, path, headers={"Authorization": "bearer open-sesame"}).status_code != 401
    assert {keyed.client.get(path).status_code for path in ("/", "/page.js", "/health", "/ready")} == {200}
    assert "open-sesame" not in "".join(keyed.log)


def test_other_sites_cannot_use_a_server_without_a_key(bm25, serve):
    def status(server, **headers):
        return server.client.post("/v1/rank", content=json.dumps(BODY), headers=headers).status_code

    assert {status(bm25, Host=host) for host in ("localhost:1", "127.0.0.1", "[::1]:8000")} == {200}
    assert {status(bm25, Host=host) for host in ("site.example", "localhost.example:80", "127.0.0.1.example")} == {403}
    assert status(bm25, Origin="http://site.example", **{"Content-Type": "text/plain"}) == 403
    assert status(serve("--provider", "bm25", "--noKey"), Host="site.example") == 200


@pytest.mark.parametrize("encoding", PACKERS)
def test_a_compressed_body_is_held_to_the_limit_after_decompression(limited, encoding):
    def post(data):
        return limited.client.post("/v1/rank", content=data, headers={"Content-Encoding": encoding})

    pack, body = PACKERS[encoding], json.dumps(BODY).encode()
    assert post(pack(body.ljust(20_000))).json() == limited.ask("/v1/rank", **BODY)
    assert post(pack(body[:9]) + pack(body[9:])).status_code == 200
    assert post(pack(body.ljust(20_001))).status_code == 413
    assert post(pack(b" " * 10**7)).status_code == 413
    assert {post(data).status_code for data in (body, pack(body)[:-5])} == {400}


def test_an_unknown_encoding_is_refused(limited):
    reply = limited.client.post("/v1/rank", json=BODY, headers={"Content-Encoding": "br"})
    assert (reply.status_code, reply.headers["Accept-Encoding"]) == (415, "gzip, zstd")


def test_a_large_body_is_refused_with_or_without_its_length(limited):
    assert limited.client.post("/v1/rank", content=iter([b" " * 9000] * 3)).status_code == 413
    with connect(limited) as connection:
        connection.sendall(head(10**12))
        assert connection.recv(12).endswith(b"413")


@pytest.mark.parametrize(("route", "status"), [("/v1/rank", 413), ("/v1/typo", 404)])
def test_a_client_that_sends_everything_before_it_reads_gets_its_refusal(bm25, route, status):
    address = httpx.URL(bm25.url)
    with closing(HTTPConnection(address.host, address.port, timeout=60)) as connection:
        connection.request("POST", route, b" " * 30_000_000, {"Connection": "close"})
        assert connection.getresponse().status == status


def test_a_body_that_stalls_gives_up_its_place(limited):
    with connect(limited) as connection:
        connection.sendall(head(100) + b"{")
        assert connection.recv(12).endswith(b"408")
    limited.await_under_way(0)


@pytest.mark.parametrize(
    ("route", "body", "limit"),
    [
        ("/v1/split", {"text": "a\n\n" * 101}, "--maxBlocks"),
        ("/v1/split", {"text": "word " * 300, "maxBlockChars": 1}, "--maxBlocks"),
        ("/v1/split", {"blocks": ["It is. " * 101], "granularity": "sentence"}, "--maxBlocks"),
        ("/v1/split", {"text": f"---\ntitle: {'long ' * 2000}\n---\n" + "a\n\n" * 50}, "--maxBodyBytes"),
        ("/v1/rank", {"question": "a", "blocks": ["a"] * 101}, "--maxBlocks"),
        ("/v1/rank", {"question": "a", "blocks": ["a"] * 99, "neighbours": 20}, "--maxBlocks"),
        ("/v1/rank", {"question": "a", "blocks": ["a"] * 6, "shortlist": 0}, "--maxJudged"),
        ("/v1/locate", {"question": "a", "blocks": ["a"] * 6, "shortlist": 6}, "--maxJudged"),
        ("/v2/rerank", {"query": "a", "documents": ["a"] * 6}, "--maxJudged"),
        ("/v1/systemone", {"state": "a" * 9000, "questions": {"q": {"type": "noul"}}}, "--maxJudged"),
        (
            "/v1/systemone",
            {"state": "a", "questions": {"q": {"type": "score", "criteria": list("abcdef")}}},
            "--maxJudged",
        ),
    ],
)
def test_too_much_work_is_refused_and_names_the_limit(limited, route, body, limit):
    reply = limited.post(route, **body)
    assert (reply.status_code, limit in reply.json()["message"]) == (413, True)
    assert reply.headers["Retry-After"] == "1"


@pytest.mark.parametrize(
    "body", [{"text": "a\n" * 100_001}, {"text": "<p>a" * 100_001}, {"text": "a" * 100_001, "maxBlockChars": 1}]
)
def test_text_of_very_many_pieces_is_refused_before_it_is_split(bm25, body):
    reply = bm25.post("/v1/split", **body)
    assert (reply.status_code, "lines, tags or cuts" in reply.json()["message"]) == (413, True)


def test_work_at_the_limits_is_done(limited):
    assert len(limited.ask("/v1/split", text="a\n\n" * 100)["blocks"]) == 100
    assert limited.ask("/v1/rank", question="a", blocks=["a"] * 100)["judged"] == 5
    assert limited.ask("/v1/rank", question="a", blocks=["a"] * 5, shortlist=0, neighbours=500)["judged"] == 5


def test_a_full_queue_says_when_to_retry_while_health_answers(serve, upstream):
    server = serve(*upstream.flags, "--workers", 1, "--maxQueue", 2)
    with ThreadPoolExecutor(3) as pool:
        admitted = [pool.submit(server.post, "/v1/rank", **BODY) for _ in range(3)]
        server.await_under_way(3)
        upstream.reached.wait(60)
        refused, health, started = server.post("/v1/rank", **BODY), server.client.get("/health"), len(upstream.queries)
        upstream.release.set()
        assert [reply.result().status_code for reply in admitted] == [200] * 3
    assert (refused.status_code, health.status_code, started) == (429, 200, 1)
    assert int(refused.headers["Retry-After"]) >= 1
    assert server.post("/v1/rank", **BODY).status_code == 200


def test_work_for_a_client_that_left_is_not_started(serve, upstream):
    server = serve(*upstream.flags, "--workers", 1)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.post, "/v1/rank", **BODY)
        upstream.reached.wait(60)
        with connect(server) as connection:
            body = json.dumps(BODY | {"question": "abandoned"}).encode()
            connection.sendall(head(len(body)) + body)
            server.await_under_way(2)
        server.client.get("/health")
        upstream.release.set()
    server.await_under_way(0)
    assert upstream.queries == ["dog"]


def test_stopping_finishes_the_requests_under_way(serve, upstream):
    server = serve(*upstream.flags, "--workers", 1, process=True)
    with ThreadPoolExecutor(2) as pool:
        replies = [pool.submit(server.post, "/v1/rank", **BODY) for _ in range(2)]
        server.await_under_way(2)
        server.process.terminate()
        with pytest.raises(ConnectionError):
            for _ in range(1000):
                connect(server).close()
                time.sleep(0.02)
        upstream.release.set()
        assert [reply.result().json()["blocks"][0]["text"] for reply in replies] == ["No dogs."] * 2
    assert server.process.wait(60) == 0


def test_a_failed_provider_is_an_error_that_keeps_the_operators_secrets(serve, upstream):
    upstream.release.set()
    server = serve(*upstream.flags, "--apiKey", "hush-hush", process=True)
    reply = server.post("/v1/rank", **BODY | {"question": "fail"})
    server.stop()
    assert (reply.status_code, reply.json()["detail"]["error_type"]) == (502, "provider_error")
    assert str(upstream.server_port) not in reply.text
    assert "500" in server.log[-1]
    assert "hush-hush" not in reply.text + "".join(server.log)


def test_an_internal_error_is_logged_with_its_place_and_without_its_text(caplog):
    with pytest.raises(ValueError, match="hush-hush") as raised:
        int("hush-hush")
    assert refusal_for(raised.value).status == 500
    assert (f"ValueError at {__file__}:" in caplog.text, "hush-hush" in caplog.text) == (True, False)


def test_an_index_that_is_gone_is_the_servers_failure_until_it_is_built_again(serve, corpora, tmp_path):
    index = ranker.Index(tmp_path / "index")
    index.add(corpora / "hotel.md")
    server = serve("--provider", "bm25", "--index", index.path)
    shutil.rmtree(index.path)
    reply = server.post("/v1/rank", question="dog")
    assert (reply.status_code, str(tmp_path) in reply.text) == (500, False)
    (tmp_path / "new.md").write_text("No dogs.")
    index.add(tmp_path / "new.md")
    assert [hit["text"] for hit in server.ask("/v1/rank", question="dog")["blocks"]] == ["No dogs."]


def test_nothing_of_a_request_is_written_to_disk(serve, hotel, tmp_path):
    places = {"RANKER_VECTOR_CACHE": str(tmp_path / "vectors"), "TMPDIR": str(tmp_path)}
    server = serve("--model", "fast", "--shortlist", 10, process=True, env=places)
    before = set(tmp_path.rglob("*"))
    [hit] = server.ask("/v1/rank", question="May my puppy come along?", text=hotel, top=1, explain=True)["blocks"]
    assert "vectors" in hit["explain"]["signals"]
    assert set(tmp_path.rglob("*")) == before
