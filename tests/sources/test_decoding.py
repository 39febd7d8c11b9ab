import random

import pytest

from ranker.base.errors import InputError
from ranker.sources.decoding import decode

TEXT = "# Café\r\n\r\n“Crêpes” cost 4 € – per plate.\rEnjoy.\n"
RUSSIAN = "Залог возвращается в течение недели."


@pytest.mark.parametrize(
    ("data", "guess"),
    [
        (TEXT.encode(), None),
        (TEXT.encode("utf-8-sig"), None),
        (TEXT.encode("utf-16"), None),
        (b"\xfe\xff" + TEXT.encode("utf-16-be"), None),
        (TEXT.encode("utf-32"), None),
        (TEXT.encode("utf-16-le"), "UTF-16-LE"),
        (TEXT.encode("utf-16-be"), "UTF-16-BE"),
        (TEXT.encode("cp1252"), "Windows-1252"),
    ],
)
def test_common_encodings_are_recognised_and_a_guess_is_reported(data, guess, caplog):
    assert decode(data, "menu.md") == TEXT
    assert [guess in message and "menu.md" in message for message in caplog.messages] == ([True] if guess else [])


def test_a_document_keeps_the_utf8_mark_that_its_offsets_count():
    assert decode(b"\xef\xbb\xbfa", "a", keep_mark=True) == "\ufeffa"


def test_utf8_that_is_cut_inside_a_character_is_not_taken_for_another_encoding(caplog):
    assert decode("déjà é".encode()[:-1], "a") == "déjà \ufffd"
    assert "damaged" in caplog.text


@pytest.mark.parametrize(("text", "encoding"), [(RUSSIAN, "cp1251"), ("押金会在七个工作日内退还。", "gbk")])
def test_another_script_needs_its_encoding_named(text, encoding):
    with pytest.raises(InputError, match="--encoding"):
        decode(text.encode(encoding), "a")
    assert decode(text.encode(encoding), "a", encoding) == text


def test_a_page_may_declare_its_encoding(caplog):
    page = f'<meta charset="windows-1251"><p>{RUSSIAN}'
    assert decode(page.encode("cp1251"), "a.html") == page
    assert not caplog.messages


def test_a_stray_nul_is_still_text():
    assert decode(b"a\0b", "a") == "a\0b"


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (random.Random(0).randbytes(2000), None, "not text"),
        (bytes(100), None, "not text"),
        (b"caf\xe9", "utf-8", "not valid utf-8 at byte 3"),
        (b"a", "klingon", "unknown"),
        (b"a", "base64", "unknown"),
    ],
)
def test_what_cannot_be_decoded_is_refused(data, encoding, message):
    with pytest.raises(InputError, match=message):
        decode(data, "a", encoding)
