import datetime

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.extras.zipped.files import SHEET, edited, members, saved, unread, workbook, zipped
from tests.sources.files import blocks, said

HEADER = ["Boat", "Fee"]


def test_a_row_has_its_sheet_its_number_and_its_column_names():
    book = workbook([], [None, "Summer fees"], [], [None, *HEADER], [None, "Skiff | red", 4], [], [None, "Punt", 6])
    book.create_sheet("Empty")
    for row in (["Day", "Hours"], ["Monday", "3-7"]):
        (book["Times"] if "Times" in book else book.create_sheet("Times")).append(row)
    assert said(saved(book), "a.xlsx", "heading", "place") == [
        ("Summer fees", "Hire", "sheet Hire, row 2"),
        ("Boat: Skiff | red; Fee: 4", "Hire", "sheet Hire, row 5"),
        ("Boat: Punt; Fee: 6", "Hire", "sheet Hire, row 7"),
        ("Day: Monday; Hours: 3-7", "Times", "sheet Times, row 2"),
    ]


def test_rows_that_are_merged_into_one_block_give_their_range():
    data = saved(workbook(HEADER, ["Skiff", 4], ["Punt", 6], ["Canoe", 5]))
    assert blocks(data, "a.xlsx", merge=45)[-1].place == "sheet Hire, rows 3-4"


def test_values_are_written_as_the_sheet_shows_them():
    area = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    book = workbook(list("ABCDEF"), [0.25, 1234.5, datetime.date(2026, 5, 4), 7, 0.1 + 0.2, area])
    for cell, form in zip(book.active[2], ["0%", '"$"#,##0.00', "yyyy-mm-dd", "000"], strict=False):
        cell.number_format = form
    assert said(saved(book), "a.xlsx") == ["A: 25%; B: $1,234.50; C: 2026-05-04; D: 007; E: 0.3; F: 10²"]


def test_days_count_from_1904_where_the_workbook_says_so():
    book = workbook(["Boat", "Built"], ["Punt", datetime.date(2026, 5, 4)])
    book.epoch = datetime.datetime(1904, 1, 1)
    assert said(saved(book), "a.xlsx") == ["Boat: Punt; Built: 2026-05-04"]


def test_a_strict_workbook_reads_like_an_ordinary_one():
    data = saved(workbook(["Boat", "Built"], ["Punt_x000D_two", datetime.date(2026, 5, 4)]))
    old, new = b"schemas.openxmlformats.org/spreadsheetml/2006/", b"purl.oclc.org/ooxml/spreadsheetml/"
    strict = zipped({name: content.replace(old, new) for name, content in members(data).items()})
    assert said(strict, "a.xlsx") == said(data, "a.xlsx") == ["Boat: Punt two; Built: 2026-05-04"]


def test_a_cell_that_reaches_down_is_read_in_each_of_its_rows():
    book = workbook(["Lake", *HEADER], ["North", "Skiff", 4], [None, "Punt", 6])
    book.active.merge_cells("A2:A3")
    assert said(saved(book), "a.xlsx")[-1] == "Lake: North; Boat: Punt; Fee: 6"


def test_a_cell_in_the_far_corner_and_a_merge_down_the_whole_sheet_add_no_empty_cells():
    book = workbook(HEADER, ["Skiff", 4], [None, 5])
    book.active["XFD1048576"] = "Stray"
    parts, name = members(saved(book)), "xl/worksheets/sheet1.xml"
    merge = b'</sheetData><mergeCells><mergeCell ref="A2:A1048575"/></mergeCells>'
    found = blocks(zipped(parts | {name: parts[name].replace(b"</sheetData>", merge)}), "a.xlsx")
    assert [(one.text, one.place) for one in found[-2:]] == [
        ("| Skiff | 5 |", "sheet Hire, row 3"),
        ("|  |  | Stray |", "sheet Hire, row 1048576"),
    ]


def test_what_a_person_hid_is_left_out_and_the_rows_keep_their_numbers():
    book = workbook(["Cost", *HEADER], [1, "Skiff", 4], [2, "Punt", 6])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["A"].hidden = True
    (secret := book.create_sheet("Margins")).append(["Double"])
    secret.sheet_state = "hidden"
    assert said(saved(book), "a.xlsx", "place") == [("Boat: Punt; Fee: 6", "sheet Hire, row 3")]


def test_rows_that_a_filter_hides_are_read():
    book = workbook(HEADER, ["Skiff", 4], ["Punt", 6])
    book.active.auto_filter.ref = "A1:B3"
    book.active.auto_filter.add_filter_column(0, ["Punt"])
    book.active.row_dimensions[2].hidden = True
    assert len(said(saved(book), "a.xlsx")) == 2


def test_a_formula_that_was_never_worked_out_is_named_as_unread():
    data = saved(workbook(HEADER, ["Skiff", "=2+2"]))
    # Some programs save a 0 in its place.
    for one in (data, edited(data, SHEET, "<v></v>|<v ?/>", "<v>0</v>")):
        assert said(one, "a.xlsx") == ["Boat: Skiff"]
        assert "sheet Hire, has a formula with no saved value in row 2" in unread(one, "a.xlsx")[0]


def test_a_formula_that_came_to_zero_is_read():
    data = edited(saved(workbook(HEADER, ["Skiff", "=2-2"])), SHEET, "<v></v>|<v ?/>", "<v>0</v>")
    data = edited(data, "xl/workbook.xml", 'fullCalcOnLoad="1"', "")
    assert (said(data, "a.xlsx"), unread(data, "a.xlsx")) == (["Boat: Skiff; Fee: 0"], [])


def test_the_dates_of_east_asia_and_thailand_are_dates():
    forms = [*range(27, 32), *range(34, 37), *range(50, 59), 71, 81]
    forms += ['[$-411]ggge"年"m"月"d"日"', "[$-404]e/m/d", '[DBNum1][$-804]yyyy"年"m"月";@', "d/m/bbbb"]
    book = workbook(["Boat", "Built"], *[["Punt", 46082]] * len(forms), ["Punt", 0.5], ["Punt", 0.5], ["Punt", 9])
    for [cell], form in zip(book.active["B2:B99"], [*forms, 32, 55, 'General" days"'], strict=False):
        cell.number_format = str(form)
        if isinstance(form, int):
            cell._style.numFmtId = form
    shown = [*["2026-03-01"] * len(forms), "12:00:00", "12:00:00", "9 days"]
    assert said(saved(book), "a.xlsx") == [f"Boat: Punt; Built: {one}" for one in shown]


def test_a_row_that_is_merged_across_leads_the_rows_under_it():
    book = workbook(HEADER, ["Skiff", 4], ["South lake"], ["Punt", 6])
    book.active.merge_cells("A3:B3")
    assert said(saved(book), "a.xlsx", "lead") == [("Boat: Skiff; Fee: 4", None), ("Boat: Punt; Fee: 6", "South lake")]
