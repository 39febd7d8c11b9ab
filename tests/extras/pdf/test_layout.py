import io
from collections import Counter

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extras.pdf.files import PROSE, answers, blocks, cells, grid, lines, pdf, rule, said, text

PARAGRAPH = " ".join(PROSE)


def test_running_headers_page_numbers_and_contents_lines_are_pointers():
    pages = [
        text(760, f"Inn guide, part {n}") + text(700, words) + text(40, str(n))
        for n, words in enumerate(["Pets . . . . . . 2", "Dogs stay free.", "Cats do too."], 1)
    ]
    assert said(*pages) == ["Dogs stay free.", "Cats do too."]
    assert [block.plain for block in blocks(pdf(*pages)) if block.page == 3][1:] == ["Inn guide, part 3", "3"]


def test_the_numbers_down_a_pleadings_margin_stay_out_of_its_text():
    body = [PROSE[0], *[PROSE[1]] * 10, PROSE[2]]
    numbered = b"".join(text(600 - 24 * n, str(n + 1), x=40) + text(600 - 24 * n, line) for n, line in enumerate(body))
    assert said(numbered) == [" ".join(body)]


def test_an_indent_alone_starts_a_paragraph():
    page = b"".join(text(y, PROSE[0], x=90) + lines(y - 12, PROSE[1:]) for y in (600, 564))
    assert said(page) == [PARAGRAPH, PARAGRAPH]


def test_a_footnote_does_not_cut_the_sentence_above_it():
    first = lines(200, PROSE[:2]) + text(100, "1 Dawn is taken from the almanac.", size=8)
    assert said(first, text(700, PROSE[2])) == [PARAGRAPH, "1 Dawn is taken from the almanac."]


def test_a_raised_figure_does_not_run_into_its_number():
    page = text(700, "The yard covers 10") + text(704, "3", x=156.5, size=7) + text(700, "square feet.", x=164)
    assert said(page) == ["The yard covers 10³ square feet."]


def test_an_inner_item_is_read_after_the_item_that_holds_it():
    page = text(700, "• Tools for the garden") + lines(688, ["• A spade", "• A rake"], x=92) + text(664, "• Seeds")
    assert [block.lead for block in answers(page)] == [None, "Tools for the garden", "Tools for the garden", None]


def test_code_keeps_its_lines_and_indents():
    code = text(640, "for boat in queue:", font="mono") + text(628, "open_gates(boat)", x=96, font="mono")
    listing = answers(lines(700, PROSE) + code)[1]
    assert (listing.kind, listing.plain) == ("code", "for boat in queue:\n    open_gates(boat)")


@pytest.mark.parametrize(
    ("end", "start", "elsewhere", "wanted"),
    [
        ("co-", "operative", "A co-operative runs it.", "co-operative"),
        ("co-", "operative", "A cooperative runs it.", "cooperative"),
        ("Anglo-", "Saxon", "It is old.", "Anglo-Saxon"),
        ("pre-", "and post-war", "It is old.", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_a_lines_end_follows_the_documents_own_spelling(end, start, elsewhere, wanted):
    page = lines(700, [f"The mill by the lock is one of the few {end}", f"{start} buildings that remain."])
    assert f"few {wanted} buildings" in said(page + text(640, elsewhere))[0]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_as_the_upright_one(angle):
    upright = pdf(text(720, "Locks", size=14) + lines(700, PROSE) + cells(620, FARES))
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(upright))
    writer.pages[0].rotate(angle).transfer_rotation_to_content()
    writer.write(file := io.BytesIO())
    assert [block.context for block in blocks(file.getvalue())] == [block.context for block in blocks(upright)]


FARES = [("Route", "Adult", "Child"), ("Harbour", "4.50", "2.00"), ("Island", "9.00", ""), ("Coast", "12.00", "6.00")]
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


def form(*fields):
    """Return the keywords for a page with these fields, one under another."""
    box = b"<</Type/Annot/Subtype/Widget/Rect[160 %d 300 %d]%s>>"
    objects = [box % (696 - 30 * n, 710 - 30 * n, field) for n, field in enumerate(fields)]
    listed = b" ".join(b"%d 0 R" % (3 + n) for n in range(len(fields)))
    return {
        "objects": objects,
        "page_entries": b"/Annots[%s]" % listed,
        "catalog_entries": b"/AcroForm<</Fields[%s]>>" % listed,
    }


def test_a_form_is_read_as_it_is_shown():
    fields = form(
        b"/FT/Ch/Ff 131072/T(size)/Opt[[(s)(Small)][(l)(Large)]]/V(l)",
        b"/FT/Btn/T(insured)/V/Yes/AS/Yes/AP<</N<</Yes<<>>>>>>",
        b"/FT/Tx/Ff 8192/T(pin)/V(4711)",
        b"/FT/Tx/F 2/T(hidden)/V(internal)",
        b"/FT/Tx/T(f5)/TU(Berth)/V(Number nine)",
    )
    labels = lines(700, ["Size of the boat:", "Is it insured yet?", "Your own PIN:"], step=30)
    assert said(labels, **fields) == [
        "Size of the boat: Large",
        "Is it insured yet? ☒",
        "Your own PIN:",
        "Berth: Number nine",
    ]


WORDS = st.lists(
    st.sampled_from(["gate", "Lock", "12", "4.50", "the", "TOLL:", "end.", "(a)", "é"]), min_size=1, max_size=9
)
DRAWN = st.tuples(WORDS, st.sampled_from([72, 90, 200, 330]), st.sampled_from([8, 10, 10, 16]), st.booleans())


@settings(max_examples=60)
@given(st.lists(st.dictionaries(st.integers(2, 30), DRAWN, min_size=1, max_size=20), min_size=1, max_size=3))
def test_no_letter_or_figure_is_lost_or_repeated(pages):
    drawn = [
        b"".join(
            text(18 * row, " ".join(words), x=x, size=size, font="bold" if is_bold else "plain")
            for row, (words, x, size, is_bold) in page.items()
        )
        for page in pages
    ]
    given_text = "".join(word for page in pages for words, *_ in page.values() for word in words)
    read = "".join(block.text for block in blocks(pdf(*drawn)))
    assert Counter(filter(str.isalnum, read)) == Counter(filter(str.isalnum, given_text))
