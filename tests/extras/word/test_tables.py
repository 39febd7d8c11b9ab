from tests.extras.word.files import paragraph, read, settings, table


def rows(*cells):
    return [block.plain for block in read(table(*cells)) if not block.pointer]


def cell(text, **layout):
    return f"<w:tcPr>{settings(**layout)}</w:tcPr>{paragraph(text)}"


def stack(*lines):
    return "".join(map(paragraph, lines))


def test_a_head_of_two_rows_names_each_column_by_both():
    fares, ages, figures = cell("Fare", gridSpan=2), ["Adult", "Child"], ["Mull", "8", "4"]
    spanning = rows([cell("Route", vMerge="restart"), fares], [cell("", vMerge="continue"), *ages], figures)
    assert spanning == ["Route: Mull; Fare Adult: 8; Fare Child: 4"]
    assert rows(["", fares], ["", *ages], figures) == ["Mull; Fare Adult: 8; Fare Child: 4"]


def test_a_first_row_of_figures_stays_out_of_a_head_with_a_wide_cell():
    assert len(rows(["Route", cell("Fare", gridSpan=2)], ["Mull", "8", "4"], ["Iona", "3", "2"])) == 2


def test_figures_that_were_lined_up_with_the_enter_key_are_rows():
    names, figures = stack("", "Fare", "Tax", "Total"), stack("€", "1,200", "20%", "1,440", "")
    assert rows(["Item", "2031"], [names, figures])[1:] == [
        "Item: Fare; 2031: 1,200",
        "Item: Tax; 2031: 20%",
        "Item: Total; 2031: 1,440",
    ]


def test_paragraphs_that_only_happen_to_be_as_many_stay_one_row():
    assert rows(["For", "Against"], [stack("a", "b", "c"), stack("d", "e", "f")]) == ["For: a b c; Against: d e f"]
    assert len(rows(["Item", "Price"], [stack("a", "b", "c"), stack("1", "2", "3", "4")])) == 1


def test_a_head_of_three_rows_names_each_column_by_all():
    depot, below = cell("Depot", vMerge="restart"), cell("", vMerge="continue")
    head = (
        [depot, cell("Petrol", gridSpan=3)],
        [below, cell("Plan", gridSpan=2), "Spent"],
        [below, "Litres", "Cost", "Sum"],
    )
    assert rows(*head, ["East", "9", "14", "15"]) == [
        "Depot: East; Petrol Plan Litres: 9; Petrol Plan Cost: 14; Petrol Spent Sum: 15"
    ]


def test_the_rows_of_a_table_in_a_cell_stay_rows():
    inner = paragraph("By length") + table(["Length", "Fee"], ["Short", "400"], ["Long", "650"])
    assert rows(["Service", "Prices"], ["Mooring", inner]) == [
        "Service: Mooring; Prices: By length",
        "Service: Mooring; Prices: Length: Short; Fee: 400",
        "Service: Mooring; Prices: Length: Long; Fee: 650",
    ]


def test_a_row_that_is_merged_across_leads_the_rows_under_it():
    found = read(table(["Cover", "Limit"], ["Delay", "50"], [cell("Worldwide", gridSpan=2)], ["Baggage", "900"]))
    assert [(one.plain, one.lead) for one in found if not one.pointer] == [
        ("Cover: Delay; Limit: 50", None),
        ("Cover: Baggage; Limit: 900", "Worldwide"),
    ]
