import http.server
import json
import os
import subprocess
import sys
import threading
import time

import httpx
import pytest


class Server:
    """`ranker serve` in a process of its own, on a free loopback port."""

    def __init__(self, *arguments, env=None):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ranker", "serve", "--port", "0", *map(str, arguments)],
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "RANKER_SERVER_KEY": "", **(env or {})},
        )
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if "listening on" in line:
                self.url = line.split()[-1]
            if line == "ranker: ready\n":
                break
        else:
            raise AssertionError("".join(self.log))
        self._reader = threading.Thread(target=lambda: self.log.extend(self.process.stderr))
        self._reader.start()
        self.client = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def post(self, route, **body):
        return self.client.post(route, content=json.dumps(body))

    def ask(self, route, **body):
        reply = self.post(route, **body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def await_under_way(self, count):
        deadline = time.monotonic() + 60
        while f"ranker_requests_under_way {count}.0" not in self.client.get("/metrics").text:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def stop(self):
        self.client.close()
        self.process.terminate()
        status = self.process.wait(60)
        self._reader.join()
        self.process.stderr.close()
        return status


def _starting():
    started = []

    def start(*arguments, env=None):
        started.append(Server(*arguments, env=env))
        return started[-1]

    yield start
    for server in started:
        server.stop()


serve = pytest.fixture(_starting, name="serve")
serve_for_all = pytest.fixture(_starting, name="serve_for_all", scope="session")


@pytest.fixture(scope="session")
def fast(serve_for_all):
    return serve_for_all("--model", "fast")


@pytest.fixture(scope="session")
def balanced(serve_for_all):
    return serve_for_all()


@pytest.fixture(scope="session")
def bm25(serve_for_all):
    return serve_for_all("--provider", "bm25")


@pytest.fixture(scope="session")
def keyed(serve_for_all):
    return serve_for_all("--provider", "bm25", env={"RANKER_SERVER_KEY": "open-sesame"})


@pytest.fixture(scope="session")
def indexed(serve_for_all, cli, corpora, tmp_path_factory):
    index = tmp_path_factory.mktemp("served") / "index"
    assert cli("index", "add", index, "hotel.md", cwd=corpora).returncode == 0
    server = serve_for_all("--model", "fast", "--index", index, "--shortlist", 20, "--maxJudged", 30)
    server.index = index
    return server


@pytest.fixture(scope="session")
def hotel(corpora):
    return (corpora / "hotel.md").read_text(encoding="utf-8")


@pytest.fixture
def upstream():
    """A rerank service that holds each request until `release` is set, and fails for the query "fail"."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            service.queries.append(body["query"])
            service.reached.set()
            service.release.wait(60)
            results = [{"index": index, "relevance_score": 0.5} for index in range(len(body["documents"]))]
            reply = json.dumps({"results": results}).encode()
            self.send_response(500 if body["query"] == "fail" else 200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *arguments):
            pass

    service = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    service.queries, service.reached, service.release = [], threading.Event(), threading.Event()
    service.flags = ("--provider", "rerank", "--baseUrl", f"http://127.0.0.1:{service.server_port}", "--retries", 0)
    threading.Thread(target=service.serve_forever, args=(0.02,)).start()
    yield service
    service.release.set()
    service.shutdown()
    service.server_close()


@pytest.fixture(scope="session")
def served(serve_for_all, corpora, tmp_path_factory):
    """`ranker serve FOLDER`, on files of several formats and on more notes than one page lists."""
    from tests.extras.server import samples

    folder = tmp_path_factory.mktemp("home") / "handbook"
    (folder / "notes").mkdir(parents=True)
    notes = {f"notes/week-{n:02}.md": f"# Week {n}\n\nThe boiler was checked by crew {n}.".encode() for n in range(22)}
    others = {"guests.md": samples.GUESTS.encode(), "broken.pdf": b"%PDF-1.7\n", ".private.md": b"Hidden words."}
    for name, content in (samples.files() | notes | others).items():
        (folder / name).write_bytes(content)
    (folder.parent / "outside.md").write_text("Words from outside.")
    (folder / "link.md").symlink_to(folder.parent / "outside.md")
    server = serve_for_all(folder, "--model", "fast")
    server.folder = folder
    return server
