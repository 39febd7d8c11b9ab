"""Batch jobs on S3, as SeaweedFS serves it on loopback. `.ci/run` installs that server."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import fsspec
import pytest
import s3fs

from ranker.base.errors import StorageError
from ranker.batch.files import content, list_files
from ranker.sources.options import ReadOptions
from tests.batch.jobs import prose, wait_for

WEED = shutil.which("weed", path=f"{Path(__file__).parents[2] / '.venv-s3' / 'bin'}{os.pathsep}{os.environ['PATH']}")
PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]

pytestmark = pytest.mark.skipif(not WEED, reason="run: micromamba create -p .venv-s3 -c conda-forge seaweedfs")


def free_ports(count):
    with contextlib.ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """A store with the bucket `jobs`. No client here can reach another, or find any credentials but these."""
    folder, ports = tmp_path_factory.mktemp("s3"), dict(zip(PORTS, free_ports(len(PORTS)), strict=True))
    settings = {"endpoint_url": f"http://127.0.0.1:{ports['s3.port']}", "key": "dummy", "secret": "dummy-secret"}
    flags = {"dir": folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", "master.telemetry": "false", "s3": "true"}
    flags |= {"s3.port.iceberg": 0, "volume.max": 100, "volume.minFreeSpace": "1MiB", "master.volumeSizeLimitMB": 8}
    # Otherwise a lone master waits for an election.
    flags |= {"master.peers": "none"}
    with pytest.MonkeyPatch.context() as patch, open(folder / "log", "wb") as log:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        environment = {
            "AWS_ACCESS_KEY_ID": settings["key"],
            "AWS_SECRET_ACCESS_KEY": settings["secret"],
            "AWS_ENDPOINT_URL": settings["endpoint_url"],
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "FSSPEC_S3": json.dumps(settings),
            "NO_PROXY": "127.0.0.1",
        }
        for name, value in environment.items():
            patch.setenv(name, value)
        patch.setitem(fsspec.config.conf, "s3", settings)
        command = [WEED, "server", *(f"-{name}={value}" for name, value in (flags | ports).items())]
        server = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)

        def listening():
            assert server.poll() is None, (folder / "log").read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", ports["s3.port"])) == 0

        try:
            wait_for(listening, 120)
            client = s3fs.S3FileSystem(**settings, use_listings_cache=False)
            client.mkdir("jobs")
            yield client
        finally:
            server.kill()
            server.wait()
            # SeaweedFS puts these in /tmp whatever it is told, and names them after its ports.
            for port in ports.values():
                for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                    leftover.unlink()


def names(store, folder):
    return [path.rpartition("/")[2] for path in store.ls(folder)]


@pytest.mark.parametrize("name", ["plain", "run[1]"])
def test_a_job_reads_writes_and_resumes_under_any_name(store, cli, name):
    for number in range(3):
        store.pipe_file(f"jobs/{name}/in/[{number}].md", prose(number, 2).encode())
    # What the name would match as a pattern.
    store.pipe_file("jobs/run1/out/keep.txt", b"Mine.")
    job = ("batch", "split", f"s3://jobs/{name}/in", "--output", f"s3://jobs/{name}/out", "--shardSize", 2)
    done = cli(*job)
    assert done.returncode == 0, done.stderr
    written = ["batch-manifest.json", "results-00000000.jsonl", "results-00000001.jsonl"]
    assert names(store, f"jobs/{name}/out") == written
    last = store.cat_file(f"jobs/{name}/out/{written[2]}")
    assert {json.loads(line)["source"] for line in last.splitlines()} == {f"s3://jobs/{name}/in/[2].md"}
    store.rm_file(f"jobs/{name}/out/{written[2]}")
    assert json.loads(cli(*job).stdout)["resumed"] == 1
    assert store.cat_file(f"jobs/{name}/out/{written[2]}") == last
    assert names(store, "jobs/run1/out") == ["keep.txt"]


@pytest.mark.parametrize("output", ["s3://jbos/out", "s3://jbos"])
def test_a_mistyped_bucket_is_refused_and_not_created(store, cli, corpora, output):
    done = cli("batch", "split", corpora / "hotel.md", "--output", output)
    assert (done.returncode, "bucket jbos does not exist" in done.stderr) == (2, True)
    assert store.ls("") == ["jobs"]


def test_an_object_that_changes_after_it_was_listed_is_noticed_until_it_is_put_back(store):
    store.pipe_file("jobs/notes/a.md", b"One.")
    [file] = list_files(["s3://jobs/notes"], ReadOptions(), lambda name: False)
    store.pipe_file("jobs/notes/a.md", b"Uno.")
    with pytest.raises(StorageError, match="changed while the job ran"):
        content(file, ReadOptions())
    store.pipe_file("jobs/notes/a.md", b"One.")
    assert content(file, ReadOptions()) == b"One."
