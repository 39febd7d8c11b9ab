"""An item is found, and cited, by the number that a person sees beside it."""

import pytest

import ranker
from splitters import split


def cited(text, suffix="md", **options):
    return [(one.plain, one.place) for one in split(text, source=f"a.{suffix}", **options)]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", "8. Fuel\n8. Fishing"),
        ("html", "<ol start=8><li>Fuel<li><p>Fishing</p></ol>"),
        ("html", "<ol><li value=8>Fuel<li hidden>Old<li>Fishing</ol>"),
        ("rst", "8. Fuel\n#. Fishing"),
        ("adoc", "[start=8]\n. Fuel\n. Fishing"),
    ],
)
def test_an_item_has_the_number_that_is_shown(suffix, text):
    assert cited(text, suffix) == [("8. Fuel", "item 8"), ("9. Fishing", "item 9")]


def test_the_number_finds_the_item():
    page = "<h1>Bylaws</h1><ol start=7><li>Boats are moored.<li>Fuel is kept.<li>Fishing is forbidden here.</ol>"
    assert ranker.rank("What does bylaw 9 say?", page).blocks[0].text == "Fishing is forbidden here."


@pytest.mark.parametrize(
    ("opening", "numbers"),
    [
        ("<ol reversed>", ["2. A", "1. B"]),
        ("<ol type=I start=4>", ["IV. A", "V. B"]),
        ('<ol style="list-style-type: lower-alpha" start=26>', ["z. A", "aa. B"]),
        ('<ol style="list-style:none">', ["A", "B"]),
        ("<ol start=x>", ["1. A", "2. B"]),
    ],
)
def test_a_page_counts_in_its_own_style(opening, numbers):
    assert [plain for plain, _ in cited(f"{opening}<li>A<li>B</ol>", "html")] == numbers


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("html", "<ol start=8><li>Risk<ol><li>Caps<ol type=a><li>Fees<li>Data</ol><li>Fraud</ol><li>Law</ol>"),
        ("md", "8. Risk\n   - 8.1 Caps\n     - (a) Fees\n     - (b) Data\n   - 8.2 Fraud\n9. Law"),
        ("md", "8\\. Risk\n\n8.1 Caps\n\n(a) Fees\n\n(b) Data\n\n8.2 Fraud\n\n9\\. Law"),
    ],
)
def test_a_part_is_cited_with_the_clauses_above_it_and_led_by_them(suffix, text):
    assert [place for _, place in cited(text, suffix)] == ["item 8", "8.1", "8.1(a)", "8.1(b)", "8.2", "item 9"]
    assert split(text, source=f"a.{suffix}")[3].lead.endswith("Caps")


def test_a_numbered_heading_counts_and_a_letter_is_told_from_a_roman_numeral():
    text = "## 4. Pets\n\n(h) Dogs\n\n(i) Cats\n\n(j) Birds:\n\n(i) Hens\n\n(ii) Ducks\n\n(k) Fish"
    assert [place for _, place in cited(text)] == [None, "4(h)", "4(i)", "4(j)", "4(j)(i)", "4(j)(ii)", "4(k)"]


@pytest.mark.parametrize("text", ["1.5 million came.", "A. Smith wrote it.", "- 2.5 GB of memory"])
def test_prose_that_opens_with_a_figure_or_an_initial_is_no_clause(text):
    assert cited(text)[0][1] is None


@pytest.mark.parametrize("title", ["8.1 Liability Caps.", "**Liability caps.**", "Limitation of Liability."])
def test_a_run_in_title_stays_with_its_clause(title):
    first, second = split(f"{title} Neither party owes more than the fees. Fraud is excepted.", granularity="sentence")
    assert first.text == f"{title} Neither party owes more than the fees."
    assert title.strip("*") in second.lead


@pytest.mark.parametrize("first", ["THE BAR IS CLOSED.", "We take Visa and American Express.", "Tours end in Rome."])
def test_a_warning_in_capitals_or_a_sentence_of_names_is_no_title(first):
    assert len(split(f"{first} Ask at the desk for a packed meal.", granularity="sentence")) == 2


def test_each_piece_of_a_long_clause_has_its_number_and_title():
    pieces = split("8. Liability Caps. " + "Neither party owes more than the fees. " * 5, max_block_chars=100)
    assert pieces[0].plain.startswith("8. Liability Caps. Neither")
    assert {(piece.lead, piece.place) for piece in pieces[1:]} == {("8. Liability Caps.", "item 8")}


def test_a_title_on_a_line_of_its_own_leads_the_clause():
    assert split("Liability Caps.\n\nNeither party owes more.")[1].lead == "Liability Caps."
