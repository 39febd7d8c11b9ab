import functools
import json
import os
import pty
import re
import signal
import subprocess
import sys
import time

import pytest

import ranker
from ranker.cli.main import _USUAL, COMMANDS, main
from splitters.declared import flag
from tests.test_public_names import PINNED

TEXT = "# Inn\n\n## Pets\n\nThe barn is warm. Dogs stay free.\n\n## Food\n\nBreakfast is at seven.\n"
RANKER = [sys.executable, "-m", "ranker"]
FAST = ["--provider", "local", "--model", "fast"]


@pytest.fixture
def inn(tmp_path):
    (tmp_path / "inn.md").write_text(TEXT)
    return tmp_path / "inn.md"


@pytest.mark.parametrize("name", ["rank", "locate"])
def test_the_command_prints_what_the_function_returns(cli, inn, name):
    assert json.loads(cli(name, "dog", inn).stdout) == getattr(ranker, name)("dog", inn).to_dict()


def test_every_input_form_finds_the_same_text(cli, inn):
    blocks = json.dumps(["The barn is warm. Dogs stay free.", "Breakfast is at seven."])
    runs = [
        cli("rank", "dog", "--top", "1", inn),
        cli("rank", "dog", inn.parent),
        cli("rank", "dog", "--text", TEXT),
        cli("rank", "dog", "--blocks", blocks),
        cli("rank", "dog", stdin=TEXT),
        cli("rank", "dog", stdin=blocks),
    ]
    assert {json.loads(run.stdout)["blocks"][0]["text"] for run in runs} == {"The barn is warm. Dogs stay free."}


def test_flags_are_accepted_in_camel_case_and_with_hyphens(cli, inn):
    camel, hyphens = (cli("rank", "dog", inn, flag, "20").stdout for flag in ("--maxBlockChars", "--max-block-chars"))
    assert camel == hyphens and json.loads(camel)["blocks"][0]["text"] == "Dogs stay free."


@pytest.mark.parametrize(
    "arguments",
    [
        ["", *FAST],
        [],
        ["dog", "--blocks", "[1]", *FAST],
        ["dog", "--blocks", '[{"id": "a", "text": "x"}, {"id": "a", "text": "y"}]', *FAST],
        ["dog", "--provider", "oracle"],
        ["dog", "--threshold", "0.5"],
        ["dog", "--minAnswered", "0.5"],
        ["dog", "--top", "many"],
        ["dog", "--format", "xml"],
        ["dog", "missing.md", *FAST],
        ["dog", "--apikey", "sk-secret"],
    ],
)
def test_bad_usage_exits_2_in_one_line_before_any_model_loads(cli, tmp_path, arguments):
    done = cli("rank", *arguments, env={"RANKER_MODEL_CACHE": str(tmp_path / "graphs")})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "sk-secret" not in done.stderr and not (tmp_path / "graphs").exists()


def test_min_answered_sets_the_status_and_still_prints(cli, inn):
    runs = [cli("rank", q, inn, *FAST, "--minAnswered", "0.4") for q in ("When is breakfast?", "Who won the war?")]
    assert [run.returncode for run in runs] == [0, 1]
    assert all(json.loads(run.stdout)["blocks"] for run in runs)


def test_pretty_shows_the_place_the_heading_and_the_highlighted_answer(cli, inn):
    plain = cli("rank", "dog", "inn.md", "--format", "pretty", cwd=inn.parent, env={"FORCE_COLOR": ""}).stdout
    assert "inn.md:5  Inn > Pets\n      The barn is warm. Dogs stay free.\n" in plain
    coloured = cli("rank", "dog", inn, "--format", "pretty", env={"FORCE_COLOR": "1", "NO_COLOR": ""}).stdout
    assert "The barn is warm. \x1b[1;33mDogs\x1b[0m\x1b[1m stay free.\x1b[0m" in coloured


@pytest.mark.parametrize("format", ["json", "pretty"])
def test_a_document_cannot_control_the_terminal(cli, format):
    text = "# A \x1b[2J\n\ndog \x1b]0;title\x07 \x9b31m"
    output = cli("rank", "dog", "--format", format, "--explain", stdin=text, env={"NO_COLOR": "1"}).stdout
    assert "title" in output and not set(output) & set("\x1b\x07\x9b")


def test_context_format(cli):
    output = cli("rank", "breakfast", "--budget", "100", "--format", "context", stdin=TEXT).stdout
    assert output == "[1] input:9 (Inn > Food)\nBreakfast is at seven.\n"


def test_the_context_says_not_here_in_place_of_weak_blocks(cli):
    asked = ("rank", "How deep is the pool?", "--provider", "local", "--model", "fast", "--format", "context")
    done = cli(*asked, stdin=TEXT)
    assert (done.returncode, done.stdout.count("\n")) == (0, 1) and done.stdout.startswith("[not here] ")
    assert "Breakfast is at seven." in cli(*asked, "--minAnswered", "0", stdin=TEXT).stdout


def test_a_terminal_on_standard_input_is_not_waited_for():
    ours, theirs = pty.openpty()
    done = subprocess.run([*RANKER, "rank", "dog"], stdin=theirs, capture_output=True, text=True, timeout=60)
    os.close(ours), os.close(theirs)
    assert done.returncode == 2 and "--text" in done.stderr


def test_a_closed_pipe_is_quiet(inn):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*RANKER, "rank", "dog", inn], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_is_quiet(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    # A test run that was started in the background ignores SIGINT, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    child = subprocess.Popen([*RANKER, "rank", "dog", tmp_path / "pipe"], stderr=subprocess.PIPE, preexec_fn=heed)
    # Opening returns once the command has opened its end, so it is past start-up.
    with open(tmp_path / "pipe", "w"):
        time.sleep(0.1)
        child.send_signal(signal.SIGINT)
        assert (child.communicate(timeout=60)[1], child.returncode) == (b"", 130)


def test_bm25_imports_no_model_runtime_and_no_http(inn):
    done = subprocess.run([sys.executable, "-X", "importtime", *RANKER[1:], "rank", "dog", inn], capture_output=True)
    imported = {line.rpartition(b"|")[2].strip().decode() for line in done.stderr.splitlines()}
    assert "ranker.retrieval.bm25" in imported
    assert not imported & {"onnx", "onnxruntime", "tokenizers", "huggingface_hub", "torch", "httpx", "tantivy"}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_and_the_usual_flags_and_help_all_has_every_flag(capsys, name):
    def shown(word):
        with pytest.raises(SystemExit, match="0"):
            main([name, word])
        text = capsys.readouterr().out
        assert f"ranker {name} " in text.partition("examples:")[2]
        return set(re.findall(r"^  (--[\w-]+)", text.partition("examples:")[0], re.MULTILINE))

    pinned, usual = set(PINNED["flags"][name].split()), shown("--help")
    assert shown("--help-all") == shown("--helpAll") == pinned
    assert usual - pinned == ({"--help-all"} if pinned else set())
    assert usual & pinned == set(map(flag, _USUAL.get(name, "").split())) and len(usual & pinned) <= 12


def test_a_value_with_no_flag_is_explained_and_not_repeated(cli):
    done = cli("ask", "Which?", "--options", "red", "secret")
    assert done.returncode == 2 and "repeat a flag" in done.stderr and "secret" not in done.stderr
