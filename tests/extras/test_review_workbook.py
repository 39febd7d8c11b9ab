import json
import shutil
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest

from ranker.sources.options import ReadOptions
from ranker.tables.columns import Column, read_columns
from tests.verdicts.conftest import command, inns, no_real_service, server, service  # noqa: F401
from tests.verdicts.test_corrections import SAMPLE, again  # noqa: F401
from tests.verdicts.test_table import BREAKFAST, DOGS
from tests.verdicts.test_typed_columns import leases  # noqa: F401


def records(title):
    headings, *rows = openpyxl.load_workbook("out.xlsx")[title].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_each_answer_is_coloured_by_state_and_linked_to_its_evidence(again, inns):  # noqa: F811
    (inns / "a.md").write_text('## 8. Pets\n\n<span id="8.1">8.1</span> We **welcome**\n[dogs](dogs.md).')
    (inns / "b.md").write_text("We welcome dogs.\n\nThe pool is not for dogs.")
    (inns / "d.md").write_text("")
    again("out.xlsx")
    book, evidence = openpyxl.load_workbook("out.xlsx"), records("Evidence")
    assert book.sheetnames == ["Answers", "Evidence", "About"]
    assert [(row[DOGS], row["needs review"]) for row in records("Answers")] == [
        *(("yes", None), ("no", DOGS), ("not stated", None), (None, None))
    ]
    colours = {row[0].value.split(" (")[0]: row[0].fill.fgColor.rgb for row in book["About"] if row[0].value}
    assert [book["Answers"][at].fill.fgColor.rgb for at in ("B2", "B3", "B4")] == [
        colours[state] for state in ("answered", "needs review", "not stated")
    ]
    for row in list(book["Answers"])[1:4]:
        for cell, name in zip(row[1:3], (DOGS, BREAKFAST), strict=True):
            linked = evidence[int(cell.hyperlink.location.removeprefix("Evidence!A")) - 2]
            assert (linked["document"], linked["question"], linked["answer"]) == (row[0].value, name, cell.value)
    assert (evidence[0]["quote"], evidence[0]["clause"]) == ("8.1 We welcome dogs.", "8.1")
    about = dict(book["About"].values)
    assert (about["Model"], about["inns/a.md"]) == ("jev literal", "read") and "no text" in about["inns/d.md"]


def test_corrections_on_either_sheet_are_kept_and_are_labels(again, command, service):  # noqa: F811
    Path("questions.txt").write_text(f"name,question\nPets,{DOGS}\nFood,{BREAKFAST}")
    again("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    at = {cell.value: cell.column_letter for cell in book["Evidence"][1]}
    book["Answers"]["B3"], book["Answers"]["F1"], book["Answers"]["F2"] = "Yes", "Price", 90
    book["Evidence"][f"{at['correction']}6"], book["Evidence"][f"{at['note']}2"] = "no", "Small ones"
    book["Evidence"][f"{at['answer']}5"] = "At eight"
    book["Answers"].row_dimensions[3].hidden = True
    book.create_sheet("Mine")["A1"] = "=1+1"
    book.save("out.xlsx")
    edited = Path("out.xlsx").read_bytes()
    for _ in range(2):
        again("out.xlsx")
        shown = [(row["Pets"], row["Price"]) for row in records("Answers")]
        assert shown == [("yes", 90), ("Yes", None), ("no", None)] and records("Answers")[1]["Food"] == "At eight"
        assert [row["note"] for row in records("Evidence")] == ["Small ones", *[None] * 5]
        report = json.loads(command("eval", "out.xlsx", *service).stdout)
        assert (report["claims"], report["accuracy"]["value"]) == (3, 1 / 3)
    assert [path.read_bytes() for path in Path().glob("out.earlier-*")] == [edited]


def test_a_workbook_of_the_first_release_is_labels_and_loses_no_correction(again, command, service):  # noqa: F811
    book = openpyxl.load_workbook(SAMPLE / "out.xlsx")
    book.active["B3"] = "yes"
    book.save("out.xlsx")
    assert json.loads(command("eval", "out.xlsx", *service).stdout)["accuracy"]["value"] == 2 / 3
    again("out.xlsx")
    assert [row[DOGS] for row in records("Answers")] == ["yes", "yes", "not stated"]
    assert [row["review"] for row in records("Evidence")] == [None, None, "corrected; the model says no", *[None] * 3]


def test_an_earlier_workbook_is_no_document(again, inns):  # noqa: F811
    again("inns/monday.xlsx")
    shutil.copy(SAMPLE / "out.xlsx", inns)
    again("out.xlsx")
    assert len(records("Answers")) == 3


@pytest.mark.parametrize("header", [(), ("No.", "Item", "Question"), ("No.", "Item", "What we ask")])
def test_questions_are_read_from_a_workbook(command, service, inns, header):  # noqa: F811
    book = openpyxl.Workbook()
    list(map(book.active.append, (["Our review"], header, [1, "Pets", DOGS], [2, "Food", BREAKFAST])))
    book.create_sheet()["A1"] = "Checked on Monday"
    book.save("q.xlsx")
    assert read_columns("q.xlsx", ReadOptions()) == (Column.of(DOGS, "Pets"), Column.of(BREAKFAST, "Food"))
    assert command("table", "q.xlsx", "inns", *service).returncode == 0


def test_values_are_real_numbers_and_dates_and_may_be_typed_over(again, leases):  # noqa: F811
    again("out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    first, second, _ = list(book["Answers"].values)[1:]
    assert (first[1:5], second[1], second[3]) == ((30, 1200.5, datetime(2024, 3, 5), "yearly"), 90, "03/04/2024")
    assert '"3 months"' in book["Answers"]["B3"].number_format
    book["Answers"]["C2"], book["Answers"]["B3"], book["Answers"]["D3"] = 900, 45, date(2024, 4, 3)
    book.save("out.xlsx")
    for _ in range(2):
        assert "in 3 cells" in again("out.xlsx").stderr
        first, second, _ = records("Answers")
        assert (first["Fee"], second["Notice"], second["Start"]) == (900, 45, datetime(2024, 4, 3))
