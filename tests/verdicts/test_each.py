import asyncio
import json
import random
import re
from pathlib import Path

import pytest

import ranker
from ranker.pipeline.grounding.clauses import clauses
from ranker.pipeline.grounding.statements import is_pleasantry
from tests.verdicts.literal import literal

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
        "Thanks for reaching out!",
        "Thank you for contacting us, and sorry for the delay.",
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


def test_it_does_not_confirm_itself_from_a_pipe_or_an_index(command, service, inns):
    def supported(*words, **more):
        return json.loads(command("check", "--each", *words, *service, **more).stdout)["supported"]

    (inns / "answer.md").write_text(text := "# Spa\n\nThere is a sauna. We welcome dogs.\n\nThere is a gym.\n")
    ranker.Index("index").add(Path("inns"))
    assert supported("-", "inns", stdin=text) == supported("-", "--index", "index", stdin=text) == 0
    assert supported("inns/answer.md", "--index", "index") == 0
    assert supported("-", "--index", "index", stdin="There is a sauna.") == 1
    (inns / "answer.md").write_text("There is a warm sauna. Tea is served with breakfast.")
    assert supported("inns/answer.md", "--index", "index") == 0.5


INN = "# Inn\n\nWe welcome dogs.\n\nThe sauna is heated.\n\nThe pool is outdoors.\n"


def verdicts(text, source=INN, provider=literal, **options):
    return [claim.verdict.verdict for claim in ranker.check_each(text, source, provider=provider, **options).claims]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The hotel has golf, so note:\n\n- We welcome dogs.", "unstated yes"),
        ("The hotel has golf:\n\n- We welcome dogs.", "unstated yes"),
        ("The hotel has golf, for example:\n\n- We welcome dogs.", "unstated yes"),
        ("We welcome dogs.\n\nThe hotel offers golf to:", "yes unstated"),
        ("The hotel offers:\n\n1. a sauna\n2. golf", "yes unstated"),
        ("[The hotel has golf.](golf.md)\n\n[Golf page](golf.md)\n\nWe welcome dogs.", "unstated yes"),
        ("# The hotel has golf\n\n## How golf works\n\nWe welcome dogs.", "unstated yes"),
        ("None of the following is true:\n\n- We welcome dogs.\n- There is golf.", "no unstated"),
        ("These statements are false: we welcome dogs.", "no"),
        ("Are there dogs? Yes. Is there a sauna? No.", "yes no"),
        ("## Myths\n\n- We welcome dogs.", "no"),
    ],
)
def test_no_dress_hides_a_claim(text, wanted):
    assert verdicts(text) == wanted.split()


def test_an_item_that_the_source_denies_confirms_nothing():
    assert verdicts("We welcome dogs.", "None of the following is true:\n\n- We welcome dogs.") == ["unstated"]


def test_a_sentence_is_supported_only_if_every_part_is_and_the_failed_one_is_named():
    text = "The inn has a helipad and a sauna. The sauna is heated, and we welcome dogs."
    support = ranker.check_each(text, INN, provider=literal)
    assert [claim["failed"] for claim in support.to_dict()["claims"]] == [["The inn has a helipad"], []]
    assert [part.blocks[0].text for part in support.claims[1].parts] == ["The sauna is heated.", "We welcome dogs."]
    assert support.supported == 0.5 and asyncio.run(ranker.acheck_each(text, INN, provider=literal)) == support


@pytest.mark.parametrize(
    "parts",
    [
        ("Dogs and cats stay free and tea costs $5.", "Dogs and cats stay free.", "tea costs $5."),
        ("The plan costs $20 and includes support.", "The plan costs $20.", "The plan includes support."),
        ("If late, you pay and we keep it.", "If late, you pay.", "If late, we keep it."),
        ("Tea is free; wine is not.", "Tea is free.", "wine is not."),
        ("Guests with dogs and cats must pay.",),
        ("We cover travel and hotel costs for the trip.",),
        ("We do not offer a refund and a credit.",),
        ("You pay if you are late and we are full.",),
        ("The pool is open between 7 and 9.",),
        ('The sign says "we are shut and you are late".',),
    ],
)
def test_a_sentence_is_divided_only_where_each_part_holds_alone(parts):
    assert [clause.whole for clause in clauses(parts[0])] == list(parts[1:] or parts)


def test_a_pronoun_is_read_as_what_came_before():
    def by_every_word(state, questions):
        wanted = set(re.findall("sauna|heated|pool|outdoors", state.lower()))
        return literal("dogs" if wanted <= {"sauna", "heated"} or wanted <= {"pool", "outdoors"} else "golf", questions)

    assert verdicts("The sauna is heated. It is outdoors.", provider=by_every_word) == ["yes", "unstated"]
    assert verdicts("The pool is heated. It is outdoors.", provider=by_every_word) == ["unstated", "yes"]


PLANS = "# Plans\n\n## Basic\n\n* Email help\n\n## Premium\n\n* Priority queue\n"


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("We give 99.9% uptime.", "We promise 99.99% uptime.", "99.9%"),
        ("You have 30 weeks to cancel.", "You have thirty (30) days to cancel.", "30"),
        ("You have 5 business weeks to cancel.", "You have 5 business days to cancel.", "5"),
        ("After six years shares vest.", "After four years shares vest.", "six"),
        ("It is €10 to park.", "It is $10 to park.", "€10"),
        ("On 1 April 2024 we open.", "On March 1, 2024 we open.", "April"),
        ("On Sunday we open.", "Monday to Friday we open.", "Sunday"),
        ("Use Expensify for receipts.", "Staff go through Concur for receipts.", "Expensify"),
        ("The Team plan has audits.", "The Team plan is cheap.\n\nThe Pro plan has audits.", "Team"),
        ("Mail desk@example.com to book.", "Mail events@example.com to book.", "desk@example.com"),
        ("Post in #sales for help.", "Sales staff post in #desk for help.", "#sales"),
        ("With Basic you get a priority queue.", PLANS, "Basic"),
        ("With Premium you get a priority queue.", PLANS, ""),
        ("You have two weeks to cancel.", "You have 14 days to cancel.", ""),
        ("It is $1,000 at 7 pm to dine.", "It is 1000 dollars at 19:00 to dine.", ""),
        ("On Wednesday we open.", "Monday to Friday we open.", ""),
        ("There are two ways to pay.", "Use a card or, within 5 days, cash to pay.", ""),
        ("At Acme, staff go through Concur for receipts.", "Use Concur or ask Finance for receipts.", ""),
    ],
)
def test_a_changed_number_date_or_name_is_never_a_yes(claim, source, missing):
    [checked] = ranker.check_each(claim, source, provider=literal, top=1).claims
    assert list(checked.parts[0].missing) == missing.split()
    assert checked.verdict.verdict == ("unstated" if missing else "yes")
    assert sum(checked.verdict.probabilities.values()) == pytest.approx(1)


def test_any_text_is_accounted_for_in_exact_slices():
    draw = random.Random(0)
    words = [
        "It",
        "has",
        "dogs",
        "and",
        ", and",
        "but",
        ";",
        ":",
        "?",
        ".",
        "Yes",
        "not",
        "true",
        "If",
        ",",
        "the",
        "Pro",
        "$5",
        "1.2.3",
        "May",
        "to",
        "(",
        ")",
        "[1]",
        "\n\n",
        "\n- ",
        "\n# ",
    ]
    for _ in range(60):
        text = "We welcome dogs.\n\n" + " ".join(draw.choices(words, k=25))
        support = ranker.check_each(text, INN, provider=literal)
        spans = sorted((*support.claims, *support.skipped_spans), key=lambda span: span.start)
        assert all(text[span.start : span.end] == span.text for span in spans)
        assert re.findall(r"\w", "".join(span.text for span in spans)) == re.findall(r"\w", text)
