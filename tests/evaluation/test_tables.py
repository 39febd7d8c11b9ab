import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.records import stream_lines
from ranker.sources.tables import table_rows

COLUMNS = {"question": ("query",), "quote": ()}
EXPECTED = [{"question": "Café, or tea?", "quote": "a; b"}, {"question": "Why?", "quote": ""}]
PLAIN = 'question,quote\n"Café, or tea?",a; b\nWhy?,\n'


def rows(data, columns=COLUMNS):
    lines = stream_lines(io.BytesIO(data.encode() if isinstance(data, str) else data), "t.csv", ReadOptions())
    return list(table_rows(lines, "t.csv", columns, ReadOptions()))


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode("cp1252"),
        "question\tquote\nCafé, or tea?\ta; b\nWhy?\n".encode("utf-16"),
        'sep=;\nQuestion;Quote\nCafé, or tea?;"a; b"\nWhy?;',
        'Our questions, by date\n,\n\n QUERY , Quote (optional),,\n,,,\n"Café, or tea?" , a; b,,\n\nWhy?,,,\n',
        'question,quote\n"Café, or tea?",a; b\nquestion,quote\nWhy?\n',
        "```\n| question | quote |\n|---|:---|\n| Café, or tea? | a; b |\n| Why? | |\n```\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(data):
    assert [row.cells for row in rows(data)] == EXPECTED


@given(
    st.lists(st.tuples(*[st.text('ab,;|"\t\né', max_size=12).map("x{}x".format)] * 2), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(written, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("question", "quote"), *written])
    expected = [tuple("\n".join(s if s.strip() else "" for s in cell.split("\n")) for cell in row) for row in written]
    assert [tuple(row.cells.values()) for row in rows(file.getvalue())] == expected


def test_a_bad_row_names_its_line_and_the_rest_are_still_read():
    first, second, third = rows('question,quote\n"two\n\nlines",a\nwho, or what?,b\nWhy?,c\n')
    assert first.cells["question"] == "two\n\nlines"
    assert "line 5 has 3 cells under 2 headings" in second.fault
    assert third.cells == {"question": "Why?", "quote": "c"}


@pytest.mark.parametrize("rest", ["", "Why?,b\n", 'Why?,"b"\n'])
def test_an_unclosed_quotation_never_swallows_rows_silently(rest):
    (row,) = rows('question,quote\nWho?,"open\n' + rest)
    assert "line 2: a quotation mark opens a cell" in row.fault


def test_one_column_keeps_its_commas():
    assert rows("question\nWho, or what?\n", {"question": ()})[0].cells == {"question": "Who, or what?"}


def test_an_unnamed_first_column_is_parted_even_from_ragged_rows():
    data = "|question\n0|Who, or what?\n1|If so, why?\n2|Here, or there?\nNotes, if any\n"
    assert rows(data, {"question": ()})[0].cells == {"question": "Who, or what?"}


def test_a_cell_may_hold_a_whole_document():
    assert len(rows(f"question,quote\nWho?,{'x' * 200_000}\n")[0].cells["quote"]) == 200_000


@pytest.mark.parametrize(
    ("data", "message"), [("question,note\na,b\n", "no column for quote"), ("question,quote,Quote\n", "two quote")]
)
def test_a_wrong_header_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        rows(data)
