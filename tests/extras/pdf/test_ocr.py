import io
import sys

import pypdfium2
import pytest

import ranker
from ranker.base.errors import InputError
from tests.extras.pdf.files import PICTURE, PROSE, blocks, lines, pdf, text


def scan(*pages):
    """Return the tops of the pages as pictures, with no text."""
    with pypdfium2.PdfDocument(pdf(*pages)) as document:
        first, *rest = (
            page.render(scale=200 / 72, crop=(0, 580, 100, 0), grayscale=True).to_pil() for page in document
        )
    first.save(file := io.BytesIO(), "PDF", resolution=200, save_all=True, append_images=rest)
    return file.getvalue()


def test_a_scan_gives_paragraphs_under_their_heading(caplog):
    found = blocks(scan(text(720, "Working the lock", size=18) + lines(690, PROSE, size=11, step=14)), ocr="eng")
    assert [(block.page, block.heading, block.plain) for block in found[1:]] == [
        (1, "Working the lock", " ".join(PROSE))
    ]
    assert not caplog.text


def test_a_page_that_has_text_needs_no_engine(monkeypatch):
    monkeypatch.setitem(sys.modules, "pytesseract", None)
    assert blocks(pdf(lines(700, PROSE)), ocr="eng")[0].plain == " ".join(PROSE)
    with pytest.raises(InputError, match=r"\[ocr\]"):
        blocks(pdf(PICTURE), ocr="eng")


def test_a_language_that_is_not_installed_is_named():
    with pytest.raises(InputError, match=r"no data for 'elvish'; install it, or use .*eng"):
        blocks(pdf(PICTURE), ocr="eng+elvish")


def test_a_missing_program_is_named(cli, tmp_path):
    done = cli("split", "--ocr", "eng", stdin=pdf(PICTURE), env={"PATH": str(tmp_path)})
    assert done.returncode == 2
    assert "--ocr needs the tesseract program" in done.stderr


def test_an_index_reads_a_file_again_for_ocr_and_remembers_that(tmp_path):
    path, index = tmp_path / "lock.pdf", ranker.Index(tmp_path / "index")
    with pypdfium2.PdfDocument(pdf(text(700, "Cover."))) as document:
        document.import_pages(pypdfium2.PdfDocument(scan(lines(690, PROSE, size=11, step=14))))
        document.save(path)
    index.add(path)
    assert not ranker.rank("towpath", index).to_dict()["blocks"]
    index.add(path, ocr="eng")
    index.add()
    assert [block["page"] for block in ranker.rank("towpath", index).to_dict()["blocks"]] == [2]
