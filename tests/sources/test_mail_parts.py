"""A message's own words, those that it only carries, and its files."""

import gzip
import json

import pytest

from ranker.sources.formats import FORMATS
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters.options import SplitOptions
from tests.sources.test_mail import letter

FIELDS = ["From: Hall <hall@example.com>", "Sent: Monday, 2 March 2026 09:12", "To: Office", "Subject: Marquee"]
HEADER = "\n".join(FIELDS)
TAGGED = "<br>".join(f"<b>{one.replace('<', '&lt;').replace(':', ':</b>', 1)}" for one in FIELDS)


def read(message, **options):
    return read_bytes(bytes(message), "a.eml", SplitOptions(), ReadOptions(**options))


def carrying(*files):
    message = letter("See the files.", "Quote")
    for name, content in files:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


@pytest.mark.parametrize(
    ("subtype", "between"),
    [
        ("plain", f"\n\n-----Original Message-----\n{HEADER}\n\n"),
        ("plain", f"\n{'_' * 32}\n{HEADER}\n\n"),
        ("plain", f"\n{HEADER}\n\n"),
        ("plain", "\n\nVon: Hall\nGesendet: Montag, 2. März 2026 09:12\nAn: Büro\nBetreff: Zelt\n\n"),
        ("html", "<div>On Monday, 2 March 2026, 09:12:00 GMT, Hall &lt;hall@example.com&gt; wrote:</div><p>"),
        ("html", f'<hr><div id="divRplyFwdMsg">{TAGGED}</div><p>'),
    ],
)
def test_the_message_under_a_reply_is_a_quote_of_its_sender(subtype, between):
    _, _, own, *_, earlier = read(letter(f"It now costs 780.{between}It costs 600.", subtype=subtype)).blocks
    assert (own.text, own.kind, own.lead) == ("It now costs 780.", "paragraph", None)
    assert (earlier.text, earlier.kind) == ("It costs 600.", "quote")
    assert earlier.lead.partition("\n")[0] == "Quoted from an earlier message by Hall:"


def test_tildes_typed_after_a_word_strike_nothing():
    assert read(letter("Thanks~~see you at ten~~")).blocks[-1].plain == "Thanks~~see you at ten~~"


def test_a_reply_below_a_marked_quote_is_the_senders_own():
    quoted = "".join(f"> {line}\n" for line in [*FIELDS, "", "It costs 600."])
    *_, earlier, own = read(letter(f"{quoted}\nIt now costs 780.")).blocks
    assert earlier.lead == "Quoted from an earlier message by Hall:"
    assert (own.kind, own.lead) == ("paragraph", None)


def test_a_booking_is_no_earlier_message():
    assert read(letter("From: Leeds\nTo: York\nDate: 3 May 09:12\n\nBring a ticket.")).blocks[-1].kind == "paragraph"


def test_what_the_page_strikes_out_is_marked_though_the_plain_form_shows_it_standing():
    message = letter("It costs 600 780.")
    message.add_alternative("<p>It costs <s>600</s> 780.<p><input type=checkbox> Paid", subtype="html")
    assert [(one.text, one.plain) for one in read(message).blocks[-2:]] == [
        ("It costs ~~600~~ 780.", "It costs 780."),
        ("☐ Paid", "It is not true that Paid"),
    ]


def test_each_file_is_read_in_its_own_format_under_its_name():
    notebook = b'{"cells": [{"cell_type": "code", "source": "total()"}]}'
    files = [("terms.md.gz", gzip.compress(b"# Term\n\n1. Ninety **days**")), ("fees.csv", b"Boat,Fee\nSkiff,4")]
    document = read(carrying(*files, ("sums.ipynb", notebook), ("old.eml", bytes(letter("Before.", "Old")))))
    assert [(one.plain, one.heading, one.place) for one in document.blocks[3:] if not one.pointer] == [
        ("1. Ninety days", "Quote > terms.md.gz > Term", "attachment terms.md.gz, item 1"),
        ("Boat: Skiff; Fee: 4", "Quote > fees.csv", "attachment fees.csv"),
        ("total()", "Quote > sums.ipynb", "attachment sums.ipynb, cell 1"),
        ("From: Café <cafe@example.org>", "Quote > Old", None),
        ("Before.", "Quote > Old", None),
    ]
    assert document.unread == ()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("plan.dwg", b"\x00\x01\x02" * 50, "is not text"),
        ("all.zip", b"PK\x03\x04", "unpack it"),
        ("bomb.txt.gz", gzip.compress(b"word " * 9000), "--maxDocumentBytes"),
        ("long.txt.gz", gzip.compress(b"word " * 900), "--maxDocumentBytes"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_costs_no_other(name, content, reason):
    document = read(carrying((name, content), ("b.txt", b"Still here.")), max_document_bytes=5000)
    [unread] = document.unread
    assert f"the attachment {name} of a.eml" in unread.reason
    assert reason in unread.reason
    assert document.blocks[-1].text == "Still here."


def test_files_inside_files_end_at_a_depth():
    message = letter("The core.")
    for _ in range(11):
        message = carrying(("inner.eml", bytes(message)))
    document = read(message)
    assert ["messages deep" in one.reason for one in document.unread] == [True]
    assert not any("core" in block.text for block in document.blocks)


def test_an_index_of_the_last_release_reads_these_formats_again():
    released = {"markdown": 4, "html": 4, "text": 3, "csv": 2, "tsv": 2, "rst": 2, "asciidoc": 3, "epub": 2, "mail": 3}
    assert [name for name, version in released.items() if FORMATS[name].version <= version] == []
    assert f"pdf {FORMATS['pdf'].version}" in FORMATS["mail"].versions


def test_a_passage_that_opens_with_a_files_name_is_placed_only_in_what_it_holds():
    cells = [{"cell_type": "markdown", "source": source} for source in ("Rain fell.", "# Wind\n\nNone.")]
    message = carrying(("weather.ipynb", json.dumps({"cells": cells}).encode()))
    *_, rain, _ = read_bytes(bytes(message), "a.eml", SplitOptions(merge=100), ReadOptions()).blocks
    assert (rain.text, rain.place) == ("weather.ipynb\n\nRain fell.", "attachment weather.ipynb, cell 1")
