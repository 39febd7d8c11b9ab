"""What a person sees as struck out, hidden or unticked."""

import pytest

from tests.extras.pdf.files import FARES, PICTURE, PROSE, blocks, cells, grid, lines, pdf, picture_of, rule, said, text

# In this font each letter is 6 points wide, so "three months" runs from 120 to 192.
NOTICE = text(700, "You get three months one month.", font="mono")
FEE = text(700, "The fee is 240 pounds.")
OLD = text(650, "It was 195 pounds.")


def filled(colour, x, y, width, height):
    return f"q {colour} rg {x} {y} {width} {height} re f Q\n".encode()


def styled(commands, page):
    return b"q " + commands + b" " + page + b" Q\n"


def noted(entries):
    return {"page_entries": b"/Annots[<</Type/Annot/Subtype" + entries + b">>]"}


def texts(*pages, **options):
    return [block.text for block in blocks(pdf(*pages, **options))]


@pytest.mark.parametrize(
    ("page", "options"),
    [
        (NOTICE + rule(120, 703, 192, 703), {}),
        (filled("1 0 0", 120, 702.5, 72, 0.6) + NOTICE, {}),
        (NOTICE + rule(120, 703, 150, 703) + rule(156, 703, 192, 703), {}),
        (styled(b"0 1 -1 0 792 0 cm", NOTICE + rule(120, 703, 192, 703)), {}),
        (NOTICE, noted(b"/StrikeOut/Rect[120 697 192 709]/QuadPoints[120 709 192 709 120 697 192 697]")),
        (NOTICE, noted(b"/Line/Rect[115 697 197 709]/L[120 703.5 192 702.5]")),
        (NOTICE + rule(118, 701.5, 194, 704.5), {}),
        (NOTICE, noted(b"/Ink/Rect[119 700 193 706]/InkList[[120 702 150 704 192 703]]")),
    ],
    ids=["line", "rectangle", "each word", "turned", "annotation", "line annotation", "askew", "pen"],
)
def test_struck_words_are_marked_and_not_read(page, options):
    (block,) = blocks(pdf(page, **options))
    assert (block.text, block.plain) == ("You get ~~three months~~ one month.", "You get one month.")


def test_a_strike_may_end_inside_a_word_and_one_path_may_draw_several():
    page = text(700, "Pay 900650 by May June.", font="mono") + b"96 703 m 114 703 l 156 703 m 174 703 l S"
    assert texts(page) == ["Pay ~~900~~650 by ~~May~~ June."]


def test_a_strike_runs_on_over_lines_and_into_cells():
    page = lines(700, ["Dogs are allowed in the dining room and on the ter-", "race. Ask first."], font="mono")
    assert texts(page + rule(72, 703, 378, 703) + rule(72, 691, 102, 691)) == [
        "~~Dogs are allowed in the dining room and on the terrace.~~ Ask first."
    ]
    assert said(cells(700, FARES) + rule(200, 689, 220, 689))[0] == "Route: Harbour; Child: 2.00"


@pytest.mark.parametrize(
    "drawing",
    [
        rule(120, 698.5, 192, 698.5),
        rule(120, 708, 192, 708),
        b"".join(rule(60, y, 400, y) for y in range(643, 760, 20)),
    ],
    ids=["underline", "overline", "ruled paper"],
)
def test_other_lines_strike_nothing(drawing):
    assert texts(drawing + NOTICE) == ["You get three months one month."]


@pytest.mark.parametrize(
    ("hidden", "options"),
    [
        (styled(b"1 g", OLD), {}),
        (styled(b"0 0 0 0.01 k", OLD), {}),
        (styled(b"3 Tr", OLD), {}),
        (filled("0 0 0", 60, 640, 200, 24) + OLD, {}),
        (OLD + filled("1 1 1", 60, 640, 200, 24), {}),
        (OLD + filled("1 1 1", 60, 640, 200, 24), {"page_entries": b"/Rotate 90/CropBox[30 40 600 780]"}),
        (OLD + b"q 24 w 60 653 m 260 653 l S Q", {}),
        (OLD + styled(b"0.4 0 0 0.04 60 640 cm", PICTURE), {}),
        (OLD, noted(b"/Square/Rect[60 640 260 664]/IC[0 0 0]")),
        (styled(b"0 0 10 10 re W n", OLD), {}),
        (text(900, "It was 195 pounds."), {}),
        (text(650, "It was 195 pounds.", size=0.5), {}),
    ],
    ids=[
        *("white", "nearly white", "no ink", "black on black", "patch", "turned and cropped", "marker pen"),
        *("picture", "annotation", "clipped", "off the page", "tiny"),
    ],
)
def test_text_that_does_not_show_is_left_out(hidden, options):
    assert texts(FEE + hidden, **options) == ["The fee is 240 pounds."]


def test_text_in_a_layer_that_is_off_is_left_out():
    page = FEE + b"/OC /old BDC " + OLD + b" EMC"
    layers = {"objects": [b"<</Type/OCG/Name(old)>>"], "font_entries": b">>/Properties<</old 3 0 R"}
    found = [
        texts(page, catalog_entries=b"/OCProperties<</OCGs[3 0 R]/D<</%s[3 0 R]>>>>" % state, **layers)
        for state in (b"OFF", b"ON")
    ]
    assert found == [["The fee is 240 pounds."], ["The fee is 240 pounds.", "It was 195 pounds."]]


def test_a_figure_that_was_patched_and_typed_again_is_the_new_one():
    page = text(700, "Pay £195 now.", font="mono") + filled("1 1 1", 102, 696, 18, 14)
    assert said(page + text(700, "240", x=102, font="mono")) == ["Pay £240 now."]


@pytest.mark.parametrize(
    "page",
    [
        filled("0 0 0.4", 60, 690, 200, 24) + styled(b"1 g", FEE),
        PICTURE + styled(b"1 g", FEE),
        styled(b"1 g 2 Tr", FEE),
        styled(b"1 g", FEE) + FEE,
        FEE + filled("1 1 1", 60, 690, 200, 24) + FEE,
        FEE + b"q 60 690 200 24 re 65 695 190 16 re f* Q",
        picture_of(FEE) + styled(b"3 Tr", FEE),
        FEE + picture_of(FEE),
    ],
    ids=["on a dark fill", "on a picture", "outlined", "halo", "drawn again", "framed", "over a scan", "under a scan"],
)
def test_text_that_shows_is_read(page):
    assert texts(page) == ["The fee is 240 pounds."]


def test_a_patch_on_a_scan_hides_what_was_recognised_under_it():
    page = picture_of(FEE + OLD) + styled(b"3 Tr", FEE + OLD) + filled("0 0 0", 60, 640, 200, 24)
    assert texts(page) == ["The fee is 240 pounds."]


JOBS = lines(700, ["Tyres replaced", "Oil changed"], x=90, step=16)


@pytest.mark.parametrize(
    "tick",
    [
        b"74 688 m 76 685 l 80 691 l S",
        rule(72, 683, 81, 692) + rule(72, 692, 81, 683),
        text(684, "X", x=73),
        filled("0 0 0", 74, 685, 5, 5),
        filled("0 0.4 1", 72, 683, 9, 9) + b"1 G 74 688 m 76 685 l 80 691 l S",
    ],
    ids=["tick", "cross", "letter", "block", "white on blue"],
)
def test_a_drawn_box_is_read_with_its_state(tick):
    assert texts(JOBS + b"72 699 9 9 re S 72 683 9 9 re S " + tick) == ["☐ Tyres replaced", "☒ Oil changed"]


def test_boxes_in_a_column_are_read_in_their_rows():
    rows = [("Job", "Fitter", "Done"), ("Tyres", "Ann"), ("Oil", "Bob")]
    page = grid([66, 194, 324, 454], range(711, 660, -14)) + cells(700, rows) + b"340 685 9 9 re S 340 671 9 9 re S "
    assert texts(page + text(672, "X", x=341))[1:] == ["| Tyres | Ann | ☐ |", "| Oil | Bob | ☒ |"]


def test_a_box_s_label_may_run_over_lines():
    assert texts(lines(700, PROSE, x=90) + b"72 699 9 9 re S") == ["☐ " + "\n".join(PROSE)]


def test_dark_squares_and_rings_are_bullets():
    ring = "72 {0} m 72 {1} 80 {1} 80 {0} c 80 {2} 72 {2} 72 {0} c s "
    rings = "".join(ring.format(y, y + 4, y - 4) for y in (703, 687)).encode()
    for marks in (filled("0 0 0", 72, 699, 8, 8) + filled("0 0 0", 72, 683, 8, 8), rings):
        assert said(JOBS + marks) == ["Tyres replaced", "Oil changed"]


@pytest.mark.parametrize("size", [b"14400 3", b"3 14400", b"0.01 0.01"])
def test_a_page_of_any_shape_can_be_drawn(size):
    page = styled(b"30 0 0 30 0 0 cm", PICTURE) + text(0, "Stamp", x=0) + styled(b"1 g", text(0, "White", x=1))
    assert blocks(pdf(page, FEE).replace(b"/Type/Page/", b"/MediaBox[0 0 %s]/Type/Page/" % size, 1))[-1].page == 2
