import os
import sys

import pytest

from ranker.base.errors import InputError
from tests.extras.word.files import SCHEMAS, WORD, blocks, members, paragraph, plain, read, zipped

CHUNK = '<w:altChunk r:id="chunk"/>'
PAGE = "<html><title>Export</title><body><h1>Roof</h1><p>Café *slates*</p><ul><li>Gutter</li></ul></body></html>"
ARCHIVE = (
    'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
    "Content-Type: text/html; charset=latin-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    f"{PAGE.replace('é', '=E9')}\r\n--b--\r\n"
)


def holding(document):
    return zipped(members(CHUNK, embedded=("inner.docx", f"{WORD}.document.main+xml", document)))


@pytest.mark.parametrize(
    "embedded",
    [
        ("a.html", "text/html", PAGE),
        ("a.dat", "application/xhtml+xml", PAGE.encode("utf-16")),
        ("a.mht", "message/rfc822", ARCHIVE),
    ],
    ids=lambda embedded: embedded[0],
)
def test_an_embedded_page_is_read_in_its_place(embedded):
    found = read(paragraph("Before"), CHUNK, paragraph("After"), embedded=embedded)
    assert [block.plain for block in found] == ["Before", "Roof", "Café *slates*", "Gutter", "After"]
    assert (found[3].kind, found[3].heading) == ("item", "Roof")


def test_an_embedded_table_and_link_are_kept():
    page = '<table><tr><th>Room<th>Price<tr><td>Attic<td>40</table><p>See <a href="/map">the map</a>.'
    *_, row, last = read(CHUNK, embedded=("a.html", "text/html", page))
    assert (row.kind, row.plain, last.plain, last.url) == ("row", "Room: Attic; Price: 40", "See the map.", "/map")


def test_embedded_text_and_documents_are_read():
    assert plain(CHUNK, embedded=("a.txt", "text/plain", "# One\r\nTwo")) == ["# One", "Two"]
    assert [block.plain for block in blocks(holding(holding(zipped(members(paragraph("Tea"))))))] == ["Tea"]


def test_the_shapes_of_a_diagram_are_items():
    space = f'xmlns="{SCHEMAS}/drawingml/2006/diagram" xmlns:a="{SCHEMAS}/drawingml/2006/main"'
    words = "<a:r><a:t>Bo</a:t></a:r><a:r><a:t>ok</a:t></a:r><a:br/><a:r><a:t>early</a:t></a:r>"
    shapes = "".join(f"<pt><t><a:p>{runs}</a:p></t></pt>" for runs in ("", words))
    diagram = "d.xml", "drawingml.diagramData+xml", f"<dataModel {space}><ptLst>{shapes}</ptLst></dataModel>"
    found = read(
        paragraph("Steps", f'<w:r><w:drawing><relIds {space} r:dm="chunk"/></w:drawing></w:r>'), embedded=diagram
    )
    assert [block.text for block in found] == ["Steps", "- Book early"]


def test_a_missing_picture_or_style_sheet_loses_no_text():
    assert plain(paragraph("Tea"), links=[("a", "image", "media/a.png"), ("b", "styles", "styles.xml")]) == ["Tea"]


def test_members_may_be_named_in_another_case_or_with_backslashes():
    renamed = {name.upper().replace("/", "\\"): content for name, content in members(paragraph("Tea")).items()}
    assert [block.text for block in blocks(zipped(renamed), "a.docx")] == ["Tea"]


def test_what_is_embedded_and_not_read_gets_a_warning(caplog):
    assert plain(paragraph("Tea"), CHUNK, embedded=("a.rtf", "application/rtf", r"{\rtf1 Cake}")) == ["Tea"]
    assert "embeds RTF or XML, which was not read" in caplog.text


def test_endless_embedding_is_refused():
    document = zipped(members(paragraph("Tea")))
    for _ in range(9):
        document = holding(document)
    with pytest.raises(InputError, match="embedded too deeply"):
        blocks(document)


@pytest.mark.parametrize(
    "data",
    [
        zipped(members(" " * 2**20)),
        holding(zipped(members(" " * 2**20))),
        zipped(members(CHUNK * 11, embedded=("a.txt", "text/plain", " " * 100_000))),
        zipped(members(CHUNK * 11, embedded=("a.docx", WORD, zipped(members(" " * 100_000))))),
        zipped(members(paragraph('<w:hyperlink r:id="a"/>' * 11), links=[("a", "hyperlink", "u" * 100_000)])),
    ],
    ids=["body", "embedded document", "text used often", "document used often", "address used often"],
)
def test_the_size_limit_holds_after_unpacking(data):
    with pytest.raises(InputError, match="decompressed, is larger than the limit of 1 MiB"):
        blocks(data, max_document_bytes=2**20)


def test_pictures_do_not_count_against_the_limit():
    data = zipped(members(paragraph("Tea")) | {"word/media/a.bmp": bytes(2**21)})
    assert [block.text for block in blocks(data, max_document_bytes=2**20)] == ["Tea"]


def locked(data):
    return data.replace(b"PK\x01\x02\x14\x03\x14\x00\x00", b"PK\x01\x02\x14\x03\x14\x00\x01")


TEA = members(paragraph("Tea"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(zipped(TEA)[:-30], "damaged", id="cut short"),
        pytest.param(zipped(TEA | {"word/document.xml": "<w:document"}), "damaged", id="malformed"),
        pytest.param(zipped(TEA | {"word/document.xml": "<workbook/>"}), "damaged", id="no body"),
        pytest.param(zipped({"a.txt": "Tea"}), "damaged", id="another zip"),
        pytest.param(locked(zipped(TEA)), "encrypted", id="zip with a password"),
        pytest.param(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted", id="Word's password"),
    ],
)
def test_a_file_that_cannot_be_opened_gets_one_sentence(data, message):
    with pytest.raises(InputError, match=rf"\Aa\.docx is {message}[^\n]*; .*save"):
        blocks(data, "a.docx")


def test_a_missing_library_names_its_extra(tmp_path, cli):
    (tmp_path / "lxml.py").write_text("raise ModuleNotFoundError('lxml')")
    (tmp_path / "a.docx").write_bytes(zipped(TEA))
    done = cli("split", tmp_path / "a.docx", env={"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])})
    assert done.returncode == 2 and 'pip install ".[documents]"' in done.stderr
