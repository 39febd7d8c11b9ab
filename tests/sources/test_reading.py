import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import splitters
from ranker.base.errors import InputError
from ranker.base.json_values import dumps
from ranker.sources.loading import load
from ranker.sources.options import ReadOptions
from ranker.sources.reading import extracted_text, read_bytes, read_file
from splitters.options import SplitOptions

PAYLOAD = json.dumps({"rows": [{"sku": f"zq{n}", "cents": n} for n in range(200)]})
ARRAY = '[{"id": "a", "text": "Tea \\u00e9.", "ok": true, "n": -1.5}, "Milk."]'


def read(data, name=None, **options):
    return read_bytes(data.encode() if isinstance(data, str) else data, name, SplitOptions(**options), ReadOptions())


def loaded(source, **options):
    (document,) = load(source, SplitOptions(**options), ReadOptions())
    return document


@pytest.mark.parametrize(
    "data",
    [
        ARRAY,
        "\ufeff\r\n  " + ARRAY + "\r\n",
        ARRAY.encode("utf-16"),
        gzip.compress(ARRAY.encode()),
        '{"id": "a", "text": "Tea é."}\n{"text": "Milk."}',
        '\ufeff\r\n{"id": "a", "text": "Tea é."}\r\n\r\n"Milk."\r\n',
        '{"id": "a", "text": "Tea é."}\r{"text": "Milk."}\r'.encode("cp1252"),
    ],
)
def test_arrays_and_json_lines_are_blocks(data):
    assert [(block.id, block.text) for block in read(data).blocks] == [("a", "Tea é."), ("b1", "Milk.")]


@pytest.mark.parametrize(
    "text",
    [
        "[Home](/) is where it starts.",
        "[1] See the appendix.",
        "[ ] buy milk",
        "[[Wiki link]] and more",
        '["Quoted title"](a.md) is a link.',
        '["a", "b"] is a list.',
        "[2031-02-03 10:00] started",
        '{"text": "a"} is what to send.',
        '{"text": "a"}\n\nThat is what to send.',
    ],
)
def test_text_that_only_starts_like_json_is_text(text):
    assert [block.text for block in read(text).blocks] == text.split("\n\n")


@pytest.mark.parametrize("array", [ARRAY, '["Tea \\u00e9.", "Milk."]'])
def test_an_array_cut_anywhere_is_an_error(array):
    for end in range(1, len(array)):
        with pytest.raises(InputError, match="cut short"):
            read(array[:end])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('["a", "b",]', "malformed"),
        ("[{'text': 'a'}]", "malformed"),
        ('["a", 3]', "block 2 is a number"),
        ('[{"body": "a"}]', 'block 1 has no "text" .it has body'),
        ('[{"text": null}]', '"text" is null'),
        ('[{"text": "a", "id": [1]}]', "the id is a list"),
        ('[{"text": "a", "id": 1}, {"text": "b", "id": "1"}]', "block 2: the duplicate id '1' is also that of block 1"),
        ('{"text": "a"}\n\n{"text": "b"', "line 3: the JSON is cut short"),
        ('[{"text": "a", "deep": ' + "[" * 300 + "]" * 300 + "}]", "--maxJsonDepth"),
    ],
)
def test_malformed_blocks_name_their_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_json_file_inside_a_markdown_fence_is_not_taken_for_a_code_block():
    with pytest.raises(InputError, match=r"blocks\.json: the JSON is malformed at column 1"):
        read(f"```json\n{ARRAY}\n```", "blocks.json")


def test_the_format_can_be_named():
    assert read('["a"]', input_format="markdown").blocks[0].text == '["a"]'
    assert read('"a"\n"b"', input_format="blocks").blocks[1].text == "b"


def test_a_callers_fields_come_back_untouched():
    row = '{"id":1.10,"text":" a \\ud800 ","start":"noon","big":18446744073709551616}'
    assert dumps(read(f"[{row}]").blocks[0].to_dict()).decode() == row


def test_ids_need_be_unique_only_within_a_source():
    assert len(loaded([{"id": 1, "text": "a", "source": "x"}, {"id": 1, "text": "b", "source": "y"}]).blocks) == 2


def test_a_callers_blocks_are_filtered_but_never_cut():
    long = "Tea is served. " * 200
    document = loaded([PAYLOAD, long])
    assert [(block.id, block.text) for block in document.blocks] == [("b1", long)]
    assert [(span.id, span.start) for span in document.skipped] == [("b0", None)]
    assert len(loaded([PAYLOAD], keep_machine_data=True).blocks) == 1


def test_a_callers_blocks_can_be_read_by_sentence():
    second = loaded([{"id": 7, "text": "Tea is hot. Milk is cold.", "lang": "en"}], granularity="sentence").blocks[1]
    wanted = {"id": "7.s1", "text": "Milk is cold.", "sentence": 1, "sentenceOffset": 12, "lang": "en"}
    assert second.to_dict().items() >= wanted.items()


def test_blocks_from_splitting_are_kept_as_they_are():
    blocks = splitters.split("# Tea\n\nIt is hot.")
    assert list(loaded(blocks).blocks) == blocks


def test_a_string_is_never_a_path_or_json():
    assert [loaded(text).blocks[0].text for text in ("README.md", '["a"]')] == ["README.md", '["a"]']


@pytest.mark.parametrize("source", [None, 3, b"a", {"text": "a"}, ["a", Path("a.md")]])
def test_other_sources_are_refused(source):
    with pytest.raises(InputError, match="give"):
        loaded(source)


def test_the_size_limit_holds_for_files_strings_and_after_decompression(tmp_path):
    options = SplitOptions(), ReadOptions(max_document_bytes=100)
    (tmp_path / "a").write_text("a" * 101)
    assert read_bytes(b"a" * 100, None, *options).blocks
    for attempt in (
        lambda: read_file(tmp_path / "a", *options),
        lambda: read_bytes(gzip.compress(b"a" * 101), None, *options),
        lambda: list(load("é" * 51, *options)),
    ):
        with pytest.raises(InputError, match="limit of 100 bytes"):
            attempt()


PIECES = [
    b"[",
    b"]",
    b'{"text":',
    b"}",
    b'"a"',
    b",",
    b"\n",
    b"\xff\xfe",
    b"\xef\xbb\xbf",
    b"\0",
    b"\xe9",
    b"# a",
    b"1",
]


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=12).map(b"".join))
def test_any_bytes_give_exact_slices_or_an_input_error(data):
    try:
        document = read(data)
    except InputError as error:
        assert "standard input" in str(error)
        return
    text = extracted_text(data, None, SplitOptions(), ReadOptions())
    assert all(text[block.start : block.end] == block.text for block in document.blocks if block.fields is None)


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [(rb"{\rtf1\ansi Tea}", "a.doc", "is RTF"), (b"MIME-Version: 1.0", "a.mhtml", "is a web archive")],
)
def test_a_format_that_only_looks_like_text_is_refused(data, name, message):
    with pytest.raises(InputError, match=message):
        read_bytes(data, name, SplitOptions(), ReadOptions())
