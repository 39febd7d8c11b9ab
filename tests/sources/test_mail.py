from email.message import EmailMessage

import pytest

from ranker.base.errors import InputError
from tests.sources.files import blocks, said

BODY = "The café is booked for Thursday evening, and the kitchen has confirmed that the menu will cost €24 a head."


def letter(body=BODY, subject="Dîner", **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Café <cafe@example.org>", subject
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("name", ["a.eml", None])
@pytest.mark.parametrize("charset", ["utf-8", "cp1252"])
@pytest.mark.parametrize("cte", ["quoted-printable", "base64", "8bit"])
def test_headers_and_body_are_decoded(name, charset, cte):
    assert said(bytes(letter(charset=charset, cte=cte)), name, "heading") == [
        ("From: Café <cafe@example.org>", "Dîner"),
        (BODY, "Dîner"),
    ]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
@pytest.mark.parametrize("cte", ["quoted-printable", "base64"])
def test_line_ends_and_padding_change_nothing(line_end, cte):
    assert said(bytes(letter(cte=cte)).replace(b"\n", line_end), "a.eml")[1:] == [BODY]


def test_a_file_that_is_named_as_text_keeps_its_own_offsets():
    assert blocks(bytes(letter()), "a.txt")[0].text.startswith("From: =?utf-8")


def test_a_charset_that_is_wrongly_declared_does_not_garble_the_text():
    assert said(bytes(letter(cte="8bit")).replace(b'"utf-8"', b"us-ascii"), "a.eml")[1:] == [BODY]


@pytest.mark.parametrize("plain", [BODY, "See HTML."])
def test_of_two_forms_one_is_read_and_attachments_are_named(plain):
    message = letter(plain)
    message.add_alternative(f"<html><title>Mail</title><style>p {{}}</style><p>{BODY}</p>", subtype="html")
    message.add_attachment(b"\x89PNG" * 100, "image", "png", filename="menu.png")
    assert said(bytes(message), "a.eml") == ["From: Café <cafe@example.org> Attachments: menu.png", BODY]


def test_a_forwarded_message_stands_under_the_one_that_carries_it():
    message = letter("See below.", "Fwd")
    message.add_attachment(letter())
    assert said(bytes(message), "a.eml", "heading")[-1] == (BODY, "Fwd > Dîner")


def test_quoted_lines_are_a_block_of_their_own_and_flowed_lines_are_joined():
    raw = "Subject: Re\nContent-Type: text/plain; format=flowed; delsp=yes\n\n> Is it\n> booked?\nOn Thurs \nday.\n"
    assert said(raw, "a.eml", "kind") == [("Is it booked?", "quote"), ("On Thursday.", "paragraph")]


SEALED = b"Subject: Keys\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAGCSqG\n"


def test_a_mailbox_numbers_its_messages_and_passes_over_one_that_cannot_be_read(caplog):
    messages = [b"Subject: One\n\n>From here.\n\nFrom there.\n", SEALED, b"Subject: Three\n\nLast.\n"]
    box = b"\n".join(b"From a@example.org Mon May  4 10:00:00 2026\n" + message for message in messages)
    assert said(box, "a.mbox", "place") == [
        ("From here.", "message 1"),
        ("From there.", "message 1"),
        ("Last.", "message 3"),
    ]
    assert "message 2 of a.mbox is encrypted" in caplog.text


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (SEALED, "is encrypted"),
        (b"Subject: Keys\n\n-----BEGIN PGP MESSAGE-----\nhQEMA\n", "is encrypted"),
        (bytes(range(256)), "is damaged"),
        (b"Content-Type: message/rfc822\n\n" * 2000, "has parts nested too deeply"),
    ],
    ids=["smime", "pgp", "noise", "deep"],
)
def test_a_message_that_cannot_be_read_says_why(content, fault):
    with pytest.raises(InputError, match=rf"^a\.eml {fault}[^.]*; "):
        blocks(content, "a.eml")


def test_a_message_that_is_cut_short_is_read_with_a_warning(caplog):
    message = letter()
    message.add_attachment(bytes(500), "image", "png", filename="menu.png")
    assert BODY in said(bytes(message)[:-200], "a.eml")
    assert "cut short" in caplog.text
