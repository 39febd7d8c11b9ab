import json
import random

import pytest

import ranker
from ranker.cli.main import main
from ranker.versions.sequences import in_order, matching
from ranker.versions.wording import marked
from tests.verdicts.literal import literal

TERMS = """# Terms

## 1. Fees

1.1 Fees are due within 30 days of the invoice.

1.2 Late payment bears interest.

## 2. Liability

2.1 This limits each party's liability.

2.2 We give refunds for unused months.
"""


def told(old, new, **options):
    changes = ranker.compare(old, new, **options).changes
    return [(change.label, *(block and block.plain for block in (change.old, change.new))) for change in changes]


def folder(path, files):
    path.mkdir()
    for name, text in files.items():
        (path / name).write_text(text, "utf-8")
    return path


@pytest.mark.parametrize("seed", range(8))
def test_each_of_fifty_seeded_changes_is_found_and_nothing_else(seed):
    draw = random.Random(seed)
    words = ["".join(draw.choices("abcdefghiklmnoprstu", k=draw.randint(3, 8))) for _ in range(400)]

    def sentence():
        return ["The", "Provider", "shall", *draw.choices(words, k=draw.randint(6, 25))]

    # Every fourth clause stays, and many of those are alike.
    old = [(f"1.{n + 1}", ["Reserved"] if n % 8 == 0 else sentence()) for n in range(200)]
    slots, expected = [[clause] for clause in old], []
    places = draw.sample(range(2, 200, 4), 50)
    for n, at in enumerate(places):
        (number, text), kind = old[at], ("changed", "moved", "renumbered", "removed", "added", "changed, moved")[n % 6]
        edited = [*text[: (cut := draw.randrange(3, len(text)))], "altered", *text[cut + 1 :]]
        new = {
            "renumbered": (f"1.{at + 1}.1", text),
            "added": (f"1.{at + 1}.1", sentence()),
            "removed": None,
        }.get(kind, (number, edited if "changed" in kind else text))
        slots[at] = [old[at]] if kind == "added" else []
        slots[at if kind not in ("moved", "changed, moved") else (at + 102) % 200] += [new] if new else []
        expected.append((kind, None if kind == "added" else old[at], new))

    def written(clause):
        return clause and f"{clause[0]} {' '.join(clause[1])}."

    before, after = ("\n\n".join(map(written, side)) for side in (old, [c for slot in slots for c in slot]))
    assert sorted(told(before, after), key=str) == sorted(((k, *map(written, p)) for k, *p in expected), key=str)
    for change in ranker.compare(before, after).changes:
        for block, text in ((change.old, before), (change.new, after)):
            assert block is None or text[block.start : block.end] == block.text


def test_the_changed_words_are_marked():
    [change] = ranker.compare(TERMS, TERMS.replace("each party's", "Provider's")).to_dict()["changes"]
    assert (change["op"], change["reworded"], change["renumbered"], change["moved"]) == ("changed", True, False, False)
    assert [(run["op"], run["text"]) for run in change["words"]] == [
        ("same", "2.1 This limits "),
        ("removed", "each party's "),
        ("added", "Provider's "),
        ("same", "liability."),
    ]


def test_a_new_section_renumbers_the_next_and_rewords_nothing():
    new = TERMS.replace("2.", "3.").replace("## 3.", "## 2. Taxes\n\nPrices exclude tax.\n\n## 3.")
    assert [label for label, *_ in told(TERMS, new)] == ["added"] * 2 + ["renumbered"] * 3


def test_an_opening_amount_is_no_number():
    assert told("1.5 GB of storage is free.", "2.5 GB of storage is free.")[0][0] == "changed"


def test_a_paragraph_that_passes_a_heading_has_moved_and_the_heading_has_not():
    line = "Pets may stay for free in any room."
    assert told(f"# A\n\nOne.\n\n{line}\n\n# B\n\nTwo.", f"# A\n\nOne.\n\n# B\n\n{line}\n\nTwo.") == [
        ("moved", line, line)
    ]


def test_format_typography_and_cuts_are_no_change(tmp_path):
    text = "# Rules\n\nIt's **free** -- for [now][a]. Ask us at any time.\n\n1. Be kind\n2. Pay\n\n[a]: a.html\n"
    page = "<h1>Rules</h1><p>It’s free — for\nnow. Ask us</p><p>at any time.</p><ol><li>Be kind<li>Pay</ol>"
    files = folder(tmp_path / "all", {"a.md": text, "b.html": page})
    assert told(files / "a.md", files / "b.html") == told(files / "b.html", files / "a.md") == []


def test_an_edit_in_a_long_paragraph_is_one_change():
    text = " ".join(f"Sentence {n} says something of its own." for n in range(150))
    assert [label for label, *_ in told(text, f"A new opening, which is rather long. {text}")] == ["changed"]


def test_a_link_that_leads_elsewhere_and_a_header_are_each_one_change():
    old = "See [the list](a.html).\n\n| Plan | Fee |\n|---|---|\n| Small | 5 |\n| Large | 9 |"
    assert [label for label, *_ in told(old, old.replace("a.html", "b.html").replace("Fee", "Cost"))] == ["changed"] * 2


def test_files_are_paired_by_what_they_say(tmp_path):
    privacy = "# Privacy\n\nWe keep logs for a week.\n\nWe sell nothing.\n"
    old = folder(tmp_path / "old", {"a.md": TERMS, "b.md": privacy + "\nWrite to the desk.\n", "c.md": "Gone."})
    new = folder(tmp_path / "new", {"b.md": TERMS + "\nWrite to the desk.\n", "z.md": privacy.replace("week", "year")})
    assert told(old, new) == [
        ("moved", "Write to the desk.", "Write to the desk."),
        ("changed", "We keep logs for a week.", "We keep logs for a year."),
        ("removed", "Gone.", None),
    ]


def test_two_contracts_that_swap_a_figure_have_both_changed(tmp_path):
    def contracts(name, *days):
        texts = (f"# {party}\n\nFees are due within {n} days.\n" for party, n in zip("AB", days, strict=True))
        return folder(tmp_path / name, dict(zip(("a.md", "b.md"), texts, strict=True)))

    assert [label for label, *_ in told(contracts("old", 30, 60), contracts("new", 60, 30))] == ["changed"] * 2


@pytest.mark.parametrize("seed", range(20))
def test_matched_items_are_equal_and_in_order_and_no_word_is_lost(seed):
    draw = random.Random(seed)
    old, new = ([f"w{draw.randrange(2 + seed**2)}" for _ in range(draw.randrange(300))] for _ in "ab")
    pairs = matching(old, new)
    assert all(old[i] == new[j] for i, j in pairs) and in_order(pairs) == pairs
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs)
    runs = marked(" ".join(old), " ".join(new))
    assert "".join(run.text for run in runs if run.op != "removed") == " ".join(new)
    assert [word for run in runs if run.op != "added" for word in run.text.split()] == old


def test_questions_show_changed_evidence_under_the_same_verdict(tmp_path):
    questions = tmp_path / "questions.txt"
    questions.write_text("Is there a limit on liability?\nAre there refunds?\nIs there interest?\n")
    old = TERMS.replace("## 2. Liability", "## 2. Risk")
    new = old.replace("each party's", "Provider's").replace("We give", "We do not give").replace("1.2", "1.1.1")
    answers = ranker.compare(old, new, questions=questions, provider=literal).answers
    assert [(a["old"]["answer"], a["new"]["answer"], a["answerChanged"], a["evidenceChanged"]) for a in answers] == [
        ("yes", "yes", False, True),
        ("yes", "no", True, True),
    ]


def test_the_command_prints_json_or_marks_and_names_what_went_unread(tmp_path, capsys):
    old = folder(tmp_path / "old", {"terms.md": TERMS})
    new = folder(tmp_path / "new", {"terms.md": TERMS.replace("30", "60\x1b")})
    (new / "scan.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(32)))
    assert main(["compare", str(old), str(new)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == ranker.compare(old, new).to_dict() and printed["unread"][0]["source"].endswith("scan.png")
    assert main(["compare", str(old), str(new), "--format", "pretty"]) == 0
    shown = capsys.readouterr().out
    assert "within [-30-]{+60" in shown and "\x1b" not in shown and "1 changed; 6 unchanged." in shown
    assert main(["compare", str(old), str(tmp_path / "missing")]) == 2
