import io
import json
import subprocess
import sys
import zlib

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranker.base.errors import InputError
from tests.extras.pdf.files import PICTURE, PROSE, answers, blocks, lines, pdf, picture_of, text, unread

PAGES = (
    text(740, "Inn guide", size=20)
    + text(700, "Deposits", size=14)
    + lines(680, ["A deposit is taken when you book, and", "it is held until you leave. It is refund-"])
    + lines(656, ["able at the café.", "Cash is not taken."], step=24),
    b"",
    text(740, "Pets", size=14) + lines(720, ["Dogs stay free.", "• Bring a lead", "• Bring a bowl"]),
)
GUIDE = pdf(*PAGES)


def test_a_pdf_gives_paragraphs_with_their_pages_and_headings():
    wrapped = "A deposit is taken when you book, and it is held until you leave. It is refundable at the café."
    assert [(block.page, block.heading, block.kind, block.plain) for block in answers(*PAGES)] == [
        (1, "Inn guide > Deposits", "paragraph", wrapped),
        (1, "Inn guide > Deposits", "paragraph", "Cash is not taken."),
        (3, "Inn guide > Pets", "paragraph", "Dogs stay free."),
        (3, "Inn guide > Pets", "item", "Bring a lead"),
        (3, "Inn guide > Pets", "item", "Bring a bowl"),
    ]


def test_the_command_prints_the_text_that_offsets_refer_to(cli):
    extracted = cli("split", "--extractedText", stdin=GUIDE).stdout
    best = json.loads(cli("rank", "Can dogs stay?", stdin=GUIDE).stdout)["blocks"][0]
    assert (extracted[best["start"] : best["end"]], best["page"]) == ("Dogs stay free.", 3)
    assert extracted.count("\f") == 3


def test_a_sentence_has_the_page_that_it_starts_on():
    first = lines(84, ["The ferry leaves from the north quay every hour. The last one of the day goes at"])
    second = lines(
        720, ["nine, and waits for the train if that is late. Bicycles travel free on every one", "of them."]
    )
    found = blocks(pdf(first, second), split={"granularity": "sentence"})
    assert [(block.block, block.page) for block in found] == [("b0", 1), ("b0", 1), ("b0", 2)]


@pytest.mark.parametrize(
    "words", ["# 5*3*2 is <b>30</b>", "> a_b _c_ [d](e) &amp; `f`", "100%% of %%it%% | \\* ~g~", "---", "[^1]: note"]
)
def test_what_looks_like_markup_is_text(words):
    assert [(block.text, block.plain) for block in blocks(pdf(text(700, words)))] == [(words, words)]


def test_a_scan_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="probably scanned; give --ocr"):
        blocks(pdf(PICTURE))


def test_scanned_pages_among_others_are_named():
    assert unread(text(700, "Cover."), PICTURE, b"", PICTURE + text(20, "Exhibit stamp"), *[PICTURE] * 12) == [
        "a.pdf has pages that look scanned and were not read (2, 4-16); give --ocr eng, or their language"
    ]


FILING = "Case 1:26-cv-01234-ABC   Document 12-3   Filed 01/02/26   Page 3 of 10   PageID 123"


@pytest.mark.parametrize(
    ("scale", "typed"),
    [(1, text(770, FILING)), (0.7, text(30, "2", x=300)), (1, text(400, FILING)), (0.7, text(690, "Exhibit A"))],
    ids=["filing stamp", "page number", "stamp across it", "title"],
)
def test_a_scan_that_carries_a_few_typed_words_is_named(scale, typed):
    assert "not read (2)" in unread(text(700, "Cover."), picture_of(lines(680, PROSE * 4), scale) + typed)[0]


@pytest.mark.parametrize(
    "page",
    [
        b"",
        text(30, "2", x=300),
        picture_of(b""),
        PICTURE + text(500, "Annual report", size=30),
        picture_of(lines(680, PROSE)) + b"3 Tr " + lines(680, PROSE),
    ],
    ids=["blank", "page number", "blank scan", "title on a photograph", "recognised scan"],
)
def test_a_page_that_shows_no_more_than_was_read_is_not_named(page):
    assert unread(text(700, "Cover."), page) == []


def test_a_form_that_scripts_lay_out_is_named():
    found = unread(text(700, "Please wait."), catalog_entries=b"/NeedsRendering true/AcroForm<</Fields[]/XFA[]>>")
    assert found == ["a.pdf is a dynamic XFA form, whose content was not read; print it to a new PDF"]


def encrypted(password):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(GUIDE))
    writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_a_password_that_only_guards_changes_is_no_obstacle(caplog):
    assert blocks(encrypted("")) == blocks(GUIDE)
    assert not caplog.text


def spoilt(data, page):
    stream = zlib.compress(page)
    return data.replace(stream, stream[:2] + b"\xff" * (len(stream) - 2))


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (encrypted("secret"), "is an encrypted PDF; save a copy without its password"),
        (GUIDE[:60], "is damaged or is not a PDF; fetch or export it again"),
        (b"", "is damaged or is not a PDF; fetch or export it again"),
        (spoilt(pdf(PAGES[0]), PAGES[0]), "is damaged or is not a PDF; fetch or export it again"),
    ],
    ids=["password", "cut", "empty", "spoilt"],
)
def test_a_file_that_cannot_be_read_gets_one_sentence(cli, tmp_path, data, complaint):
    (tmp_path / "a.pdf").write_bytes(data)
    done = cli("split", "a.pdf", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert f"a.pdf {complaint}" in done.stderr


def test_a_damaged_page_is_named_and_the_rest_is_read(caplog):
    assert {block.page for block in blocks(spoilt(pdf(PAGES[0], PAGES[2]), PAGES[0]))} == {2}
    assert "damaged pages that were not read (1)" in caplog.text


@settings(max_examples=60)
@given(st.integers(0, len(GUIDE)), st.integers(0, 40), st.binary(max_size=8))
def test_any_damage_gives_blocks_or_a_message(at, length, filling):
    try:
        assert blocks(GUIDE[:at] + filling + GUIDE[at + length :], "a.pdf")
    except InputError as error:
        assert str(error).startswith("a.pdf ")


def test_the_size_limit_holds_after_decompression():
    with pytest.raises(InputError, match="decompressed, is larger than the limit of 1 MiB"):
        blocks(pdf(b" " * 2_000_000), max_document_bytes=2**20)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"\[documents\]"):
        blocks(GUIDE)


FORKING = """
import os, signal, sys, threading
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text
from splitters.options import SplitOptions

data = sys.stdin.buffer.read()
read = lambda: extracted_text(data, "a.pdf", SplitOptions(), ReadOptions())
wanted, stop, seen = read(), threading.Event(), set()

def keep_reading():
    while not stop.is_set():
        seen.add(read())

(thread := threading.Thread(target=keep_reading)).start()
for _ in range(12):
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(read() != wanted)
    if status := os.waitpid(child, 0)[1]:
        break
stop.set()
thread.join()
print(status, seen == {wanted})
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks with threads running")
def test_a_child_that_was_forked_during_a_read_can_read_too():
    data = pdf(
        *(lines(760, [f"Entry {page} {n} of the log is written out here." for n in range(50)]) for page in "abc")
    )
    assert subprocess.run([sys.executable, "-c", FORKING], input=data, capture_output=True).stdout == b"0 True\n"
