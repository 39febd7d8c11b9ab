import datetime

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.extras.zipped.files import deck, edited, members, points, saved, zipped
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


def test_points_and_categories_of_two_levels_are_rows():
    found, sales = deck(("Braking", "")), CategoryChartData()
    found.slides[0].shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *BOX, points())
    list(map(sales.add_category("2026").add_sub_category, ["Q1", "Q2"]))
    sales.add_series("Sold", [1, 2])
    found.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, sales).chart.value_axis.axis_title.text_frame.text = "t"
    rows = ["x: 30; Wet: 19", "x: 50; Wet: 44", "2026 Q1; Sold (t): 1", "2026 Q2; Sold (t): 2"]
    assert said(saved(found), "a.pptx") == rows


def test_a_series_without_a_name_does_not_take_its_first_point_for_one():
    found, sales = deck(("Sold", "")), CategoryChartData()
    sales.categories = ["May", "June", "July"]
    sales.add_series("", [1, 2, 3])
    found.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, sales)
    assert said(saved(found), "a.pptx") == ["May; 1", "June; 2", "July; 3"]


def test_hidden_slides_and_shapes_and_struck_words_are_not_read():
    found = deck(("Old", "It costs 500."), ("Offer", "It costs "))
    old, offer = found.slides
    old.element.set("show", "0")
    old.notes_slide.notes_text_frame.text = "Or 400."
    for text, line in (("800", "sngStrike"), ("900.", "noStrike")):
        (run := offer.placeholders[1].text_frame.paragraphs[0].add_run()).text = text
        run.font._element.set("strike", line)
    (group := offer.shapes.add_group_shape()).shapes.add_textbox(*BOX).text = "It costs 700."
    group.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    assert said(saved(found), "a.pptx", "text", "page") == [("It costs 900.", "- It costs ~~800~~900.", 2)]


def test_a_slides_comments_are_read_as_comments():
    link = '<Relationship Id="c" Type="a/comments" Target="../c.xml"/></Relationships>'
    data = edited(saved(deck(("Fees", "Four."))), "ppt/slides/_rels/slide1.xml.rels", "</Relationships>", link)
    data = zipped(members(data) | {"ppt/c.xml": "<cmLst><cm><text>Too low.</text></cm></cmLst>"})
    assert said(data, "a.pptx", "place")[-1] == ("Comment: Too low.", "slide 1, comments")


def test_a_frame_that_links_to_its_chart_many_times_gives_it_once():
    found = deck(("Braking", ""))
    found.slides[0].shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, *BOX, points())
    data = edited(saved(found), "ppt/slides/slide1.xml", "<c:chart [^>]*>", r"\g<0>" * 3)
    assert said(data, "a.pptx") == ["x: 30; Wet: 19", "x: 50; Wet: 44"]
