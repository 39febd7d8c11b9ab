import datetime
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from ranker.base.errors import InputError
from ranker.evaluation.claims import read_claims
from ranker.evaluation.rows import DataFile
from ranker.sources.options import ReadOptions
from ranker.tables.workbooks import workbook_sheets
from tests.decisions.conftest import command  # noqa: F401
from tests.decisions.test_rows import ASK, RUN, table
from tests.extras.zipped.files import SHEET, edited, saved, workbook


def test_a_workbooks_rows_come_back_with_their_numbers_and_as_text(command):  # noqa: F811
    book = openpyxl.Workbook()
    for row in (["Tickets"], [], ["Id", "Day", "Body"], [7, datetime.date(2026, 1, 2), "An invoice,\nwrong"], [-1.5]):
        book.active.append(row)
    book.active["C5"].value, book.active["C5"].data_type = "=parcel()", "s"
    book.save("t.xlsx")
    assert command(*ASK, "--rows", "t.xlsx", "--column", "body", "--output", "out.xlsx").returncode == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [row[:4] for row in sheet.values] == [
        ("Id", "Day", "Body", "answer"),
        (7, "2026-01-02", "An invoice,\nwrong", "billing"),
        (-1.5, None, "=parcel()", "shipping"),
    ]
    assert sheet["C3"].data_type == "s"
    command("batch", "decide", "t.xlsx", *RUN[1:], "--column", "body", "--output", "out")
    with open("out/batch-table.csv", newline="") as file:
        assert [row["team"] for row in table(file.read())] == ["billing", "shipping"]


def untidy():
    """A hidden first sheet, a stale dimension, hidden cells, a far formatted cell, notes and a further table."""
    book = workbook(["Zip", "Cost", "Text"], [501, 9, "An invoice"], [502, 9, "Hidden"], [10001, 9, "A parcel"])
    hire = book.active
    for cell in (*hire["A"], hire["XFD1048576"]):
        cell.number_format = "00000"
    hire.column_dimensions["B"].hidden = hire.row_dimensions[3].hidden = True
    sheets = {"Old": [["Text"], ["Old"]], "Notes": [["By Monday"]], "More": [["Text", "Zip"], ["Two parcels", "N1"]]}
    for title, rows in sheets.items():
        list(map(book.create_sheet(title, 0 if title == "Old" else None).append, rows))
    book["Old"].sheet_state, book.active = "hidden", 1
    Path("t.xlsx").write_bytes(edited(saved(book), SHEET.replace("1", "2"), 'ref="A1:XFD1048576"', 'ref="A1:C2"'))


def test_every_visible_row_of_a_workbook_is_decided_as_it_is_shown(command):  # noqa: F811
    untidy()
    done = command(*ASK, "--rows", "t.xlsx")
    wanted = [["Hire", "00501", "An invoice"], ["Hire", "10001", "A parcel"], ["More", "N1", "Two parcels"]]
    assert [list(row.values())[:3] for row in table(done.stdout)] == wanted
    assert "Cost" not in done.stdout
    assert "sheet Old, 1 row of sheet Hire, 1 column of sheet Hire" in done.stderr
    assert "sheet Notes has no column" in done.stderr
    assert command("batch", "decide", "t.xlsx", *RUN[1:], "--output", "out").returncode == 0
    assert [list(row.values())[:3] for row in table(Path("out/batch-table.csv").read_text())] == wanted


def test_labels_are_read_from_every_visible_sheet(command):  # noqa: F811
    untidy()
    assert list(DataFile("t.xlsx", ReadOptions()).rows({"text": ()})) == [
        ("t.xlsx, sheet Hire, line 2", {"zip": "00501", "text": "An invoice"}),
        ("t.xlsx, sheet Hire, line 4", {"zip": "10001", "text": "A parcel"}),
        ("t.xlsx, sheet More, line 2", {"zip": "N1", "text": "Two parcels"}),
    ]
    Path("a.md").write_text("It is.")
    book = workbook(["Checked on Monday"])
    for question in ("Is it free?", "Is it open?"):
        list(map(book.create_sheet().append, (["document", question], ["a.md", "yes"])))
    book.save("t.xlsx")
    assert [one.claim for one in read_claims(DataFile("t.xlsx", ReadOptions()), None)] == ["Is it free?", "Is it open?"]


def test_a_formula_with_no_saved_value_is_never_taken_for_an_empty_cell(command):  # noqa: F811
    workbook(["Sum", "Text"], ["=1+1", "An invoice"], [2, "=A1&A2"]).save("t.xlsx")
    done = command(*ASK, "--rows", "t.xlsx")
    first, second = table(done.stdout)
    assert (done.returncode, first["Sum"], first["answer"], second["answer"]) == (2, "'=1+1", "billing", "")
    assert "no saved value in row 3" in second["error"]
    with pytest.raises(InputError, match="no saved value in row 2 and 1 more"):
        DataFile("t.xlsx", ReadOptions())


def test_a_label_that_was_struck_is_not_the_label(tmp_path, caplog):
    corrected = CellRichText(TextBlock(InlineFont(strike=True), "yes"), " no")
    workbook(["Text", "Label"], ["Is it?", corrected]).save(path := tmp_path / "t.xlsx")
    assert [row["label"] for _, row in DataFile(path, ReadOptions()).rows({"text": ()})] == ["no"]
    assert "struck text is left out" in caplog.text


def test_what_is_hidden_can_be_asked_for(command, caplog):  # noqa: F811
    untidy()
    old, hire, *_ = workbook_sheets("t.xlsx", ReadOptions(), with_hidden=True)
    assert (old.title, hire.rows[3], caplog.text) == ("Old", ["00502", 9, "Hidden"], "")
