import datetime

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.extras.zipped.files import deck, saved
from tests.sources.files import blocks, said

BOX = (0, 0, 900_000, 900_000)


def test_slides_come_in_the_order_shown_with_their_notes():
    found = deck(("Fees", "Four an hour"), ("", ""), ("Times", "Open 3-7"))
    found.slides[0].notes_slide.notes_text_frame.text = "Mention the deposit."
    order = found.slides._sldIdLst
    order.insert(0, order[2])
    assert said(saved(found), "a.pptx", "heading", "place", "page") == [
        ("Open 3-7", "Times", "slide 1", 1),
        ("Four an hour", "Fees", "slide 2", 2),
        ("Mention the deposit.", "Fees", "slide 2, notes", 2),
    ]


def test_a_slide_without_a_title_takes_its_highest_box_and_never_the_last_slides_title():
    found = deck(("Fees", "Four"), ("", "It rained all week."), ("", ""))
    for top, text in [(500_000, "Walk, please."), (100, "Rules")]:
        found.slides[2].shapes.add_textbox(0, top, 9, 9).text = text
    assert [heading for _, heading in said(saved(found), "a.pptx", "heading")] == ["Fees", "Slide 2", "Rules"]


def test_tables_and_charts_are_rows_with_their_values_as_shown():
    found = deck(("Fees", ""))
    table = found.slides[0].shapes.add_table(2, 2, *BOX).table
    for cell, text in zip(table.iter_cells(), ["Boat", "Fee", "Punt", "6"], strict=True):
        cell.text = text
    chart = CategoryChartData(number_format="0%")
    chart.categories = [datetime.date(2026, 5, 4)]
    chart.add_series("Hired", [0.57])
    found.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, chart)
    assert said(saved(found), "a.pptx") == ["Boat: Punt; Fee: 6", "2026-05-04; Hired: 57%"]


def test_symbols_and_raised_digits_keep_their_meaning():
    found = deck(("Copper", "Below 10"))
    paragraph = found.slides[0].placeholders[1].text_frame.paragraphs[0]
    power, _, micro, _ = runs = [paragraph.add_run() for _ in range(4)]
    for run, text in zip(runs, ["2", " ", "m", "g"], strict=True):
        run.text = text
    power.font._element.set("baseline", "30000")
    micro.font.name = "Symbol"
    assert said(saved(found), "a.pptx") == ["Below 10² μg"]


def test_a_deck_without_slides_is_empty_and_not_damaged():
    assert blocks(saved(deck()), "a.pptx") == ()
