"""What stands around a document's body, and what in it is not shown."""

import docx

from splitters.in_force import in_force
from tests.extras.word.files import blocks, members, paragraph, plain, run, settings, table, zipped
from tests.extras.zipped.files import chart, saved, unread

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"


def test_the_headers_and_footers_that_pages_show_are_read_once_and_belong_to_no_section():
    document = docx.Document()
    document.add_heading("Order", 1)
    document.add_paragraph("Forty posts.")
    first, second = document.sections[0], document.add_section()
    second.header.is_linked_to_previous = False
    for section in (document.sections[0], second):
        section.header.paragraphs[0].text = "AV-2291"
    first.first_page_header.paragraphs[0].text = "Never shown"
    second.footer.paragraphs[0].text = "Page 1 of 3"
    second.footer.add_paragraph("Goods remain ours.")
    found = [(one.plain, one.heading, one.pointer) for one in blocks(saved(document))[1:]]
    assert found == [("Forty posts.", "Order", False), ("AV-2291", None, True), ("Goods remain ours.", None, True)]


def test_a_comment_follows_what_it_is_on_and_leads_nothing():
    document = docx.Document()
    document.add_comment(document.add_paragraph("Rent is 900.").runs, "Too high?", author="Ann")
    document.add_paragraph("Pets are welcome.")
    assert [(one.plain, one.lead) for one in blocks(saved(document))] == [
        ("Rent is 900.", None),
        ("Comment by Ann: Too high?", "Rent is 900."),
        ("Pets are welcome.", None),
    ]


def test_a_charts_data_is_rows_unless_it_is_hidden():
    def drawn(hidden):
        link = f'<docPr hidden="{hidden}"/><chart xmlns="{DRAWING}/chart" r:id="chunk"/>'
        return paragraph(
            f'<w:r><w:drawing><inline xmlns="{DRAWING}/wordprocessingDrawing">{link}</inline></w:drawing></w:r>'
        )

    embedded = "c.xml", "application/vnd.openxmlformats-officedocument.drawingml.chart+xml", chart()
    assert plain(drawn(0), embedded=embedded)[-2:] == ["x: 30; Wet: 19", "x: 50; Wet: 44"]
    assert plain(paragraph("Tea"), drawn(1), embedded=embedded) == ["Tea"]


def test_a_deleted_or_hidden_row_is_left_out_with_its_notes():
    cited = paragraph("Sauna", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    rows, note = table(["Item", "Fee"], ["Logs", "6"], [cited, "15"]), paragraph("With towels.")
    for mark in ("del", "hidden"):
        body = f"<w:tr><w:trPr><w:{mark}/></w:trPr>".join(rows.rsplit("<w:tr>", 1))
        assert plain(body, footnotes=f'<w:footnote w:id="2">{note}</w:footnote>')[1:] == ["Item: Logs; Fee: 6"]


def test_a_struck_clause_takes_its_note_with_it():
    mark = '<w:r><w:rPr><w:strike/></w:rPr><w:noBreakHyphen/><w:footnoteReference w:id="2"/></w:r>'
    note = f'<w:footnote w:id="2">{paragraph("Weekly.")}</w:footnote>'
    assert plain(paragraph("We sweep", run(" and mop", "<w:strike/>"), mark), footnotes=note) == ["We sweep", ""]


def test_a_checklists_bullet_is_its_box():
    level = f'<w:lvl w:ilvl="0">{settings(numFmt="bullet", lvlText="☐")}</w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="1">{level}</w:abstractNum>'
    numbering += f'<w:num w:numId="1">{settings(abstractNumId=1)}</w:num>'
    item = paragraph("Tyres replaced", layout=f"<w:numPr>{settings(numId=1)}</w:numPr>")
    assert plain(item, numbering=numbering) == [in_force("☐ Tyres replaced")]


def test_embedded_files_and_controls_are_named_as_unread():
    links = [("a", "oleObject", "embeddings/a.bin"), ("b", "control", "activeX/b.xml")]
    controls, files = unread(zipped(members(paragraph("Tea"), links=links)), "a.docx")
    assert controls.startswith("a.docx has ActiveX controls")
    assert files.startswith("a.docx has embedded files")
