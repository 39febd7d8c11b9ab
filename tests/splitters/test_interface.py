"""The public names, the options and a caller's own blocks."""

import subprocess
import sys

import pytest
import snowballstemmer

import splitters
from splitters import SplitError, sentences, split
from splitters.assemble import given_block
from splitters.languages import language_code
from splitters.options import SplitOptions


def test_public_names():
    assert splitters.__all__ == ["Block", "SplitError", "sentences", "split"]


def test_importing_loads_no_parser():
    program = "import splitters, sys; print({'markdown_it', 'pysbd', 'yaml', 'tokenizers', 'ranker'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("text", ["", " \n\t", "\ufeff"])
def test_empty_text_has_no_blocks(text):
    assert split(text) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 3}, "no option 'size'"),
        ({"split": "page"}, "choose from auto"),
        ({"max_block_chars": 0}, "at least 1"),
        ({"language": "klingon"}, "ISO 639-1"),
        ({"input_format": "pdf"}, "markdown, html"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(SplitError, match=message):
        split("Text.", **options)


def test_bytes_are_refused():
    with pytest.raises(SplitError, match="decode it first"):
        split(b"Text.")


def test_languages_have_one_spelling():
    assert [SplitOptions(language=name).language for name in ("pt-BR", "German", "zh_Hans", "nb")] == [
        *("pt", "de", "zh", "no")
    ]
    stemmed = [name for name in snowballstemmer.algorithms() if "porter" not in name]
    assert len({language_code(name) for name in stemmed}) == len(stemmed)


def test_a_callers_block_is_untouched_and_read_without_markup():
    text = "  **Dogs** ride [free](u).\n\n" + "Cats too. " * 300
    block = given_block(text, id="x", fields={"heading": "Pets", "kind": "code", "context": "theirs"})
    assert block.to_dict() == {"id": "x", "text": text, "heading": "Pets", "kind": "code", "context": "theirs"}
    assert block.context.startswith("Pets\nDogs ride free.\nCats too.")


@pytest.mark.parametrize("options", [{}, {"split": "heading"}, {"merge": 40}, {"granularity": "sentence"}])
@pytest.mark.parametrize(
    "text",
    [
        "# Boats\n\nWe have these. See:\n\n- a *skiff*\n\n|Boat|Fee|\n|-|-|\n|Skiff|4|\n\nRun:\n\n```\na\nb\n```",
        "<h1>Boats</h1><p>We have:</p><ul><li>a <b>skiff</b></li></ul>",
    ],
)
def test_our_own_records_are_read_as_before(text, options):
    for block in split(text, **options):
        again = given_block(block.text, id=block.id, fields=block.to_dict() | {"context": block.context})
        assert again.context == block.context


def test_the_sentences_of_a_callers_block_keep_its_fields_and_move_its_positions():
    text = "Dogs ride free. Cats pay."
    fields = {"id": 7, "text": text, "context": "c", "start": 100, "end": 125, "shelf": [1]}
    assert sentences(given_block(text, id="7", fields=fields))[1].to_dict() == {
        "id": "7.s1",
        "text": "Cats pay.",
        "block": "7",
        "sentence": 1,
        "sentenceOffset": 16,
        "start": 116,
        "end": 125,
        "shelf": [1],
    }
    seconds = sentences(given_block(text, id="7", fields={"start": 3, "end": 9}))[1].to_dict()
    assert (seconds["start"], seconds["end"]) == (3, 9)


def test_a_source_may_be_a_path_and_other_types_are_named(tmp_path):
    assert splitters.split("One.", source=tmp_path / "a.md")[0].source == str(tmp_path / "a.md")
    with pytest.raises(splitters.SplitError, match="not int"):
        splitters.split("One.", source=1)
    with pytest.raises(splitters.SplitError, match="not str"):
        splitters.sentences("One.")
