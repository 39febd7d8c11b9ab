import datetime

import openpyxl

from tests.decisions.conftest import command  # noqa: F401
from tests.decisions.test_rows import ASK, RUN, table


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
