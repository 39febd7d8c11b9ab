import io
import zipfile

import docx
import pytest

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes
from splitters.options import SplitOptions


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def blocks(data, name=None, **options):
    found = read_bytes(data, name, SplitOptions(), ReadOptions(**options)).blocks
    text = extracted_text(data, name, SplitOptions(), ReadOptions())
    assert all(text[block.start : block.end] == block.text for block in found)
    return found


def test_the_size_limit_holds_after_decompression():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", " " * 2_000_000)
    with pytest.raises(InputError, match="decompressed, is larger than the limit of 1 MiB"):
        blocks(file.getvalue(), max_document_bytes=2**20)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (saved(docx.Document())[:5000], "a.docx", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "a.docx", "encrypted"),
    ],
    ids=["cut docx", "encrypted docx"],
)
def test_a_file_that_cannot_be_opened_says_why(data, name, message):
    with pytest.raises(InputError, match=f"{name} is {message}"):
        blocks(data, name)
