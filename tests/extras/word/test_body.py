import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.extras.word.files import blocks, field, run


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def test_a_docx_keeps_its_headings_lists_and_tables():
    document = docx.Document()
    document.add_heading("Inn guide", 0)
    document.add_heading("Rooms", 1)
    document.add_paragraph("Bring:")
    document.add_paragraph("Towels", "List Bullet")
    document.add_paragraph("Large ones", "List Bullet 2")
    document.add_paragraph("Sign in", "List Number")
    document.add_paragraph("Pay", "List Number")
    table = document.add_table(3, 2)
    for place, text in enumerate(["Room", "Price", "Attic", "40 | 50", "Loft"]):
        table.cell(*divmod(place, 2)).text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    found = blocks(saved(document))
    assert [(block.kind, block.text) for block in found[3:7]] == [
        ("item", text) for text in ("- Towels", "- Large ones", "1. Sign in", "2. Pay")
    ]
    assert (found[-1].kind, found[-1].heading) == ("row", "Inn guide > Rooms")
    assert all(part in found[-1].plain for part in ("Loft", "Price", "40 | 50"))


@pytest.mark.parametrize(
    "text",
    [
        *("# of guests", "1. Not a list", "- 5 degrees", "a *b* _c_ `d` <e> [f](g) &amp;", "> 3", "---", "C:\\*"),
        *("[!note] Done", "/// Notes", "import tea from 'India'", "a|b\n-|-", "C:\\\nD:", "5%% or 6%%"),
    ],
)
def test_words_in_a_docx_are_never_taken_for_markup(text):
    document = docx.Document()
    document.add_paragraph(text)
    assert [(block.kind, block.plain) for block in blocks(saved(document))] == [("paragraph", " ".join(text.split()))]


def test_a_typed_box_is_read_with_its_state():
    document = docx.Document()
    document.add_paragraph("[ ] Keys returned")
    assert [block.plain for block in blocks(saved(document))] == ["It is not true that Keys returned"]


def test_links_tracked_changes_and_content_controls_are_read():
    document = docx.Document()
    link = document.part.relate_to("https://example.org/a b", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
    control = f"""<w:sdt {nsdecls("w", "r")}><w:sdtContent><w:p>
        <w:del><w:r><w:delText>Never </w:delText></w:r></w:del>
        <w:ins><w:r><w:t xml:space="preserve">See </w:t></w:r></w:ins>
        <w:hyperlink r:id="{link}"><w:r><w:t>the map</w:t></w:r></w:hyperlink></w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(control))
    (block,) = blocks(saved(document))
    assert (block.plain, block.url) == ("See the map", "https://example.org/a%20b")


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("See ") + field('HYPERLINK "https://a.example"', "the map"), "See [the map](https://a.example)"),
        (field('HYPERLINK \\l "top"', "x") + field("PAGE", "3"), "[x](#top)3"),
        (f"""<w:fldSimple w:instr='HYPERLINK "/m"'>{run("Map")}</w:fldSimple>""", "[Map](/m)"),
        (run("10") + run("2", '<w:vertAlign w:val="superscript"/>'), "10²"),
        (run("Late arrival", "<w:b/>"), "**Late arrival**"),
        (run("• Towels"), "- Towels"),
    ],
)
def test_what_word_keeps_in_fields_and_formatting_is_read(runs, expected):
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    assert [block.text for block in blocks(saved(document))] == [expected]


def test_a_line_of_the_contents_is_a_pointer():
    document = docx.Document()
    document.styles.add_style("toc 1", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    document.add_paragraph("Rooms\t3", "toc 1")
    document.add_heading("Room #", 1)
    assert [(block.plain, block.pointer) for block in blocks(saved(document))] == [("Rooms 3", True), ("Room #", False)]


def test_neither_a_tables_title_nor_a_forms_first_row_names_columns():
    document = docx.Document()
    for cells in (["Rates", "", "Room", "Price", "Attic", "40"], ["Guest:", "Ann", "Nights:", "2"]):
        table = document.add_table(len(cells) // 2, 2)
        for place, text in enumerate(cells):
            table.cell(*divmod(place, 2)).text = text
    document.tables[0].cell(0, 0).merge(document.tables[0].cell(0, 1))
    read = [block.plain for block in blocks(saved(document)) if not block.pointer]
    assert read == ["Rates", "Room: Attic; Price: 40", "Guest:; Ann", "Nights:; 2"]


def test_a_strict_docx_is_read():
    document = docx.Document()
    document.add_paragraph("Tea.")
    usual, strict = b"schemas.openxmlformats.org/wordprocessingml/2006/", b"purl.oclc.org/ooxml/wordprocessingml/"
    with zipfile.ZipFile(io.BytesIO(saved(document))) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(usual, strict))
    assert [block.text for block in blocks(file.getvalue())] == ["Tea."]
