import io
from collections import Counter

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extras.pdf.files import FARES, PROSE, answers, blocks, cells, lines, pdf, said, text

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


def test_an_inner_item_is_read_after_the_item_that_holds_it():
    page = text(700, "• Tools for the garden") + lines(688, ["• A spade", "• A rake"], x=92) + text(664, "• Seeds")
    assert [block.lead for block in answers(page)] == [None, "Tools for the garden", "Tools for the garden", None]


def test_code_keeps_its_lines_and_indents():
    code = text(640, "for boat in queue:", font="mono") + text(628, "open_gates(boat)", x=96, font="mono")
    listing = answers(lines(700, PROSE) + code)[1]
    assert (listing.kind, listing.plain) == ("code", "for boat in queue:\n    open_gates(boat)")


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_as_the_upright_one(angle):
    upright = pdf(text(720, "Locks", size=14) + lines(700, PROSE) + cells(620, FARES))
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(upright))
    writer.pages[0].rotate(angle).transfer_rotation_to_content()
    writer.write(file := io.BytesIO())
    assert [block.context for block in blocks(file.getvalue())] == [block.context for block in blocks(upright)]


def test_every_fifth_line_may_be_numbered_on_the_right():
    body = [PROSE[0], *[PROSE[1]] * 14, PROSE[2]]
    numbers = b"".join(text(600 - 12 * (n - 1), str(n), x=450, font="italic") for n in (5, 10, 15))
    assert said(lines(600, body) + numbers) == [" ".join(body)]


def test_a_bookmarked_title_that_opens_a_paragraph_is_its_heading():
    outline = {
        "objects": [b"<</Type/Outlines/First 4 0 R/Last 4 0 R>>", b"<</Title(Gates)/Parent 3 0 R/Dest[5 0 R/Fit]>>"],
        "catalog_entries": b"/Outlines 3 0 R",
    }
    found = answers(text(700, "2.1 Gates. They open at dawn.") + lines(670, PROSE), **outline)
    assert [(block.heading, block.plain) for block in found] == [
        ("2.1 Gates.", "They open at dawn."),
        ("2.1 Gates.", PARAGRAPH),
    ]


def test_the_labels_of_a_figure_make_one_block():
    assert said(lines(700, ["0.5", "x = 1", "(a)"], step=40) + lines(500, PROSE)) == ["0.5 x = 1 (a)", PARAGRAPH]


def test_an_address_beside_an_invoices_details_is_no_table():
    address, details = ["Harbour Cafe", "12 Quay Street", "Whitby"], ["Invoice no: 4471", "Date: 3 May", "Due: 2 June"]
    found = said(lines(700, address) + lines(700, details, x=400) + lines(600, PROSE))
    assert " ".join(found) == " ".join([*address, *details, PARAGRAPH])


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
    assert [block.text for block in answers(labels, **fields)] == [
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


def test_a_list_keeps_its_lead_in_past_a_pages_furniture():
    first = text(200, "Each boat must carry:") + text(186, "• A bailer") + text(40, "1")
    found = answers(first, text(600, "• An anchor") + text(40, "2"))
    assert [block.lead for block in found if block.kind == "item"] == ["Each boat must carry:"] * 2


@pytest.mark.parametrize("rest", [b"", text(90, "All rights are reserved.")], ids=["alone", "over a notice"])
def test_the_lines_of_a_cover_are_no_headings(rest):
    cover = text(600, "Lock book", x=230, size=28) + text(540, "Canal Trust", x=250, size=18, font="bold")
    found = answers(cover + text(480, "March 2026", x=260, size=14) + rest, lines(700, PROSE))
    assert {block.heading for block in found} == {"Lock book"}
    assert [block.plain for block in found[:2]] == ["Canal Trust", "March 2026"]


def test_a_sentence_that_runs_on_from_a_formula_is_not_lost():
    formula = text(240, "(3)") + text(200, "x = a + b + c + d + e + f + g + h + i + j")
    assert said(lines(300, PROSE) + formula, text(700, PROSE[2]))[1:] == [
        f"(3) x = a + b + c + d + e + f + g + h + i + j {PROSE[2]}"
    ]
