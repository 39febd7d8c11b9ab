import io

import pytest
import xlsxwriter

from tests.extras.zipped.files import SHEET, edited, members, saved, workbook, zipped
from tests.sources.files import blocks, said


def started():
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True})
    (sheet := book.add_worksheet("Jobs")).write_row(0, 0, ["Job", "Fee", "Done"])
    return file, book, sheet


def test_struck_cells_and_words_are_marked_and_boxes_in_cells_have_their_state():
    file, book, sheet = started()
    line = book.add_format({"font_strikeout": True})
    sheet.write_row(1, 0, ["Paint", 40], line)
    sheet.write_rich_string(2, 0, "Mend the ", line, "roof", " gate")
    sheet.write_row(2, 1, [50])
    sheet.insert_checkbox(2, 2, False)
    sheet.write_row(3, 0, ["Sweep", 9])
    sheet.write(3, 2, "þ", book.add_format({"font_name": "Wingdings"}))
    book.close()
    found = blocks(file.getvalue(), "a.xlsx")[2:]
    rows = ["| ~~Paint~~ | ~~40~~ |", "| Mend the ~~roof~~ gate | 50 | ☐ |", "| Sweep | 9 | ☑ |"]
    assert [one.text for one in found] == rows
    assert found[0].plain == "" and "Mend the gate" in found[1].plain


def test_text_boxes_comments_and_charts_of_hidden_data_are_read():
    file, book, sheet = started()
    sheet.write_row(1, 0, ["Paint", 40])
    sheet.write_comment(1, 1, "With tax.", {"author": "Ann"})
    sheet.insert_textbox(4, 1, "Prices lapse in May.")
    (hidden := book.add_worksheet("Data")).write_column(0, 0, [7])
    hidden.hide()
    for row, cells in ((8, "=Data!$A$1:$A$1"), (9, "=Jobs!$B$2:$B$2")):
        (chart := book.add_chart({"type": "line"})).add_series({"name": "Hours", "values": cells})
        sheet.insert_chart(row, 0, chart)
    book.close()
    assert said(file.getvalue(), "a.xlsx", "place")[1:] == [
        ("Comment by Ann: With tax.", "sheet Jobs, over row 2"),
        ("Prices lapse in May.", "sheet Jobs, over row 5"),
        ("Hours: 7", "sheet Jobs, over row 9"),
    ]


@pytest.mark.parametrize("checked", ["<Checked>1</Checked>", ""], ids=["Excel", "LibreOffice"])
def test_a_tick_box_is_read_in_the_row_that_it_lies_over(checked):
    data = saved(workbook(["Check", "Fee", "Done"], ["Alarm", 4], ["Boiler", 5]))
    shapes = "".join(
        f'<shape><ClientData ObjectType="Checkbox"><Anchor>{anchor}</Anchor>{state}</ClientData></shape>'
        for anchor, state in (("2, 2, 0, 18, 2, 60, 2, 1", checked), ("2, 2, 2, 1, 3, -20, 3, -2", ""))
    )
    links = "".join(f'<Relationship Id="{name}" Target="/{name}.xml"/>' for name in "vab")
    controls = "".join(f'<control shapeId="{name}" r:id="{name}"/>' for name in "ab")
    more = f'<controls xmlns:r="urn:r"><legacyDrawing r:id="v"/>{controls}</controls></worksheet>'
    parts = members(edited(data, SHEET, "</worksheet>", more)) | {
        "xl/worksheets/_rels/sheet1.xml.rels": f"<Relationships>{links}</Relationships>",
        "v.xml": f"<xml>{shapes}</xml>",
        "a.xml": '<formControlPr objectType="CheckBox" checked="Checked"/>',
        "b.xml": '<formControlPr objectType="CheckBox"/>',
    }
    assert [one.text for one in blocks(zipped(parts), "a.xlsx")[2:]] == ["| Alarm | 4 | ☒ |", "| Boiler | 5 | ☐ |"]
