"""A row is read with all that a person sees above it, in every format."""

import pytest

from splitters import split


def written(rows, form):
    if form == "csv":
        return "\n".join(",".join(row) for row in rows)
    if form == "md":
        lines = [f"| {' | '.join(row)} |" for row in rows]
        return "\n".join([lines[0], "|-" * len(rows[0]) + "|", *lines[1:]])
    if form == "adoc":
        return "\n".join(["[%header]", "|===", *("|" + " |".join(row) for row in rows), "|==="])
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows) + "</table>"


def read(rows, form):
    return said(written([row.split(",") for row in rows], form), form)


def said(text, form="html"):
    return [(one.lead, one.plain) for one in split(text, source=f"a.{form}") if not one.pointer]


FORMS = pytest.mark.parametrize("form", ["csv", "md", "adoc", "html"])


@FORMS
def test_a_row_is_led_by_its_section(form):
    assert read(["Cover,Limit", "Europe,", "Bags,1500", "Worldwide,", "Bags,2500"], form) == [
        ("Europe", "Cover: Bags; Limit: 1500"),
        ("Worldwide", "Cover: Bags; Limit: 2500"),
    ]


@FORMS
def test_sections_nest(form):
    rows = ["Cover,Limit", "Annual,", "Europe,", "Bags,1", "Asia,", "Bags,2", "Single,", "Asia,", "Bags,3"]
    assert [lead for lead, _ in read(rows, form)] == ["Annual\nEurope", "Annual\nAsia", "Single\nAsia"]


@FORMS
def test_a_record_whose_value_is_missing_is_no_section(form):
    assert read(["Item,Fee", "Linen,8", "Sauna,", "Logs,6"], form)[1:] == [
        (None, "Item: Sauna"),
        (None, "Item: Logs; Fee: 6"),
    ]


@FORMS
@pytest.mark.parametrize("at", [0, 1])
def test_nor_is_it_in_a_broad_table(form, at):
    rows = ["Ann,12,North", "Bob,13,South", "Cy,14,West"]
    rows.insert(at, "Di,,")
    found = read(["Name,Phone,Desk", *rows], form)
    assert found[at] == (None, "Name: Di")
    assert not any(lead for lead, _ in found)


@FORMS
@pytest.mark.parametrize(("section", "name"), [("Abroad", "Bags"), ("ABROAD", "Skis")])
def test_a_section_further_down_shows_in_its_capitals_or_in_names_that_repeat(form, section, name):
    rows = ["Cover,Limit,Excess", "Bags,1,2", f"{section},,", f"{name},3,4"]
    assert [lead for lead, _ in read(rows, form)] == [None, section]


@FORMS
def test_a_struck_row_is_neither_a_head_nor_a_section(form):
    mark = "<s>{}</s>".format if form == "html" else "~~{}~~".format
    rows = ["Item,Fee", f"Oars,{mark(1)}", "Linen,8", f"{mark('Punt')},{mark(2)}", f"Sauna,{mark(3)}", "Logs,6"]
    text = written([row.split(",") for row in rows], form).replace("<td>Item</td><td>", "<th>Item<th>")
    assert said(text, form)[-2:] == [(None, "Item: Sauna"), (None, "Item: Logs; Fee: 6")]


@FORMS
@pytest.mark.parametrize("corner", ["Depot", ""])
def test_a_head_of_three_rows_gives_each_column_all_its_names(form, corner):
    head = ["Depot,Diesel,,,,Petrol,", f"{corner},Plan,,Real,,Plan,", f"{corner},Litres,Cost,Litres,Cost,Litres,Cost"]
    assert read([*head, "East,1,2,3,4,5,6"], form)[-1][1] == (
        "Depot: East; Diesel Plan Litres: 1; Diesel Plan Cost: 2; Diesel Real Litres: 3; Diesel Real Cost: 4; "
        "Petrol Plan Litres: 5; Petrol Plan Cost: 6"
    )


@FORMS
def test_a_note_above_the_head_names_no_column(form):
    found = read(["All prices are before tax and may change.,,", "Boat,Day,Week", "Skiff,4,20"], form)
    assert [plain for _, plain in found] == [
        "All prices are before tax and may change.",
        "Boat: Skiff; Day: 4; Week: 20",
    ]


def test_merged_cells_of_a_page():
    page = """<table><thead><tr><th colspan=3>Fares</th>
    <tr><th rowspan=2>Zone<th colspan=2>Adult<tr><th>Day<th>Week</thead>
    <tr><td>All<td>9<td>40<tr><th>Bus<td><td><tr><td>One<td>2<td>8
    <tr><td colspan=3>Rail<tr><td>One<td>3<td>12</table>"""
    assert said(page)[-3:] == [
        ("Fares", "Zone: All; Adult Day: 9; Adult Week: 40"),
        ("Fares\nBus", "Zone: One; Adult Day: 2; Adult Week: 8"),
        ("Fares\nRail", "Zone: One; Adult Day: 3; Adult Week: 12"),
    ]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (
            ["Experience,Senior,Junior", "More than 5 Years,$120k,$100k"],
            "Experience: More than 5 Years; Senior: $120k; Junior: $100k",
        ),
        ([",Tier 1,Tier 2", "Fee,4,5"], "Fee; Tier 1: 4; Tier 2: 5"),
        (["Boat,Fee", "Skiff,4 pounds", "Canoe,6 pounds"], "Boat: Canoe; Fee: 6 pounds"),
        (["Name,Ada", "Town,Leeds", "Age,36"], "Age; 36"),
        (["Colour,Red", "Weight,5 kg", "Height,20 cm"], "Height; 20 cm"),
        (["Monday,Closed", "Tuesday,9-5", "Friday,9-1"], "Friday; 9-1"),
        (["Ann,Member,Leeds", "Bob,Clerk,York", "Cy,Member,Hull"], "Cy; Member; Hull"),
        (["Monday,9 am,5 pm", "Friday,9 am,1 pm"], "Friday; 9 am; 1 pm"),
    ],
)
def test_a_first_row_of_ordinary_cells_names_the_columns_unless_it_is_data(rows, last):
    assert read(rows, "html")[-1][1] == last


def test_a_table_in_a_cell_keeps_its_rows_and_so_does_the_table_around_it():
    inner = "<table><tr><th>Length<th>Fee<tr><td>Over 8 m<td>650</table>"
    page = (
        f"<table><tr><th>Berth<th>Fees<th>Power<tr><td>Pontoon<td>{inner}</td><td>Free<tr><td>Buoy<td>90<td>No</table>"
    )
    assert said(page) == [
        (None, "Berth: Pontoon"),
        ("Berth: Pontoon", "Length: Over 8 m; Fee: 650"),
        ("Berth: Pontoon", "Power: Free"),
        (None, "Berth: Buoy; Fees: 90; Power: No"),
    ]
