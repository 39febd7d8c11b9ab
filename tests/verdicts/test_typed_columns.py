import json
from pathlib import Path

import pytest

import ranker
from ranker.sources.options import ReadOptions
from ranker.tables.columns import read_columns
from tests.verdicts.test_corrections import again, column, edit  # noqa: F401

QUESTIONS = """\
Notice: How long is the notice?
Fee: What is the fee?
Start: {question: "When is the start?", type: date}
Billing: {question: "How is the billing?", options: [monthly, yearly]}
"""


@pytest.fixture
def leases(inns):
    Path("questions.txt").write_text(QUESTIONS)
    (inns / "a.md").write_text(
        "The notice is thirty (30) days.\n\nThe fee is $1,200.50.\n\n"
        "The start is March 5, 2024.\n\nOur billing is yearly."
    )
    (inns / "b.md").write_text("The notice is 3 months.\n\nThe start is 03/04/2024.")


def test_a_cell_has_its_words_their_value_and_their_sentence(command, service, inns, leases):
    first, second, _ = map(json.loads, command("table", "questions.txt", "inns", *service).stdout.splitlines())
    assert [(cell["type"], cell["answer"], cell["value"], cell["review"]) for cell in first["cells"]] == [
        ("duration", "thirty (30) days", "P30D", False),
        ("money", "$1,200.50", 1200.5, False),
        ("date", "March 5, 2024", "2024-03-05", False),
        ("choice", "yearly", "yearly", False),
    ]
    for cell in first["cells"]:
        span = cell["span"]
        assert (inns / "a.md").read_text()[span["start"] : span["end"]] == span["text"] == cell["answer"]
        assert cell["answer"] in cell["quote"] != cell["answer"]
    _, fee, start, _ = second["cells"]
    assert (fee["answer"], fee["value"], start["value"], start["review"]) == ("not stated", None, None, True)
    assert "4 March" in start["doubt"]


def test_a_value_that_a_spreadsheet_respells_is_no_correction_and_another_is(again, leases):  # noqa: F811
    again()
    assert column("Notice (value)") == ["P30D", "P3M", ""] and "4 March" in column("Start (review)")[1]
    respelled = {(0, "Start"): "5-Mar-24", (0, "Start (value)"): "05.03.2024", (0, "Fee (value)"): "1200,5"}
    edit("out.csv", respelled | {(1, "Notice"): "6 weeks", (1, "Start (value)"): "2024-04-03"})
    assert "in 2 cells" in again().stderr
    assert (column("Start")[0], column("Fee")[0]) == ("March 5, 2024", "$1,200.50")
    assert (column("Notice (value)")[1], column("Start (value)")[1]) == ("P6W", "2024-04-03")


def test_options_are_read_from_a_cell_and_a_choice_needs_them(tmp_path):
    (path := tmp_path / "q.csv").write_text('question,type,options\nHow often?,choice,"monthly; yearly, in advance"')
    assert read_columns(path, ReadOptions())[0].options == ("monthly", "yearly, in advance")
    path.write_text("question,type\nHow often?,choice")
    with pytest.raises(ranker.InputError, match=r"line 2.*two or more options"):
        read_columns(path, ReadOptions())


def test_a_bare_number_typed_over_a_sum_keeps_its_currency(again, leases):  # noqa: F811
    for typed, currency in (("1300", "USD"), ("€1300", "EUR")):
        again()
        edit("out.csv", {(0, "Fee"): typed})
        fee = json.loads(again("out.csv", "--format", "jsonl").stdout.splitlines()[0])["cells"][1]
        assert (fee["value"], fee["currency"]) == (1300, currency)
