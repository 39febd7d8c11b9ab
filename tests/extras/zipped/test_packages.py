"""What holds for every zipped format."""

import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.reading import read_bytes
from splitters.options import SplitOptions
from tests.extras.zipped.files import deck, epub, members, odt, saved, workbook, zipped
from tests.sources.files import blocks, said

FILES = {
    "xlsx": saved(workbook(["Walk slowly."])),
    "pptx": saved(deck(("Rules", "Walk slowly."))),
    "odt": odt('<text:h text:outline-level="1">Rules</text:h><text:p>Walk slowly.</text:p>'),
    "epub": epub({"Rules": "<p>Walk slowly.</p>"}),
}
each_format = pytest.mark.parametrize("suffix", FILES)


def changed(suffix, change):
    """Return the file with a change to the member that holds its words."""
    return zipped({name: change(one) if b"Walk" in one else one for name, one in members(FILES[suffix]).items()})


@each_format
@pytest.mark.parametrize("name", [None, "download", "a.docx"])
def test_the_content_tells_the_format(suffix, name):
    assert said(FILES[suffix], name) == ["Walk slowly."]


@each_format
def test_the_size_limit_holds_after_unpacking_and_pictures_do_not_count(suffix):
    def read(data):
        return read_bytes(data, f"a.{suffix}", SplitOptions(), ReadOptions(max_document_bytes=2**20))

    assert read(zipped(members(FILES[suffix]) | {"media/sky.bmp": bytes(2**21)})).blocks
    with pytest.raises(InputError, match="decompressed, is larger than the limit of 1 MiB"):
        read(changed(suffix, lambda content: content + b" " * 2**21))


REPEATED = (
    '<table:table><table:table-row table:number-rows-repeated="500">'
    '<table:table-cell table:number-columns-repeated="100"/></table:table-row></table:table>'
)


@pytest.mark.parametrize("data", [saved(workbook(*[["word " * 2000]] * 200)), odt(REPEATED)], ids=["xlsx", "odt"])
def test_what_is_stored_once_counts_for_each_cell_that_shows_it(data):
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        read_bytes(data, None, SplitOptions(), ReadOptions(max_document_bytes=2**20))


@each_format
@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: b"<html>Please log in.</html>", "damaged"),
        (lambda data: zipped({"readme.txt": "Hello"}), "damaged"),
        (lambda data: re.sub(rb"(?s)(PK\x01\x02....)\x00", b"\\1\x01", data), "encrypted"),
        (lambda data: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted"),
    ],
    ids=["cut", "empty", "page", "other zip", "zip password", "office password"],
)
def test_a_file_that_cannot_be_opened_gets_one_sentence(suffix, spoil, fault):
    with pytest.raises(InputError, match=rf"^a\.{suffix} is {fault}[^;\n]*; [^;\n]+$"):
        blocks(spoil(FILES[suffix]), f"a.{suffix}")


def test_an_opendocument_with_a_password_says_so():
    data = odt("", **{"META-INF/manifest.xml": "<m:manifest><m:encryption-data/></m:manifest>"})
    with pytest.raises(InputError, match=r"^a\.odt is encrypted; "):
        blocks(data, "a.odt")


@pytest.mark.parametrize("suffix", ["xlsx", "pptx", "odt"])
def test_a_broken_part_is_never_passed_over_in_silence(suffix):
    with pytest.raises(InputError, match="damaged"):
        blocks(changed(suffix, lambda content: content[:-30]), f"a.{suffix}")


@each_format
@settings(max_examples=40)
@given(st.data())
def test_any_change_to_a_value_gives_blocks_or_an_input_error(suffix, data):
    parts = members(FILES[suffix])
    name = data.draw(st.sampled_from([one for one in parts if not re.search("Layout|theme|docProps|print|mime", one)]))
    pieces = re.split(rb'((?<==")[^"]*+)', parts[name])
    pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(st.sampled_from([b"", b"-1", b"9" * 30, b"../x"]))
    with contextlib.suppress(InputError):
        blocks(zipped(parts | {name: b"".join(pieces)}), f"a.{suffix}")
