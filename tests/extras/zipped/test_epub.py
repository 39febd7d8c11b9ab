import pytest

from ranker.base.errors import InputError
from tests.extras.zipped.files import epub
from tests.sources.files import said


def test_chapters_come_in_reading_order_under_their_own_headings_or_those_of_the_contents():
    book = epub({"One": "<h1>Footings</h1><p>Dig <i>deep</i>.</p>", "Two": "<script/><aside>Cover each joint.</aside>"})
    assert said(book, "a.epub", "heading", "place") == [
        ("Dig deep.", "Footings", "chapter “One”"),
        ("Cover each joint.", "Two", "chapter “Two”"),
    ]


def test_an_encrypted_chapter_is_refused_and_an_encrypted_font_is_not():
    def book(locked):
        listing = f'<encryption><CipherReference URI="{locked}"/></encryption>'
        return epub({"One": "<p>Dig.</p>"}, **{"META-INF/encryption.xml": listing})

    assert said(book("OPS/serif.otf"), "a.epub") == ["Dig."]
    with pytest.raises(InputError, match=r"^a\.epub is encrypted with DRM; "):
        said(book("OPS/part%201.xhtml"), "a.epub")
