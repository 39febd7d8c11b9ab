"""What the command makes of the words and files that it is given."""

import json
import zipfile
from pathlib import Path

import pytest

from ranker.cli import split

CHOICE = ("ask", "Which?", "--type", "choice", "--options", "billing=invoice", "--options", "shipping=parcel")


def sources(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line)["source"] for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    "words", [("--", "-dog", "-a.md"), ("--top", "1", "--", "-dog", "-a.md"), ("--", "--dog", "./-a.md")]
)
def test_no_word_after_two_hyphens_is_a_flag(command, words):
    Path("-a.md").write_text("A dog stays free.")
    ranking = json.loads(command("rank", *words).stdout)
    assert (ranking["question"], ranking["blocks"][0]["source"]) == (words[-2], "-a.md")
    assert "goes after --" in command("rank", "-dog").stderr


def test_patterns_that_a_shell_left_alone_are_expanded(command):
    Path("d[1]/deep").mkdir(parents=True)
    for name in ("d[1]/b.md", "d[1]/a.md", "d[1]/deep/c.md", "d[1]/a.txt", "dogs", "x?.md", "xy.md"):
        Path(name).write_text("A dog.")
    assert sources(command("split", "d[1]/*.md")) == ["d[1]/a.md", "d[1]/b.md"]
    assert sources(command("split", "**/c.m?", "x?.md")) == ["d[1]/deep/c.md", "x?.md"]
    assert "*.pdf does not exist" in command("split", "*.pdf").stderr
    assert json.loads(command("rank", "dog?", "x*.md").stdout)["question"] == "dog?"
    assert json.loads(command("batch", "split", "x*.md", "--output", "out").stdout)["records"] == 2
    Path("config.yaml").write_text("config: {s: {question: dog}}")
    assert len(json.loads(command("rank", "--config", "s", "x*.md").stdout)["blocks"]) == 2


@pytest.mark.parametrize(
    "words",
    [
        ("ask", "Is it?", "--configFile", "t.xlsx"),
        ("eval", "t.xlsx"),
        ("eval", "old.xls"),
        ("calibrate", "t.xlsx", "--output", "fit.json"),
        ("run", "--questions", "t.xlsx"),
        ("batch", "rank", "--questions", "t.xlsx", ".", "--output", "out"),
    ],
)
def test_a_workbook_in_the_place_of_a_text_file_is_called_one(command, words):
    with zipfile.ZipFile("t.xlsx", "w", zipfile.ZIP_DEFLATED) as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    Path("old.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500))
    done = command(*words)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "is a workbook" in done.stderr and "--encoding" not in done.stderr


@pytest.mark.parametrize(("state", "warned"), [("mail", True), ("missing.CSV", True), ("see t.csv", False)])
def test_a_state_that_names_a_file_gets_a_warning(command, state, warned):
    Path("mail").write_text("My parcel is late.")
    done = command(*CHOICE, "--state", "an invoice", "--state", state)
    assert (done.returncode, "no file is read" in done.stderr) == (0, warned)


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ('id,text\n1,"My parcel, again,\nis late"\n2,Wrong invoice\n', True),
        ("Tickets\r\n\r\nid;text\r\n1;My parcel\r\n2;Wrong invoice\r\n", True),
        ("id\ttext\n" + "1\tMy parcel is late\n" * 9000, True),
        ("Hello, team\nMy parcel is late, again\nThanks, Sam\n", False),
        ('{\n "parcel": 1,\n "a": 2,\n "b": 3,\n "c": 4\n}', False),
    ],
    ids=["quoted", "titled", "long", "letter", "json"],
)
def test_a_table_on_standard_input_gets_a_warning(command, text, warned):
    done = command(*CHOICE, stdin=text)
    assert (done.returncode, "all of it is one state" in done.stderr) == (0, warned)


def test_a_crash_cannot_pass_for_an_orderly_failure_in_these_tests(command, cli, monkeypatch, tmp_path):
    monkeypatch.setattr(split, "run", lambda arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        command("split")
    (tmp_path / "yaml.py").write_text("1 / 0")
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        cli("ask", "--configFile", "config.yaml", cwd=tmp_path)
    monkeypatch.delenv("RANKER_DEBUG")
    done = command("split")
    assert done.returncode == 3 and "an internal ZeroDivisionError" in done.stderr
