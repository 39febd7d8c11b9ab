import pytest

from tests.extras.pdf.files import FARES, answers, cells, grid, rule, said, text

FARE_ROWS = [
    "Route: Harbour; Adult: 4.50; Child: 2.00",
    "Route: Island; Adult: 9.00",
    "Route: Coast; Adult: 12.00; Child: 6.00",
]


@pytest.mark.parametrize(
    "rules",
    [b"", grid([66, 194, 324, 454], range(711, 650, -14)), rule(66, 697, 454, 697) + rule(66, 655, 454, 655)],
    ids=["none", "grid", "across"],
)
def test_a_row_is_read_with_its_column_names(rules):
    assert said(rules + cells(700, FARES)) == FARE_ROWS


def test_a_table_keeps_its_column_names_on_the_next_page():
    found = answers(cells(300, FARES), cells(600, [("River", "3.00", "1.50"), ("Lake", "5.00", "2.50")]))
    assert (found[-1].page, found[-1].plain) == (2, "Route: Lake; Adult: 5.00; Child: 2.50")


def test_a_header_cell_that_spans_columns_names_each_of_them():
    rules = grid([66, 194, 454], [725, 711]) + grid([66, 194, 324, 454], range(711, 650, -14))
    assert said(rules + text(714, "Summer", x=300) + cells(700, FARES))[0] == (
        "Route: Harbour; Summer Adult: 4.50; Summer Child: 2.00"
    )


def test_a_rule_under_a_name_shows_the_columns_that_it_covers():
    rows = [("Route", "Adult", "Child", "Dog"), ("Harbour", "4.50", "2.00", "1.00"), ("Coast", "9.00", "6.00", "3.00")]
    page = text(716, "Single", x=330) + rule(200, 711, 490, 711) + cells(700, rows) + rule(72, 697, 490, 697)
    assert said(page + text(716, "Ferry"))[0] == (
        "Ferry Route: Harbour; Single Adult: 4.50; Single Child: 2.00; Single Dog: 1.00"
    )


def test_names_that_nearly_touch_are_parted_by_their_columns():
    body = [(f"Boat {letter}", "12", "34") for letter in "ABCDEF"]
    page = cells(700, [("Boat", "Weekdays only Sundays")], xs=(72, 200)) + cells(686, body, xs=(72, 200, 269))
    assert said(page)[0] == "Boat: Boat A; Weekdays only: 12; Sundays: 34"


def test_rows_that_only_their_columns_are_ruled_for_stay_apart():
    rows = [
        ("Route", "Day", "Boat"),
        ("Harbour", "Monday", "Tern"),
        ("Island", "Friday", "Puffin"),
        ("Coast", "Sunday", "Gull"),
    ]
    assert (
        said(grid([66, 194, 324, 454], [711, 697, 654]) + cells(700, rows))[1]
        == "Route: Island; Day: Friday; Boat: Puffin"
    )


def test_the_dots_that_lead_to_a_figure_are_not_read():
    assert said(cells(700, [FARES[0], *((f"{name}{' .' * 9}", *rest) for name, *rest in FARES[1:])])) == FARE_ROWS


@pytest.mark.parametrize(
    "label",
    [
        lambda y, words: text(y, words, font="bold"),
        lambda y, words: text(y, words, x=190, font="italic"),
        lambda y, words: text(y, f"{words}, with all of its islands and seas"),
    ],
    ids=["bold", "centred", "across columns"],
)
def test_a_section_row_labels_the_rows_below_it(label):
    page = cells(700, FARES[:1], font="bold") + label(686, "Europe") + cells(672, FARES[1:3])
    found = answers(page + label(644, "Worldwide") + cells(630, FARES[3:]), cells(700, FARES[1:3]))
    rows = [(block.plain, "Europe" in block.context, "Worldwide" in block.context) for block in found]
    assert [row for row in rows if "Adult" in row[0]] == [
        (row, at < 2, at >= 2) for at, row in enumerate([*FARE_ROWS, *FARE_ROWS[:2]])
    ]


def test_centred_names_find_their_columns():
    assert said(cells(700, FARES[:1], xs=(120, 250, 380), font="bold") + cells(686, FARES[1:])) == FARE_ROWS


@pytest.mark.parametrize("xs", [(72, 150, 310), (72, 190, 350)], ids=["from the left", "centred"])
def test_a_head_of_several_rows_needs_no_rules(xs):
    rows = [
        ("Route", "Adult", "Child", "Adult", "Child"),
        ("Harbour", "4", "2", "3", "1"),
        ("Coast", "9", "6", "8", "5"),
    ]
    page = cells(714, [("", "Summer", "Winter")], xs=xs) + cells(700, rows, xs=(72, 150, 230, 310, 390))
    assert said(page)[0] == "Route: Harbour; Summer Adult: 4; Summer Child: 2; Winter Adult: 3; Winter Child: 1"


@pytest.mark.parametrize(
    "title", ["Fares", "Table 1: Fares", "Fares on all of the ferries that sail from the north quay"]
)
@pytest.mark.parametrize("rules", [b"", grid([66, 194, 324, 454], range(711, 650, -14))], ids=["none", "grid"])
def test_a_large_bold_title_above_a_table_is_its_heading(title, rules):
    found = answers(text(730, title, size=16, font="bold") + rules + cells(700, FARES))
    assert [(block.heading, block.plain) for block in found] == [(title, row) for row in FARE_ROWS]


@pytest.mark.parametrize("shift", [0, 40], ids=["from the left", "centred"])
def test_a_head_of_three_rows_names_each_column_in_full(shift):
    rows = [("", "Day", "Night", "Day", "Night"), ("Punt", "4", "2", "3", "1"), ("Yacht", "9", "6", "8", "5")]
    page = cells(728, [("Boat", "Hire")], xs=(72, 150 + 3 * shift)) + text(714, "June", x=150 + shift)
    page += text(714, "July", x=310 + shift) + cells(700, rows, xs=(72, 150, 230, 310, 390))
    assert said(page)[0] == "Boat: Punt; Hire June Day: 4; Hire June Night: 2; Hire July Day: 3; Hire July Night: 1"
