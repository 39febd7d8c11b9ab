"""The examples in the pages on splitting, inputs and ranking."""

import json
import re
import shlex

import pytest

from ranker.retrieval.terms import matched_terms

PAGES = ["splitting.md", "inputs.md", "ranking.md"]


@pytest.fixture
def read(corpora):
    return lambda page: (corpora.parent / "docs" / page).read_text("utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run_and_find_something(page, read, cli, clone):
    # The examples of URLs name pages that do not exist.
    text = read(page).partition("\n## URLs")[0]
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.S | re.M)
    assert examples
    for language, example in examples:
        if language == "python":
            exec(example, {})
            continue
        for command in example.splitlines():
            done = cli(*shlex.split(command)[1:], cwd=clone)
            assert (done.returncode, done.stderr) == (0, "")
            assert json.loads(done.stdout)["blocks"] if " split " not in command else done.stdout


def test_each_word_finds_what_the_table_says(read):
    table = read("ranking.md").partition("## What finds what")[2].partition("\n#")[0]
    rows = [line.split("|") for line in table.splitlines() if line.startswith("|") and "`" in line]
    assert rows
    for _, _, questions, texts, _ in rows:
        questions, texts = re.findall("`(.*?)`", questions), re.findall("`(.*?)`", texts)
        assert all(matched_terms(question, " ".join(texts), "en") for question in questions)
        assert all(matched_terms(" ".join(questions), text, "en") for text in texts)
