import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import splitters
from splitters.formats.delimited import NO_DELIMITER, sniffed

ROWS = [["Boat", "Fee", "Note"], ["Skiff, red", "4", 'Say "when"'], ["Punt", "6", ""]]
READ = ['Boat: Skiff, red; Fee: 4; Note: Say "when"', "Boat: Punt; Fee: 6"]


def saved(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


def rows_of(text, source="a.csv", **options):
    return [
        one.plain for one in splitters.split(text, source=source, **options) if one.kind == "row" and not one.pointer
    ]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("source", ["a.csv", "a.TSV"])
def test_a_row_is_read_with_its_column_names_in_any_dialect(delimiter, quoting, source):
    assert rows_of(saved(ROWS, delimiter=delimiter, quoting=quoting), source) == READ


@pytest.mark.parametrize(
    "above", ["\ufeff", "sep=,\n", "Boats for hire\n\n", "Boats,,\n,,\n", "Boats\nExported,May\n", "# Fees, per hour\n"]
)
def test_what_stands_above_the_header_does_not_name_the_columns(above):
    assert rows_of(above + saved(ROWS))[-2:] == READ


def test_notes_as_wide_as_the_table_are_not_its_header():
    assert rows_of("Hire,,as of May\n\n" + saved(ROWS))[-2:] == READ


def test_a_header_that_is_repeated_is_a_pointer_too():
    assert rows_of(saved([*ROWS, [], ROWS[0], ROWS[2]])) == [*READ, READ[1]]


def test_a_second_table_has_its_own_header():
    assert rows_of(saved([*ROWS, [], ["Day", "Hours"], ["Monday", "8"]]))[-1] == "Day: Monday; Hours: 8"


def test_a_name_over_several_columns_joins_their_names():
    text = saved([["", "Summer", "", "Winter", ""], ["Boat", "Day", "Week", "Day", "Week"], ["Punt", *"6847"]])
    assert rows_of(text)[-1] == "Boat: Punt; Summer Day: 6; Summer Week: 8; Winter Day: 4; Winter Week: 7"


def test_figures_in_the_first_row_mean_that_there_is_no_header_but_years_do_not():
    assert rows_of("Skiff,4\nPunt,6\n") == ["Skiff; 4", "Punt; 6"]
    assert rows_of("Boat,2024\nPunt,6\n") == ["Boat: Punt; 2024: 6"]


def test_commas_in_a_list_of_one_column_divide_nothing():
    assert rows_of("Question\nMay I swim?\nIf so, where?\nIs it cold?\n")[1] == "Question: If so, where?"


def test_a_header_that_is_sought_tells_the_delimiter_where_the_rows_do_not():
    text = "question;type\n" + "If so, where?\n" * 9
    assert sniffed(text) == (0, ",")
    assert sniffed(text, is_header=lambda cells: "question" in cells) == (0, ";")
    assert (
        sniffed("question\nWhy?\nHow?\nIf so, where?\nWho?", is_header=lambda cells: "question" in cells)[1]
        == NO_DELIMITER
    )


def test_a_quotation_mark_that_is_never_closed_swallows_no_rows():
    assert rows_of('Boat,Fee\n"Skiff,4\nPunt,6\n') == ['Boat: "Skiff; Fee: 4', "Boat: Punt; Fee: 6"]


def test_each_piece_of_a_long_row_keeps_its_column_and_its_first_cell():
    text = saved([["Boat", "Rules"], ["Punt", "Stand at the stern. Keep hold of the pole."]])
    last = splitters.split(text, input_format="csv", max_block_chars=30)[-1]
    assert last.context == "Boat: Punt\nRules: Keep hold of the pole."


cells = st.text('ab ,;"\n', max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(cells, cells, cells), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_cells_are_those_that_the_csv_module_wrote(rows, delimiter):
    wanted = [
        "; ".join(f"{name}: {' '.join(cell.split())}" for name, cell in zip("ABC", row, strict=True)) for row in rows
    ]
    assert rows_of(saved(["ABC", *rows], delimiter=delimiter)) == wanted


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize("rows", [[["1,5", "2,5"]], [["1.200,5", "-4,0", "0,5"]] * 2, [["0,5 l", "2,50"]] * 2])
def test_decimal_commas_divide_nothing_though_no_header_shows_it(rows, delimiter):
    assert rows_of(saved(rows, delimiter=delimiter)) == ["; ".join(row) for row in rows]


def test_a_semicolon_in_every_row_of_figures_is_no_decimal_mark():
    assert rows_of("7,1;2,9,4\n8,3;4,6,5\n") == ["7; 1;2; 9; 4", "8; 3;4; 6; 5"]
    assert rows_of("id,codes\n1,5;7\n2,4;6\n") == ["id: 1; codes: 5;7", "id: 2; codes: 4;6"]
