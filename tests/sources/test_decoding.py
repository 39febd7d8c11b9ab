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


def test_iso_2022_is_not_taken_for_the_ascii_that_it_is_made_of():
    assert decode("ごみは火曜日".encode("iso-2022-jp"), "a") == "ごみは火曜日"


def test_a_document_keeps_the_utf8_mark_that_its_offsets_count():
    assert decode(b"\xef\xbb\xbfa", "a", keep_mark=True) == "\ufeffa"


def test_utf8_that_is_cut_inside_a_character_is_not_taken_for_another_encoding(caplog):
    assert decode("déjà é".encode()[:-1], "a") == "déjà \ufffd"
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        ("押金会在七个工作日内退还。", "gbk"),
        ("保証金は七営業日以内に返金されます。", "cp932"),
        ("Kaucję zwracamy w ciągu tygodnia, jeżeli pokój jest posprzątany.", "cp1250"),
        ("Zálohu vrátíme během týdne, pokud je pokoj v pořádku a klíče předány.", "cp1250"),
        ("Add ½ cup of water.", "cp1252"),
        ("It’s 50 µg at 20 °C.", "cp1252"),
    ],
)
@pytest.mark.parametrize("before", ["", "An opening in plain English.\n" * 10_000], ids=["alone", "far in"])
def test_older_encodings_keep_their_letters(before, text, encoding, caplog):
    assert decode((before + text).encode(encoding), "a")[len(before) :] == text
    assert "a guess" in caplog.text


def test_an_english_price_list_is_not_taken_for_another_language():
    text = "".join(f"Room {n},£{n}0 a night\n" for n in range(1, 9))
    assert decode(text.encode("cp1252"), "a") == text


def test_one_bad_byte_does_not_garble_a_utf8_file():
    assert decode("déjà ".encode() * 9 + b"\xe9", "a") == "déjà " * 9 + "\ufffd"


def test_a_named_encoding_is_never_second_guessed():
    assert decode(RUSSIAN.encode("cp1251"), "a", "cp1252") == RUSSIAN.encode("cp1251").decode("cp1252")


@pytest.mark.parametrize(("text", "encoding"), [(RUSSIAN, "windows-1251"), ("5 €", "iso-8859-15"), ("안녕", "euc-kr")])
def test_a_page_may_declare_its_encoding(text, encoding, caplog):
    page = f'<meta charset="{encoding}"><p>{text}'
    assert decode(page.encode(encoding), "a.html") == page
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
