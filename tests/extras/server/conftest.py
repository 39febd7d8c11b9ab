import argparse
import contextlib
import functools
import http.server
import json
import os
import socket
import subprocess
import sys
import threading
import time

import httpx
import pytest
import uvicorn

import ranker
from ranker.cli import asking, flags
from ranker.cli.serve import configure
from ranker.server.app import create_app
from ranker.server.connections import TimedProtocol
from ranker.server.options import ServerOptions
from ranker.server.service import Service
from tests.decisions.conftest import command  # noqa: F401


class Server:
    """What a client sees of a server on a loopback port."""

    def __init__(self, url):
        # Without `verify`, no certificates are loaded.
        self.url, self.client = url, httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)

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


class InThread(Server):
    """The server for some flags and keywords, in this process, where it shares the models with all the others."""

    def __init__(self, *words, **keywords):
        configure(parser := argparse.ArgumentParser())
        arguments = parser.parse_intermixed_args(["--port", "0", *map(str, words)])
        options = flags.read(arguments, ServerOptions)
        (service := Service(options, asking.settings(arguments) | keywords, arguments.paths)).warm_up()
        protocol = functools.partial(TimedProtocol, options.body_timeout)
        config = uvicorn.Config(create_app(service), http=protocol, log_config=None, lifespan="off", ws="none")
        listener, self._server = socket.create_server((options.host, options.port)), uvicorn.Server(config)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().__init__(f"http://127.0.0.1:{listener.getsockname()[1]}")
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def stop(self):
        self.client.close()
        self._server.should_exit = True
        self._thread.join(60)


class OwnProcess(Server):
    """`ranker serve` itself, for its signals, its log and its environment."""

    def __init__(self, *words, env=None):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ranker", "serve", "--port", "0", *map(str, words)],
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, "RANKER_SERVER_KEY": "", **(env or {})},
        )
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if "listening on" in line:
                super().__init__(line.split()[-1])
            if line == "ranker: ready\n":
                break
        else:
            raise AssertionError("".join(self.log))
        self._reader = threading.Thread(target=lambda: self.log.extend(self.process.stderr))
        self._reader.start()

    def stop(self):
        self.client.close()
        self.process.terminate()
        self.process.wait(60)
        self._reader.join()
        self.process.stderr.close()


def _starting():
    started = []

    def start(*words, process=False, **settings):
        started.append((OwnProcess if process else InThread)(*words, **settings))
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
    return serve_for_all("--provider", "bm25", process=True)


@pytest.fixture(scope="session")
def keyed(serve_for_all):
    return serve_for_all("--provider", "bm25", process=True, env={"RANKER_SERVER_KEY": "open-sesame"})


@pytest.fixture(scope="session")
def indexed(serve_for_all, corpora, tmp_path_factory):
    index = tmp_path_factory.mktemp("served") / "index"
    with contextlib.chdir(corpora):
        ranker.Index(index).add("hotel.md")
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
    server = serve_for_all(folder, "--model", "fast", "--shortlist", 20)
    server.folder = folder
    return server
