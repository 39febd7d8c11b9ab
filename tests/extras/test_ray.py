"""Every Ray here runs in a network namespace that has nothing but loopback, whatever a later Ray may try."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from ranker.batch.ray_session import LOOPBACK_VARIABLES
from tests.batch.jobs import (
    contents,
    messages,
    prose,
    published,
    rows,
    start,
    wait_for,
    write_documents,
    write_lines,
    write_questions,
)

ALONE = "unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"


@pytest.fixture(scope="module")
def env():
    # Not tmp_path, because Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.environ | {"RAY_TMPDIR": folder, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}


@pytest.fixture(scope="module")
def cluster(env):
    command = *ALONE, sys.executable, "-m", "tests.batch.ray_cluster"
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, cwd=root) as holder:
        found = json.loads(holder.stdout.readline())
        inside = "nsenter", "--target", str(holder.pid), "--user", "--net", "--preserve-credentials"

        def submit(*arguments, **settings):
            ray = "--executor", "ray", "--address", found["address"]
            return start(*arguments, *ray, prefix=inside, env=env | LOOPBACK_VARIABLES, **settings)

        yield SimpleNamespace(submit=submit, raylets=[psutil.Process(pid) for pid in found["raylets"]])
        holder.communicate(timeout=120)


@pytest.fixture(scope="module")
def long_job(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    records = ("{bad" if n % 7 == 3 else {"id": f"d{n}", "text": prose(n, 60)} for n in range(1000))
    arguments = "batch", "split", write_lines(folder / "corpus.jsonl", records), "--shardSize", 5
    assert cli(*arguments, "--output", folder / "out").returncode == 2
    return arguments, contents(folder / "out")


def busy_worker(raylet):
    for child in raylet.children():
        with suppress(psutil.Error):
            if " ".join(child.cmdline()).startswith("ray::_run"):
                return child
    return None


def test_a_model_ranks_on_the_cluster_as_it_does_locally(cli, cluster, corpora, tmp_path):
    write_questions(tmp_path / "q.jsonl", 8)
    flags = "--questions q.jsonl --provider local --model fast --shortlist 8 --locate --shardSize 2"
    arguments = "batch", "rank", corpora / "hotel.md", *flags.split()
    assert cli(*arguments, "--output", "local", cwd=tmp_path).returncode == 0
    job = cluster.submit(*arguments, "--output", "ray", cwd=tmp_path)
    assert (messages(job), job.returncode) == ([], 0)
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")


def test_a_table_is_filled_on_the_cluster_as_it_is_in_one_process(cli, cluster, tmp_path):
    (tmp_path / "q.txt").write_text("Are dogs welcome?\nWhat does parking cost?")
    (tmp_path / "a.md").write_text("Dogs are welcome.")
    (tmp_path / "b.md").write_text("Parking costs 5 pounds.")
    arguments = "table", "q.txt", "a.md", "b.md", "--provider", "local"
    assert cli(*arguments, "--output", "one.csv", cwd=tmp_path).returncode == 0
    job = cluster.submit("batch", *arguments, "--shardSize", 1, "--output", "ray", cwd=tmp_path)
    assert (messages(job), job.returncode) == ([], 0)
    assert (tmp_path / "ray/batch-table.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_rows_are_decided_on_the_cluster_as_they_are_in_one_process(cli, cluster, tmp_path):
    (tmp_path / "t.csv").write_text("id,body\n1,My invoice is wrong\n2,The parcel is lost\n3,I paid twice\n")
    team = {"team": {"type": "choice", "instructions": "Which team?", "options": ["billing", "shipping"]}}
    flags = "--questions", json.dumps(team), "--column", "body", "--provider", "local", "--model", "fast"
    assert cli("run", "--rows", "t.csv", *flags, "--output", "one.csv", cwd=tmp_path).returncode == 0
    job = cluster.submit("batch", "decide", "t.csv", *flags, "--shardSize", 2, "--output", "ray", cwd=tmp_path)
    assert (messages(job), job.returncode) == ([], 0)
    assert (tmp_path / "ray/batch-table.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()
    assert [row["team"] for row in rows(tmp_path / "ray")] == ["billing", "shipping", "billing"]


def test_blocks_are_embedded_on_the_cluster_as_they_are_locally(cli, cluster, tmp_path):
    arguments = "batch", "split", write_documents(tmp_path / "docs", 4), "--embed", "--shardSize", 2
    assert cli(*arguments, "--output", "local", cwd=tmp_path).returncode == 0
    job = cluster.submit(*arguments, "--output", "ray", cwd=tmp_path)
    assert (messages(job), job.returncode) == ([], 0)
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
    assert {len(row["vector"]) for row in rows(tmp_path / "ray")} == {384}


def test_an_outage_leaves_shards_unfinished(cluster, corpora, tmp_path):
    # Nothing but Ray listens in the namespace.
    service = "--provider", "rerank", "--baseUrl", "http://127.0.0.1:9", "--retries", 0
    questions = "--questions", write_questions(tmp_path / "q.jsonl", 1)
    job = cluster.submit("batch", "rank", corpora / "hotel.md", *questions, *service, "--output", tmp_path / "out")
    said = messages(job)
    assert (job.returncode, len(said)) == (3, 1), "\n".join(said)
    assert "1 of 1 shards are unfinished" in said[0]
    assert "127.0.0.1:9" in said[0]


def test_an_output_that_nodes_do_not_share_is_a_failure(cluster, corpora):
    job = cluster.submit("batch", "split", corpora / "hotel.md", "--output", "memory://out")
    (message,) = messages(job)
    assert job.returncode == 3
    assert "must share --output" in message


# The second case costs the cluster a node, so it comes last.
@pytest.mark.parametrize("victim", ["worker", "node"])
def test_results_equal_the_local_ones_despite_a_kill_midway(cluster, long_job, tmp_path, victim):
    (arguments, expected), (head, second) = long_job, cluster.raylets
    job = cluster.submit(*arguments, "--output", tmp_path)
    wait_for(lambda: job.poll() is not None or (published(tmp_path) >= 10 and busy_worker(head)))
    assert job.poll() is None, messages(job)
    worker = wait_for(lambda: busy_worker(second))
    if victim == "node":
        second.kill()
    worker.kill()
    assert published(tmp_path) < 190
    assert json.loads(job.communicate()[0])["complete"]
    assert contents(tmp_path) == expected


def test_a_local_ray_keeps_to_loopback_and_leaves_nothing_running(cli, corpora, env, tmp_path):
    arguments = "batch", "split", corpora / "hotel.md", corpora / "README.md", "--shardSize", 1
    assert cli(*arguments, "--output", tmp_path / "local").returncode == 0
    # strace returns only when every process that it follows has ended.
    calls = "trace=execve,bind,listen,connect,sendto,sendmsg,sendmmsg"
    traced = *ALONE, "strace", "-f", "--seccomp-bpf", "-yy", "-s", "200", "-e", calls, "-o", tmp_path / "trace"
    job = start(*arguments, "--output", tmp_path / "ray", "--executor", "ray", prefix=traced, env=env)
    assert (messages(job), job.returncode) == ([], 0)
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")
    trace = (tmp_path / "trace").read_text()
    assert "dashboard/dashboard.py" not in trace
    sent = "\n".join(line for line in trace.splitlines() if not re.match(r"\d+ +bind", line))
    reached = set(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"', sent))
    listening = set(re.findall(r"listen\(\d+<TCP(?:v6)?:\[\[?([^>]+?)\]?:\d+\]", trace))
    loopback = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert set() < reached <= loopback
    assert set() < listening <= loopback


@pytest.mark.parametrize(("address", "status", "said"), [("127.0.0.1:9", 3, "refused"), ("head", 2, "HOST:PORT")])
def test_a_wrong_address_is_refused_at_once(corpora, tmp_path, address, status, said):
    ray = "--executor", "ray", "--address", address
    job = start("batch", "split", corpora / "hotel.md", "--output", tmp_path, *ray, prefix=ALONE)
    assert said in job.communicate()[1]
    assert job.returncode == status
