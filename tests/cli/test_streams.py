"""The command's status and results when its standard streams are redirected, full or closed."""

import json
import os
import resource
import subprocess
import sys

import pytest

TEXT = "A dog stays free. " * 60


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "a.md").write_text(TEXT)

    def run(line, *, unbuffered="", most_bytes=resource.RLIM_INFINITY):
        return subprocess.run(
            ["sh", "-c", f'"$0" -B -m ranker {line}', sys.executable],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
        )

    return run


@pytest.mark.parametrize("line", [". > z.jsonl", "a.md z.jsonl > z.jsonl"])
def test_the_command_does_not_read_its_own_output(shell, tmp_path, line):
    done = shell(f"split {line}")
    assert (done.returncode, "z.jsonl is where" in done.stderr) == (0, "a.md" in line)
    assert [json.loads(row)["source"] for row in (tmp_path / "z.jsonl").read_text().splitlines()] == ["a.md"]


def test_a_files_text_is_not_appended_to_that_file(shell, tmp_path):
    done = shell("split a.md --extractedText >> a.md")
    assert (done.returncode, "a.md is where" in done.stderr, (tmp_path / "a.md").read_text()) == (2, True, TEXT)


def test_a_job_does_not_read_its_own_log(shell, tmp_path):
    (tmp_path / "z.log").write_text("An earlier run.\n")
    assert json.loads(shell("batch split . --output out 2>> z.log").stdout)["records"] == 1


@pytest.mark.parametrize(
    ("line", "unbuffered"),
    [("rank dog a.md", "1"), ("rank dog a.md", ""), ("split a.md --extractedText", "1"), ("split --help", "1")],
)
def test_output_that_is_cut_short_exits_3(shell, line, unbuffered):
    done = shell(f"{line} > out", unbuffered=unbuffered, most_bytes=500)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1) and "too large" in done.stderr


@pytest.mark.parametrize(
    ("line", "unbuffered", "status"),
    [
        ("split missing.md 2>/dev/full", "", 2),
        ("split missing.md 2>/dev/full", "1", 2),
        ("split missing.md 2>&-", "", 2),
        ("split a.md >/dev/full 2>/dev/full", "", 3),
        ("split a.md >&-", "", 3),
        ("split a.md z.md 2>/dev/full >z.md", "", 0),
    ],
)
def test_the_status_tells_even_when_no_message_can(shell, line, unbuffered, status):
    done = shell(line, unbuffered=unbuffered)
    assert done.returncode == status and "Traceback" not in done.stderr


def test_a_decision_without_a_log_does_not_import_what_writes_one():
    code = "import sys; from ranker.cli.main import main; main(sys.argv[1:]); print('msgspec' in sys.modules)"
    words = ["ask", "Which?", "--type", "choice", "--options", "a=tea", "--options", "b=cake", "--state", "tea"]
    assert subprocess.check_output([sys.executable, "-c", code, *words], text=True).split() == ["a", "False"]
