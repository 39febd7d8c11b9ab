import json
from pathlib import Path

import pytest

from ranker.pipeline.pleasantries import is_pleasantry

ANSWER = """# Summary

Here is what I found:

You may bring dogs [1]. There is a sauna. Want more?

```
book --dogs
```
"""


def test_every_sentence_is_checked_or_accounted_for(command, service, inns):
    Path("answer.md").write_text(ANSWER)
    done = command("check", "--each", "answer.md", "inns/a.md", *service)
    report = json.loads(done.stdout)
    assert (done.returncode, report["supported"], report["counts"]) == (0, 0.5, {"yes": 1, "no": 0, "unstated": 1})
    first = report["claims"][0]
    assert (first["claim"], first["blocks"][0]["text"]) == ("You may bring dogs.", "We welcome dogs.")
    assert ANSWER[first["start"] : first["end"]] == first["text"] == "You may bring dogs [1]."
    assert [span["reason"] for span in report["skippedSpans"]] == ["heading", "lead-in", "question", "code"]


def test_the_guard_holds_for_every_sentence(command, service, inns):
    words = "check", "--each", "-", "inns/a.md", *service, "--expect", "yes", "--format", "pretty"
    assert command(*words, stdin="You may bring dogs.").returncode == 0
    done = command(*words, stdin=ANSWER)
    assert done.returncode == 1 and done.stdout.endswith("1 of 2 claims are supported\n")
    assert command(*words, stdin="# Only a heading").returncode == 2


def test_a_pleasantry_does_not_fail_the_guard(command, service, inns):
    answer = "Great question! You may bring dogs. Hope this helps!"
    done = command("check", "--each", "-", "inns/a.md", *service, "--expect", "yes", stdin=answer)
    assert done.returncode == 0
    assert [span["reason"] for span in json.loads(done.stdout)["skippedSpans"]] == ["pleasantry", "pleasantry"]


@pytest.mark.parametrize(
    "sentence",
    [
        "I hope that answers your question 😊",
        "Sure, I’d be happy to help with that.",
        "Thanks for asking!",
        "Let me know if there's anything else I can help with.",
        "If you have any other questions, please don't hesitate to ask.",
    ],
)
def test_courtesy_alone_is_a_pleasantry(sentence):
    assert is_pleasantry(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Sure, refunds take five days.",
        "Feel free to bring your dog.",
        "If you have any questions, call 555 0100.",
        "Hope Street has parking.",
        "Of course you can.",
        "Yes.",
    ],
)
def test_courtesy_hides_no_claim(sentence):
    assert not is_pleasantry(sentence)


def test_a_text_among_its_sources_does_not_confirm_itself(command, service, inns):
    (inns / "answer.md").write_text("There is a sauna.")
    assert json.loads(command("check", "--each", "inns/answer.md", "inns", *service).stdout)["supported"] == 0
