import fcntl
import json
import os
import pty
import random
import resource
import shutil
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.batch.records import Record, pack
from tests.batch.jobs import contents, messages, prose, published, rows, start, wait_for, write_documents, write_lines

SAMPLE = Path(__file__).parent / "sample-1"


@pytest.fixture(scope="module")
def long_job(cli, tmp_path_factory):
    """The arguments of a job of 400 shards, some with errors, and the files of an uninterrupted run."""
    folder = tmp_path_factory.mktemp("long")
    records = ("{bad" if n % 7 == 3 else {"id": f"d{n}", "text": prose(n, 25)} for n in range(1200))
    arguments = "batch", "split", write_lines(folder / "corpus.jsonl", records), "--shardSize", 3, "--workers", 2
    assert cli(*arguments, "--output", folder / "out").returncode == 2
    return arguments, contents(folder / "out")


@pytest.fixture
def small_job(command, tmp_path):
    write_documents(tmp_path / "docs", 3)

    def run(*flags):
        return command("batch", "split", "docs", "--output", "out", "--shardSize", 1, "--workers", 1, *flags)

    assert run().returncode == 0
    return run


def test_twenty_kills_give_the_files_of_an_uninterrupted_run(cli, long_job, tmp_path):
    (arguments, expected), output, chance = long_job, tmp_path / "out", random.Random(20)
    progress = set()
    for _ in range(20):
        job, goal = start(*arguments, "--output", output), published(output) + chance.randint(1, 12)
        # One kill in four falls while the job starts, and the others while shards are being written.
        early = time.monotonic() + (chance.uniform(0, 0.6) if chance.random() < 0.25 else 120)
        wait_for(lambda goal=goal, early=early: published(output) >= goal or time.monotonic() > early)
        time.sleep(chance.uniform(0, 0.005))
        chance.choice([os.kill, os.killpg])(job.pid, signal.SIGKILL)
        # The pipes close only once the workers are gone too.
        job.communicate(timeout=60)
        assert job.returncode == -signal.SIGKILL
        assert all(file.read_bytes() == expected[file.name] for file in output.glob("[!.]*"))
        progress.add(published(output))
    assert len(progress) > 10
    summary = json.loads(cli(*arguments, "--output", output).stdout)
    assert 0 < summary["resumed"] == max(progress) < summary["shards"]
    assert contents(output) == expected


def test_a_killed_worker_is_replaced(long_job, tmp_path):
    (arguments, expected), output = long_job, tmp_path / "out"
    job = start(*arguments, "--output", output)
    wait_for(lambda: published(output) > 5)
    next(child for child in psutil.Process(job.pid).children() if "spawn_main" in " ".join(child.cmdline())).kill()
    assert json.loads(job.communicate()[0])["complete"]
    assert contents(output) == expected


def test_a_file_that_kills_every_worker_becomes_an_error_row(tmp_path):
    docs, output = write_documents(tmp_path / "docs", 2), tmp_path / "out"
    (docs / "0000x.md").write_text("- item\n" * 3_000_000)

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    flags = "--shardRetries", 0, "--shardBytes", 10**9
    job = start("batch", "split", docs, "--output", output, *flags, preexec_fn=limit)
    assert json.loads(job.communicate()[0])["complete"]
    (error,) = rows(output, "errors")
    assert error["source"].endswith("0000x.md")
    assert "process died" in error["error"]
    assert len({row["source"] for row in rows(output)}) == 2


def test_a_second_run_is_kept_out_and_ctrl_c_is_quiet(cli, long_job, tmp_path):
    arguments, output = (*long_job[0], "--output", tmp_path / "out"), tmp_path / "out"
    # A shell starts its background jobs, and so perhaps these tests, with Ctrl-C ignored.
    job = start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: published(output))
    job.send_signal(signal.SIGSTOP)
    second = cli(*arguments, "--restart")
    job.send_signal(signal.SIGCONT)
    os.killpg(job.pid, signal.SIGINT)
    assert (messages(job), job.returncode) == ([], 130)
    assert second.returncode == 3
    assert "another run" in second.stderr
    assert not list(output.glob(".partial*"))


def test_input_that_changes_during_a_run_stops_it(tmp_path):
    docs, output = write_documents(tmp_path / "docs", 300), tmp_path / "out"
    job = start("batch", "split", docs, "--output", output, "--shardSize", 1, "--workers", 1)
    wait_for(lambda: published(output))
    (docs / "0299.md").write_text("Changed.")
    assert "0299.md changed while the job ran" in job.communicate()[1]
    assert (job.returncode, published(output)) == (3, 299)


_FILL_THEN_GROW = """
mount -t tmpfs -o size=300k tmpfs disk || exit
"$@" 2> message; echo $? > status
cp -r disk/out full
mount -o remount,size=100m disk
"$@"
cp -r disk/out resumed
"""


def test_a_full_disk_is_a_clear_error_and_damages_nothing(long_job, tmp_path):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("mounting a small disk needs Linux's user namespaces")
    (arguments, expected), _ = long_job, (tmp_path / "disk").mkdir()
    prefix = "unshare", "-rm", "sh", "-c", _FILL_THEN_GROW, "sh"
    start(*arguments, "--output", "disk/out", prefix=prefix, cwd=tmp_path).communicate()
    message = (tmp_path / "message").read_text().splitlines()[-1]
    assert "No space left on device); the disk is full" in message
    assert (tmp_path / "status").read_text() == "3\n"
    assert 0 < published(tmp_path / "full") < 400
    assert contents(tmp_path / "full").items() <= expected.items()
    assert contents(tmp_path / "resumed") == expected


def test_only_missing_shards_run_again_whatever_the_files_times(small_job, tmp_path):
    before = contents(tmp_path / "out")
    (tmp_path / "out/results-00000001.jsonl").unlink()
    (tmp_path / "out/errors-00000001.jsonl").write_text("{}\n")
    os.utime(tmp_path / "docs/0000.md", (0, 0))
    assert json.loads(small_job("--workers", 2).stdout)["resumed"] == 2
    assert contents(tmp_path / "out") == before


def test_other_settings_or_inputs_are_refused_until_a_restart(small_job, tmp_path):
    (tmp_path / "out/notes.txt").write_text("Mine.")
    before, file = contents(tmp_path / "out"), tmp_path / "docs/0001.md"
    refused = small_job("--split", "line")
    assert refused.returncode == 2
    assert '--split was "auto" and is now "line"; start over with --restart' in refused.stderr
    times = file.stat()
    file.write_text(file.read_text().replace("Note", "Item"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert "the documents changed" in small_job().stderr
    assert contents(tmp_path / "out") == before
    file.unlink()
    assert small_job("--restart").returncode == 0
    assert (published(tmp_path / "out"), (tmp_path / "out/notes.txt").read_text()) == (2, "Mine.")


def test_a_newer_damaged_or_missing_manifest_is_refused(small_job, tmp_path):
    manifest = tmp_path / "out/batch-manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 2}))
    assert "newer format" in small_job().stderr
    manifest.write_text("[]")
    assert "damaged" in small_job().stderr
    manifest.unlink()
    assert "holds results but no" in small_job("--restart").stderr
    assert published(tmp_path / "out") == 3


@pytest.mark.parametrize(
    ("output", "arguments"),
    [("split", "split rules.md corpus.jsonl"), ("rank", "rank --questions questions.jsonl rules.md")],
)
def test_the_stored_sample_of_format_1_is_resumed(cli, tmp_path, output, arguments):
    sample = shutil.copytree(SAMPLE, tmp_path / "sample")
    done = cli("batch", *arguments.split(), "--output", output, "--shardSize", 3, cwd=sample)
    assert done.stdout, done.stderr
    summary = json.loads(done.stdout)
    assert (summary["complete"], summary["shards"], summary["resumed"], summary["errors"]) == (True, 2, 1, 1)
    assert contents(SAMPLE / output).items() < contents(sample / output).items()
    # Rows that are written today have every field of those that were written then.
    assert rows(sample / output)[-1].keys() >= rows(SAMPLE / output)[-1].keys()


@pytest.mark.parametrize("size", [(24, 100), (0, 0)], ids=["a window", "a container that reports no size"])
def test_a_terminal_shows_the_rate_and_the_time_left(corpora, tmp_path, size):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *size, 0, 0))
    questions = "--questions", corpora / "questions.jsonl"
    job = start("batch", "rank", *questions, corpora / "hotel.md", "--output", tmp_path, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    job.communicate()
    assert b"100%" in shown
    assert b"<00:00" in shown
    assert b" questions/s" in shown or b"s/ questions" in shown


@given(st.lists(st.text(max_size=9)), st.integers(1, 5), st.integers(1, 20))
def test_shards_hold_every_record_once_and_keep_their_limits(lines, most_records, most_bytes):
    records = [Record("a", number, json=line) for number, line in enumerate(lines)]
    shards = list(pack(records, most_records, most_bytes))
    assert [record for shard in shards for record in shard.records] == records
    assert [shard.number for shard in shards] == list(range(len(shards)))
    for shard in shards:
        assert 0 < len(shard.records) <= most_records
        assert sum(record.size_bytes for record in shard.records[:-1]) < most_bytes


def test_rows_of_an_earlier_local_model_are_kept_and_never_mixed_with_new_ones(cli, tmp_path):
    sample = shutil.copytree(SAMPLE, tmp_path / "sample")
    words = "batch rank --questions questions.jsonl rules.md --provider local --model fast --shardSize 3 --top 1"
    finished = shutil.copytree(SAMPLE / "local", sample / "finished")
    (finished / "results-00000001.jsonl").touch()
    assert json.loads(cli(*words.split(), "--output", "finished", cwd=sample).stdout)["resumed"] == 2
    done = cli(*words.split(), "--workers", 1, "--output", "local", cwd=sample)
    assert (json.loads(done.stdout)["resumed"], published(sample / "local")) == (0, 2) and "other scores" in done.stderr
    aside = {path.name.split("-", 2)[2]: path.read_bytes() for path in (sample / "local").glob("earlier-*")}
    assert aside == {path.name: path.read_bytes() for path in (SAMPLE / "local").iterdir()}
