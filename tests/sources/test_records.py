import gzip
import io

import pytest

from ranker.base.errors import InputError
from ranker.sources.options import ReadOptions
from ranker.sources.records import read_records, stream_lines, stream_lines_or_faults
from splitters.options import SplitOptions

CORPUS = (
    '{"_id": "d1", "title": "Tides", "text": "They turn\u2028twice.\\n\\nCafés close.", "metadata": {"year": 2031}}\n'
    "\n"
    '{"id": 2, "contents": "Ferries wait.", "lang": "en"}\n'
    '{"_id": "d3", "title": "Only a title", "text": ""}'
)


def records(tmp_path, data, **options):
    path = tmp_path / "corpus.jsonl"
    path.write_bytes(data)
    return read_records(path, SplitOptions(), ReadOptions(**options))


@pytest.mark.parametrize(
    "data",
    [
        CORPUS.encode(),
        CORPUS.replace("\n", "\r\n").encode("utf-8-sig"),
        CORPUS.replace("\n", "\r").encode("utf-16"),
        CORPUS.replace("\u2028", "\\u2028").encode("cp1252"),
        gzip.compress(CORPUS.encode()),
    ],
)
def test_each_record_is_a_document_named_by_its_id(tmp_path, data):
    blocks = [block for document in records(tmp_path, data) for block in document.blocks]
    assert [(block.source, block.heading, block.text, block.metadata) for block in blocks] == [
        ("d1", "Tides", "They turn\u2028twice.", {"year": 2031}),
        ("d1", "Tides", "Cafés close.", {"year": 2031}),
        ("2", None, "Ferries wait.", {"lang": "en"}),
        ("d3", None, "Only a title", None),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"_id": "b"', "line 2: the JSON is cut short"),
        (b'{"_id": "b"}', 'line 2 has no "text"'),
        (b'{"_id": "a", "text": "b"}', "line 2: the duplicate id"),
        (b'{"text": "' + b"a" * 100 + b'"}', "line 2, is larger"),
    ],
)
def test_records_stream_up_to_a_bad_line_which_is_named(tmp_path, line, message):
    stream = records(tmp_path, b'{"_id": "a", "text": "Fine."}\n' + line, max_document_bytes=100)
    assert next(stream).blocks[0].text == "Fine."
    with pytest.raises(InputError, match=message):
        next(stream)


def test_a_job_can_read_on_past_lines_that_are_too_long_or_cannot_be_decoded():
    data = b"\n".join([b"a" * 20, b"b" * 21, b"\x81a\x8d", b"c" * 99, b"last"])
    lines = list(stream_lines_or_faults(io.BytesIO(data), "a", ReadOptions(max_document_bytes=20)))
    assert [number for number, line in lines if isinstance(line, InputError)] == [2, 3, 4]
    assert (lines[0], lines[-1]) == ((1, "a" * 20), (5, "last"))


def test_a_corpus_in_an_older_encoding_is_judged_by_more_than_its_first_line(caplog):
    lines = ["Kaucję wpłacasz.", "Należy wziąć prysznic i założyć czepek.", "Bilet kosztuje dwadzieścia złotych."]
    stream = io.BytesIO("\n".join(lines).encode("cp1250"))
    assert [line for _, line in stream_lines_or_faults(stream, "a", ReadOptions())] == lines
    assert len(caplog.messages) == 1


def test_a_line_in_another_encoding_than_the_rest_is_named_with_the_remedy():
    stream = io.BytesIO("déjà vu, déjà lu\n".encode() + "café".encode("cp1252"))
    (_, first), (_, second) = stream_lines_or_faults(stream, "a", ReadOptions())
    assert (first, str(second)) == ("déjà vu, déjà lu", "a, line 2, is not valid utf-8; give its --encoding")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_after_a_long_start_in_ascii_the_first_other_line_shows_the_encoding(encoding):
    lines = ["a" * 2**20] * 5 + ["It costs £50.", "plain", "Ein Café für Müller"]
    stream = io.BytesIO("\r\n".join(lines).encode(encoding))
    assert [line for _, line in stream_lines(stream, "a", ReadOptions())][5:] == lines[5:]
