import json
from pathlib import Path

import pytest

import ranker
from ranker.sources.options import ReadOptions
from ranker.tables.columns import Column, read_columns

DOGS, BREAKFAST = "May I bring dogs?", "When is breakfast?"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", f"\ufeff# Review\r\n\r\n1. {DOGS}\r\n- {BREAKFAST}  \r\n{DOGS}"),
        ("q.csv", f"Our review\n\nQuestion;Notes\n{DOGS};x\n;\n{BREAKFAST};"),
        ("q.csv", f"{DOGS}\n{BREAKFAST}\n"),
        ("q.txt", f"question\n{DOGS}\n{BREAKFAST}\n"),
        ("q.yaml", f"questions:\n  - {DOGS}\n  - question: {BREAKFAST}\n"),
        ("q.json", json.dumps([DOGS, {"question": BREAKFAST}])),
        ("q.txt", json.dumps([DOGS, BREAKFAST], indent=1)),
        ("q.json", json.dumps({"questions": [DOGS, BREAKFAST]})),
        ("q.jsonl", f'{{"question": "{DOGS}"}}\n"{BREAKFAST}"\n'),
        ("q.txt", f'{{"question": "{DOGS}"}}\n{{"Question": "{BREAKFAST}"}}\n'),
        ("q.txt", f"Our review\n\nQuestion\tNotes\n{DOGS}\tx\n{BREAKFAST}\t\n"),
        ("q.txt", f"Our review\n1\t{DOGS}\n2\t{BREAKFAST}\n"),
        ("q.csv", f"1.1,{DOGS}\n1.2,{BREAKFAST}\n"),
        ("q.csv", f"No.;Frage;Thema\na);{DOGS};Haus\nb);{BREAKFAST};Haus\n"),
        ("q.csv", f'{DOGS},,\n,,\n"When is\nbreakfast?",,\n'),
        ("q.csv", f"question\na) {DOGS}\nb) {BREAKFAST}\n"),
        ("q.md", f"| # | Ask |\n|---|---|\n| 1 | {DOGS} |\n| 2 | {BREAKFAST} |\n"),
        ("q.txt", f"Our review\n1. {DOGS}\n2. When is\n   breakfast?\n3. {DOGS}\n4. {DOGS}"),
        *(
            ("q.txt", f"{mark}{DOGS}\n{mark}{BREAKFAST}")
            for mark in (
                "a) ",
                "(4) ",
                "1.1 ",
                "1.2.3. ",
                "iv. ",
                "Q1: ",
                "Q2 ",
                "- [ ] ",
                "☐ ",
                "3 - ",
                "2)",
                "•\t",
                "\t",
            )
        ),
    ],
)
def test_questions_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    wanted = Column(DOGS, DOGS, "verdict"), Column(BREAKFAST, BREAKFAST, "answer")
    assert read_columns(tmp_path / name, ReadOptions()) == wanted


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", f"name,question,type\nPets,{DOGS},\nNo,Is it tea or coffee?,Answer"),
        ("q.yml", f"Pets: {DOGS}\nNo: {{question: 'Is it tea or coffee?', type: answer}}"),
        ("q.csv", f"Pets,{DOGS},\nNo,Is it tea or coffee?,answer"),
        ("q.csv", f"Pets, {DOGS}\nNo, Is it tea or coffee?, answer"),
        ("q.csv", f"Item;What we ask;Kind\nPets;{DOGS};yes/no\nNo;Is it tea or coffee?;text"),
        ("q.txt", f"Our review\n\nRules\nPets\t{DOGS}\nFood\nNo\tIs it tea or coffee?\tanswer"),
    ],
)
def test_a_question_may_have_a_name_and_a_type(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    wanted = Column("Pets", DOGS, "verdict"), Column("No", "Is it tea or coffee?", "answer")
    assert read_columns(tmp_path / name, ReadOptions()) == wanted


def test_a_statement_gets_a_verdict_and_a_topic_or_request_an_answer():
    kinds = [Column.of(text).kind for text in ("Dogs stay free.", "Governing law", "List the fees due.")]
    assert kinds == ["verdict", "answer", "answer"]


@pytest.mark.parametrize(
    ("content", "said"),
    [("", "no questions"), ("Error: Is it?", "two columns"), ("- [a]", "question 1 has no question"), ("a", "no list")],
)
def test_a_fault_in_the_questions_is_named(tmp_path, content, said):
    (tmp_path / "q.yaml").write_text(content)
    with pytest.raises(ranker.InputError, match=said):
        read_columns(tmp_path / "q.yaml", ReadOptions())


@pytest.mark.parametrize("name", ["q.txt", "q.csv"])
@pytest.mark.parametrize(
    "question",
    [
        "If I cancel, do I get a refund?",
        "Is the fee over 1,000?",
        "1.5 million is the cap.",
        "30 days of notice are needed.",
        "U.S. law governs.",
        "Governing law",
        "It renews; is that so?",
    ],
)
def test_a_questions_own_commas_and_numbers_stay(tmp_path, name, question):
    (tmp_path / name).write_text(question)
    assert read_columns(tmp_path / name, ReadOptions()) == (Column.of(question),)


def test_a_bar_outweighs_a_questions_own_comma(tmp_path):
    (tmp_path / "q.csv").write_text("Seat|Is it in Paris, France?")
    assert read_columns(tmp_path / "q.csv", ReadOptions()) == (Column.of("Is it in Paris, France?", "Seat"),)


def test_columns_that_cannot_be_told_apart_are_refused(tmp_path):
    (tmp_path / "q.csv").write_text("Law,Governing law\nTerm,Length of the term\n")
    with pytest.raises(ranker.InputError, match="which column holds the questions"):
        read_columns(tmp_path / "q.csv", ReadOptions())


def test_each_shipped_set_is_listed_and_gives_the_same_columns_once_printed(command, service, inns):
    names = [line.split()[0] for line in command("questions").stdout.splitlines()]
    assert names == ["nda", "privacy-policy", "vendor-terms"]
    for name in names:
        Path("mine.txt").write_text(command("questions", name).stdout)
        assert read_columns("mine.txt", ReadOptions()) == read_columns(name, ReadOptions())
        assert json.loads(command("table", name, "inns/c.md", *service, "--estimate").stdout)["requests"] > 15
    assert "or one of nda" in command("table", "ndas", "inns", *service).stderr


def test_a_bar_in_a_question_does_not_part_a_row_that_has_tabs(tmp_path):
    (tmp_path / "q.tsv").write_text("Plan\tIs it Pro | Team?\n")
    assert read_columns(tmp_path / "q.tsv", ReadOptions()) == (Column("Plan", "Is it Pro | Team?", "verdict"),)
