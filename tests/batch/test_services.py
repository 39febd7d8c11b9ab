import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.batch.jobs import contents, published, rows, write_lines


class Reranker(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(request["query"])
        results = [{"index": n, "relevance_score": len(text)} for n, text in enumerate(request["documents"])]
        status, reply = self.server.fault(request["query"]) or (200, {"results": results})
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Reranker) as server:
        server.asked, server.fault = [], lambda question: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(command, service, tmp_path):
    write_lines(tmp_path / "q.txt", [f"q{n}" for n in range(6)])
    write_lines(tmp_path / "a.md", ["Dogs stay free."])
    flags = f"--provider rerank --baseUrl http://127.0.0.1:{service.server_port} --retries 0 --shardSize 1 --workers 1"
    return lambda *more: command(*f"batch rank --questions q.txt a.md --output out {flags}".split(), *more)


def test_a_passing_outage_is_retried(run, service, tmp_path):
    service.fault = lambda question: question == "q2" and service.asked.count("q2") < 3 and (503, {})
    assert run().returncode == 0
    assert [row["question"] for row in rows(tmp_path / "out")] == [f"q{n}" for n in range(6)]


def test_an_outage_leaves_its_shard_for_the_next_run(run, service, tmp_path):
    service.fault = lambda question: question == "q2" and (503, {})
    done = run()
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["complete"], summary["unfinished"], summary["errors"]) == (3, False, 1, 0)
    assert "503" in done.stderr
    assert service.asked.count("q2") == 3
    service.asked, service.fault = [], lambda question: None
    assert run().returncode == 0
    assert (service.asked, published(tmp_path / "out")) == (["q2"], 6)


@pytest.mark.parametrize("fault", [(401, {}), (200, {"nonsense": True})])
def test_a_service_that_fails_everything_ends_the_run_without_error_rows(run, service, tmp_path, fault):
    service.fault = lambda question: fault
    assert run().returncode == 3
    assert list(contents(tmp_path / "out")) == ["batch-manifest.json"]
    assert "q3" not in service.asked


def test_a_question_that_the_service_cannot_answer_is_an_error_row(run, service, tmp_path):
    service.fault = lambda question: question == "q2" and (200, {"results": []})
    assert run().returncode == 2
    assert [error["line"] for error in rows(tmp_path / "out", "errors")] == [3]
    service.asked, service.fault = [], lambda question: None
    assert run("--retryErrors").returncode == 0
    assert (service.asked, rows(tmp_path / "out", "errors"), len(rows(tmp_path / "out"))) == (["q2"], [], 6)


def test_keys_and_addresses_are_not_stored_and_may_change(run, service, tmp_path):
    service.fault = lambda question: question == "q2" and (401, {"message": "sk-first-secret is wrong"})
    done = run("--apiKey", "sk-first-secret")
    written = done.stdout + done.stderr + b"".join(contents(tmp_path / "out").values()).decode()
    assert "first-secret" not in written
    assert b"127.0.0.1" not in contents(tmp_path / "out")["batch-manifest.json"]
    service.fault = lambda question: None
    assert run("--apiKey", "sk-second", "--timeout", 5).returncode == 0


def test_the_token_limit_holds_for_the_whole_run(run, service, tmp_path):
    counted = json.loads(run("--estimate").stdout)
    assert counted["requests"] == 6
    assert not (tmp_path / "out").exists()
    refused = run("--maxInputTokens", counted["input_tokens"] - 1)
    assert (refused.returncode, service.asked) == (2, [])
    assert run("--maxInputTokens", counted["input_tokens"]).returncode == 0
