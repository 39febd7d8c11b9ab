import json
import os
import subprocess
import sys

import pytest

PAYLOAD = json.dumps({"rows": [{"sku": f"zq{n}", "cents": n} for n in range(200)]})


def rows(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_blocks_come_with_their_context_and_offsets_into_the_input(cli):
    text = "\ufeff# Pets\r\n\r\nDogs stay **free**.\r\n"
    block = rows(cli("split", stdin=text))[1]
    assert text[block["start"] : block["end"]] == block["text"] == "Dogs stay **free**."
    assert block["context"] == "Pets\nDogs stay free."
    assert "source" not in block


def test_files_and_standard_input_keep_their_order(cli, tmp_path):
    (tmp_path / "a.md").write_text("One.")
    (tmp_path / "b.txt").write_bytes("Trés.".encode("cp1252"))
    done = cli("split", "a.md", "-", "b.txt", stdin="Two.", cwd=tmp_path)
    assert [(row.get("source"), row["text"]) for row in rows(done)] == [
        ("a.md", "One."),
        (None, "Two."),
        ("b.txt", "Trés."),
    ]
    assert "b.txt" in done.stderr
    assert "Windows-1252" in done.stderr


def test_blocks_may_be_inline_or_in_a_file(cli, tmp_path):
    (tmp_path / "blocks").write_text('{"id": 3, "text": "Tea.", "context": "mine"}\n')
    for given in ('[{"id": 3, "text": "Tea.", "context": "mine"}]', tmp_path / "blocks"):
        assert rows(cli("split", "--blocks", given)) == [{"id": 3, "text": "Tea.", "context": "mine"}]


def test_explain_lists_what_was_skipped(cli):
    done = cli("split", "--explain", "--text", f"Tea.\n\n{PAYLOAD}")
    assert [row["text"] for row in rows(done)] == ["Tea."]
    assert "skipped b1 (lines 3 to 3" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.md", "--text", "a"], "cannot be combined"),
        (["nowhere.md"], "nowhere.md does not exist"),
        (["--blocks", '["a"'], "cut short"),
        (["--encoding", "klingon"], "unknown"),
    ],
)
def test_bad_input_exits_2_with_one_sentence(cli, arguments, message):
    done = cli("split", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_terminal_is_told_what_is_expected_and_not_waited_for():
    ours, theirs = os.openpty()
    done = subprocess.run([sys.executable, "-m", "ranker", "split"], stdin=theirs, capture_output=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 2
    assert b"pipe text in" in done.stderr
