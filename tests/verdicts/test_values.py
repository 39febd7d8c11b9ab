"""Typed values, without a model: what words parse to, which type a question asks for, and where a span lies."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ranker
import splitters
from ranker.pipeline.spans import with_words
from ranker.tables import values
from ranker.tables.values_quantities import quantities
from tests.verdicts.literal import literal

PARSED = {
    "duration": {
        "thirty (30) days": "P30D",
        "30 (thirty) calendar days": "P30D",
        "a 14-day trial": "P14D",
        "Two weeks": "P2W",
        "15 paid vacation days": "P15D",
        "one hundred and eighty\u00a0days": "P180D",
        "forty-eight hours": "PT48H",
        "2+ years": "P2Y",
        "3/4 hour": "PT45M",
        "３０ days": "P30D",
        "48h": "PT48H",
        "half an hour": "PT30M",
        "a year": "P1Y",
        "one and a half years": "P18M",
        "a year and a half": "P18M",
        "1 year and 6 months": "P1Y6M",
        "2 hours 30 minutes": "PT2H30M",
        "Notice (days): 45": "P45D",
        "annually": "P1Y",
    },
    "number": {"twenty-five": 25, "1,200 seats": 1200, "99.9%": 99.9, "2.5 million": 2_500_000, "10GB": 10, "-4": -4},
    "date": {
        "March 5, 2024": "2024-03-05",
        "the 1st day of Sept. 2023": "2023-09-01",
        "2024-03-04": "2024-03-04",
        "13/04/2024": "2024-04-13",
        "04/13/2024": "2024-04-13",
        "03.04.2024": "2024-04-03",
        "5-Mar-2024": "2024-03-05",
    },
}


@pytest.mark.parametrize("kind", PARSED)
def test_words_parse_to_their_value(kind):
    assert {words: values.parse(words, kind) for words in PARSED[kind]} == {
        words: {"value": value} for words, value in PARSED[kind].items()
    }


def test_money_has_an_amount_and_a_currency():
    sums = {
        "$50k": (50_000, "USD"),
        "US$1.5M": (1_500_000, "USD"),
        "$0.008": (0.008, "USD"),
        "$1,000.50 a month": (1000.5, "USD"),
        "$200 CAD": (200, "CAD"),
        "A$20": (20, "AUD"),
        "EUR 1 500": (1500, "EUR"),
        "1.234,56 €": (1234.56, "EUR"),
        "£2 million": (2_000_000, "GBP"),
        "₹12,34,567": (1_234_567, "INR"),
        "five hundred Canadian dollars": (500, "CAD"),
        "fifty thousand dollars ($50,000)": (50_000, "USD"),
        "50 cents": (0.5, "USD"),
        "Price (GBP): 12": (12, "GBP"),
    }
    assert {words: tuple(values.parse(words, "money").values()) for words in sums} == sums
    assert values.parse("free", "money") == {"value": 0}
    assert values.parse("1.500 €", "money", "de") == {"value": 1500, "currency": "EUR"}


@pytest.mark.parametrize(
    ("words", "kind", "why"),
    [
        ("03/04/2024", "date", "03/04/2024 may be 3 April or 4 March"),
        ("March 5", "date", "the date has no year"),
        ("March 2024", "date", "the date has no day"),
        ("February 30, 2024", "date", "no such date"),
        ("thirty (60) days", "duration", "the words and the figure differ"),
        ("3-5 days", "duration", "a range, not one value"),
        ("2 or 3 days", "duration", "a range, not one value"),
        ("3 days and 40 hours", "duration", "more than one value"),
        ("5 mınutes", "duration", "the words do not parse as duration"),
        ("between $5 and $10", "money", "a range, not one value"),
        ("€1.500", "money", "the point in 1.500 may mark decimals or thousands"),
        ("until it is ended", "duration", "the words do not parse as duration"),
    ],
)
def test_what_is_not_one_value_stays_text_and_says_why(words, kind, why):
    parsed = values.parse(words, kind)
    assert (parsed["value"], parsed["note"]) == (None, why)


def test_business_days_are_counted_as_days_with_a_note():
    assert values.parse("five (5) business days", "duration") == {"value": "P5D", "note": "only working time counts"}


def test_durations_sort_by_their_length():
    assert [values.days(one) for one in ("PT12H", "P2W", "P1M", "P1Y6M", "P1DT720M")] == [0.5, 14, 30, 545, 1.5]


def test_a_type_is_inferred_only_where_the_question_is_plain():
    kinds = {
        "How much is breakfast?": "money",
        "How much does parking cost?": "money",
        "What’s the late fee?": "money",
        "How much notice must I give?": "duration",
        "For how long is data kept?": "duration",
        "How many vacation days do I get?": "duration",
        "How many seats are included?": "number",
        "What is the effective date?": "date",
        "How much storage do I get?": "answer",
        "How much is the interest rate?": "answer",
        "What is the fee waiver policy?": "answer",
        "When is payment due?": "answer",
    }
    assert {question: values.inferred(question) for question in kinds} == kinds


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*"$€-–,.()%/: 0159k", "one ", "hundred ", " days", " a year", "May ", " to ", "٣"])))
def test_quantities_lie_apart_and_in_order_in_any_text(parts):
    text = "".join(parts)
    edges = [edge for one in quantities(text) for edge in (one.start, one.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])


@pytest.mark.parametrize(
    ("document", "words", "written"),
    [
        ("# 🙂\r\n\r\nHello. Give **30** days\r\nof notice.", "30 days of notice", "30** days\r\nof notice"),
        ("Give ~~30 days, or~~ 30 days.", "30 days", "30 days"),
        ("See [the terms](http://a.example/30 'days') for [30 days](/30).", "30 days", "30 days"),
        ("Leave is **un**paid here.", "unpaid", "un**paid"),
        ("| Plan | Price |\n|---|---|\n| Pro | $20 |", "Price: $20", "$20"),
        (
            '<html><body><p title="€20">It is <del>€20</del> <b>&euro;20</b>&nbsp;a day.</p></body></html>',
            "€20",
            "&euro;20",
        ),
    ],
)
def test_a_span_is_an_exact_slice_through_markup(document, words, written):
    hit = ranker.Hit.of(splitters.sentences(splitters.split(document)[-1])[-1], score=1.0)
    hit = with_words(hit, start := hit.plain.index(words), start + len(words))
    assert hit.span.text == document[hit.span.start : hit.span.end] == hit.text[slice(*hit.span_within)] == written
    assert not any(mark in document[hit.span.end :] for mark in ("~~", "</del>", "'days'"))


def test_a_span_follows_a_callers_own_offsets():
    [hit] = ranker.locate("notice", [{"text": "Hi there. Give 30 days notice.", "start": 100, "end": 130}]).blocks
    assert hit.span is None
    assert with_words(hit, 5, 12).to_dict()["span"] == {"text": "30 days", "start": 115, "end": 122}


def fields(question, text, kind, options=(), provider=literal):
    asker = ranker.Ranker(provider=provider)
    asked = asker.ask(question, text, "locate")
    found = values.answer(asker, asked, asked.ranking().blocks, kind, options)
    return found and found.fields


def test_without_a_model_a_value_is_given_only_where_there_is_no_choice():
    assert fields("How much is parking?", "4.2 For 2 cars, parking is $20 a day.", "money") == {
        "answer": "$20",
        "span": {"text": "$20", "start": 27, "end": 30},
        "value": 20,
        "currency": "USD",
    }
    assert fields("How much is parking?", "Parking is $20, or $30 for a van.", "money")["value"] is None
    assert fields("How much is breakfast?", "Breakfast is served from 7 to 10.", "money") is None
    assert fields("How many days of leave?", "Leave lasts two weeks.", "number")["value"] == 14


def test_a_sentence_whose_words_are_not_singled_out_has_no_span():
    assert fields("Where is parking?", "Parking is behind.", "answer") == {"answer": "Parking is behind."}


def test_a_choice_is_the_option_that_is_named_and_not_denied():
    options = ["Exclusive", "Non-exclusive"]
    assert fields("Which licence?", "The licence is non-exclusive.", "choice", options)["value"] == "Non-exclusive"

    def second(state, questions):
        if "option" not in questions:
            return literal(state, questions)
        return {"option": dict(zip(questions["option"].options, (0.1, 0.8, 0.1), strict=True))}

    denied = fields("Which licence?", "The licence is not exclusive.", "choice", options, second)
    assert (denied["value"], denied["note"]) == ("Non-exclusive", "the option is inferred, not named")
