import io
import json
import sys
import zlib

import pypdf
import pytest

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes
from splitters.options import SplitOptions

PICTURE = b"q 100 0 0 100 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def pdf(*pages):
    """Return a PDF whose pages are drawing commands, or lists of (baseline, size, text)."""
    font = b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * n) for n in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids)]
    for n, page in enumerate(pages):
        if isinstance(page, list):
            page = b"\n".join(
                b"BT /F %d Tf 72 %d Td (%s) Tj ET" % (size, y, text.encode("cp1252")) for y, size, text in page
            )
        stream = zlib.compress(page)
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources%s/Contents %d 0 R>>" % (font, 4 + 2 * n)
        )
        objects.append(b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(objects) + 1, len(data))


GUIDE = pdf(
    [
        (740, 20, "Inn guide"),
        (700, 14, "Deposits"),
        (680, 10, "A deposit is taken when you book, and"),
        (668, 10, "it is held until you leave. It is refund-"),
        (656, 10, "able at the café."),
        (632, 10, "Cash is not taken."),
    ],
    [],
    [(740, 14, "Pets"), (720, 10, "Dogs stay free."), (708, 10, "• Bring a lead"), (696, 10, "• Bring a bowl")],
)


def blocks(data, name=None, **options):
    found = read_bytes(data, name, SplitOptions(), ReadOptions(**options)).blocks
    text = extracted_text(data, name, SplitOptions(), ReadOptions())
    assert all(text[block.start : block.end] == block.text for block in found)
    return found


def test_a_pdf_gives_paragraphs_with_their_pages_and_headings():
    wrapped = "A deposit is taken when you book, and\nit is held until you leave. It is refundable at the café."
    assert [(block.page, block.heading, block.text) for block in blocks(GUIDE) if not block.pointer] == [
        (1, "Inn guide > Deposits", wrapped),
        (1, "Inn guide > Deposits", "Cash is not taken."),
        (3, "Inn guide > Pets", "Dogs stay free."),
        (3, "Inn guide > Pets", "• Bring a lead"),
        (3, "Inn guide > Pets", "• Bring a bowl"),
    ]


def test_running_headers_page_numbers_and_contents_lines_are_pointers():
    pages = [
        [(760, 10, f"Inn guide, part {n}"), (700, 10, text), (40, 10, str(n))]
        for n, text in enumerate(["Pets . . . . . . 2", "Dogs stay free.", "Cats do too."], 1)
    ]
    assert [block.text for block in blocks(pdf(*pages)) if not block.pointer] == ["Dogs stay free.", "Cats do too."]


def test_a_pdf_of_one_page_carries_its_number():
    assert blocks(pdf([(700, 10, "Hello.")]))[0].page == 1


def test_the_command_prints_the_text_that_offsets_refer_to(cli):
    text = cli("split", "--extractedText", stdin=GUIDE).stdout
    best = json.loads(cli("rank", "Can dogs stay?", stdin=GUIDE).stdout)["blocks"][0]
    assert (text[best["start"] : best["end"]], best["page"]) == ("Dogs stay free.", 3)


def test_scanned_pages_are_reported(caplog):
    with pytest.raises(InputError, match="scanned"):
        blocks(pdf(PICTURE))
    assert len(blocks(pdf([(700, 10, "Cover.")], PICTURE))) == 1
    assert "look scanned and were not read (2)" in caplog.text


def test_an_encrypted_pdf_says_so():
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(GUIDE))
    writer.encrypt("secret", algorithm="RC4-128")
    writer.write(file := io.BytesIO())
    with pytest.raises(InputError, match="encrypted"):
        blocks(file.getvalue())


def test_the_size_limit_holds_after_decompression():
    with pytest.raises(InputError, match="decompressed, is larger than the limit of 1 MiB"):
        blocks(pdf(b" " * 2_000_000), max_document_bytes=2**20)


@pytest.mark.parametrize("data", [GUIDE[:60], b""], ids=["cut", "empty"])
def test_a_file_that_cannot_be_opened_says_why(data):
    with pytest.raises(InputError, match=r"a\.pdf is damaged"):
        blocks(data, "a.pdf")


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"\[documents\]"):
        blocks(GUIDE)
