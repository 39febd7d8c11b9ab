import pytest

from tests.extras.word.files import BOLD, paragraph, read, run, settings, style, table

TEXT = paragraph("The ferry leaves from the north quay, and takes about forty minutes in fair weather.")
STYLES = style("heading 1", font=BOLD + settings(sz=32)) + style("Title", font=settings(sz=56)) + style("caption")


def line(text, half_points=20, font=BOLD, layout=""):
    return paragraph(run(text, font + settings(sz=half_points)), layout=layout)


def styled(text, name="heading 1"):
    return paragraph(text, layout=settings(pStyle=name))


def headings(*body, styles=STYLES):
    return [block.heading for block in read(*body, styles=styles) if block.kind == "heading"]


def test_larger_type_heads_smaller():
    body = line("Ferries", 36), line("Fares", 28), TEXT, line("Dogs", 24), TEXT, line("Times", 28), TEXT
    assert headings(*body) == ["Ferries", "Ferries > Fares", "Ferries > Fares > Dogs", "Ferries > Times"]


def test_much_larger_type_needs_no_bold():
    assert headings(line("Fares", 28, ""), TEXT, line("Dogs", 22, ""), TEXT) == ["Fares"]


def test_the_look_may_come_from_a_style_of_any_name():
    styles = style("Big", font=BOLD + settings(sz=30)) + style("Rubrik", basedOn="Big")
    assert headings(styled("Fares", "Rubrik"), TEXT, styles=styles) == ["Fares"]


def test_bold_at_the_size_of_the_text_heads_only_where_the_document_is_divided_that_way():
    divided = line("Fares"), TEXT, line("Times"), TEXT
    assert headings(*divided) == ["Fares", "Times"]
    assert headings(TEXT, line("Mind the gap"), TEXT) == []
    assert headings(styled("North"), *divided, styled("South"), TEXT) == ["North", "South"]


def test_typed_numbers_give_the_levels():
    body = line("1 Fares"), TEXT, line("1.1 Dogs"), TEXT, line("2 Times"), TEXT
    assert headings(*body) == ["1 Fares", "1 Fares > 1.1 Dogs", "2 Times"]


def test_a_short_numbered_heading_may_end_in_a_full_stop():
    assert headings(line("1. Late payment."), TEXT, line("2. Notice."), TEXT) == ["1. Late payment.", "2. Notice."]


def test_a_line_that_heads_only_styled_headings_is_one_too():
    assert headings(TEXT, line("North", 40), styled("Fares")) == ["North", "North > Fares"]


def test_an_articles_number_joins_its_name_on_the_next_line():
    body = line("Article 1"), line("Fares"), TEXT, line("Article 2"), line("Times"), TEXT
    assert headings(*body) == ["Article 1 Fares", "Article 2 Times"]


def test_hand_made_headings_stand_among_styled_ones_by_their_size():
    body = styled("Ferries", "Title"), styled("Fares"), line("Dogs", 26), TEXT, line("Times", 32), TEXT
    assert headings(*body) == ["Ferries", "Ferries > Fares", "Ferries > Fares > Dogs", "Ferries > Times"]


@pytest.mark.parametrize(
    "stands_out",
    [
        line("Never jump ashore.", 28),
        line("Bring these:", 28),
        line("Name ________", 28),
        line("Table 2 Fares", 28),
        line("2031", 28),
        line("very " * 30 + "long", 28),
        line("Fares by age", 28, layout=settings(pStyle="caption")),
        line("Harbour Office", 28) + line("North Quay", 28) + line("Oban", 28),
        paragraph(run("Fares", BOLD + settings(sz=28)), " are paid on board"),
        table([line("Age", 28), line("Fare", 28)], ["Adult", "4"]),
    ],
)
def test_not_all_that_stands_out_is_a_heading(stands_out):
    assert headings(TEXT, stands_out, TEXT) == []


def test_a_last_line_heads_nothing():
    assert headings(TEXT, line("The Harbour Master", 28)) == []


def test_levels_past_the_sixth_keep_their_parents():
    styles = "".join(style(f"heading {level}") for level in (5, 6, 7))
    body = (styled(text, f"heading {level}") for level, text in enumerate("ABC", 5))
    assert headings(*body, styles=styles)[-1] == "A > B > C"
