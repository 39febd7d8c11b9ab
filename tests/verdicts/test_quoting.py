"""What is quoted with an item or a clause, so that a person takes it as it is meant."""

import csv
import dataclasses
import io

import pytest

import ranker
import splitters
from ranker.cli import pretty
from ranker.mcp import replies
from ranker.retrieval.passages import passages_of
from ranker.tables import findings
from tests.verdicts.literal import literal

QUESTION, LEAD = "May I keep dogs?", "The tenant must not:"
BUDGET = replies.Budget(2000, len)


@pytest.mark.parametrize("items", ["- smoke\n- keep dogs, not even one", "(a) smoke\n\n(b) keep dogs, not even one"])
def test_an_item_is_shown_after_its_lead_in_and_that_only_once(items):
    text = f"# Lease\n\n3.1 {LEAD}\n\n{items}\n\n3.2 Rent is due monthly.\n"
    asker = ranker.Ranker(provider=literal, top=1)
    found, support = asker.find(QUESTION, text), ranker.check_each("You may keep dogs.", text, provider=literal)
    shown = [
        *("\n".join(pretty.lines(ask(QUESTION, text), "en")) for ask in (asker.rank, asker.locate)),
        "\n".join(pretty.lines(asker.rank(QUESTION, text, neighbours=2), "en")),
        "\n".join(pretty.verdict_lines(asker.check(QUESTION, text), "en")),
        "\n".join(pretty.findings_lines(found, "en")),
        "\n".join(pretty.support_lines(support)),
        replies.searched(asker.rank(QUESTION, text), BUDGET),
        replies.checked(asker.check(QUESTION, text), BUDGET),
        replies.found(found, BUDGET),
        replies.supported(support, BUDGET),
        next(csv.DictReader(io.StringIO(findings.encoded("found.csv", found).decode("utf-8-sig"))))["quote"],
    ]
    assert [one.count(LEAD) for one in shown] == [1] * len(shown)


def test_a_numbered_clause_is_read_alone_whether_it_is_an_item_or_a_paragraph():
    paragraphs = splitters.split("# 2. Term\n\n2.1 It renews each year.\n\n2.2 You may cancel.\n")[1:]
    items = [dataclasses.replace(block, kind="item") for block in paragraphs]
    assert [passage.text for passage in passages_of(items)] == [block.context for block in paragraphs]
    steps = splitters.split("# 2. Term\n\n1. Write to us.\n2. Wait a week.\n")[1:]
    assert [len(passage.blocks) for passage in passages_of(steps)] == [2, 2]
