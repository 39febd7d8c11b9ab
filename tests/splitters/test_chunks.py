"""What a store is promised of merged blocks."""

import logging
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from benchmarks.formats import MODES, broken_laws
from ranker.sources.records import record_document
from splitters import SplitError, split
from splitters.assemble import split_document
from splitters.hub import HubFiles
from splitters.options import SplitOptions
from splitters.surrogates import without_surrogates
from tests.splitters.test_laws import PIECES

WORDS = "Guests may bring two dogs, if they tell us first. "
LARGER = [WORDS, WORDS * 4, f"\n\n# {WORDS}\n\n", "\n\n## Fees\n\n", "\n\nBring:\n\n- oars\n", f"<h3>{WORDS}</h3>"]
texts = st.lists(st.sampled_from(PIECES) | st.sampled_from(LARGER), max_size=25).map("".join)


@pytest.fixture(scope="module")
def by_bytes(tmp_path_factory):
    """The hardest case: one character may take four tokens."""
    alphabet = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({token: number for number, token in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
    tokenizer.save(path := str(tmp_path_factory.mktemp("bytes") / "tokenizer.json"))
    return path


@pytest.fixture(scope="module")
def real():
    files = HubFiles("cross-encoder/ms-marco-MiniLM-L6-v2", None, logging.getLogger("splitters"))
    return str(files.cached("tokenizer.json") or files.find("tokenizer.json"))


@cache
def unbounded(path):
    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def sizes(blocks, path):
    return [len(unbounded(path).encode(without_surrogates(block.context))) for block in blocks]


@pytest.mark.parametrize("mode", MODES)
@settings(max_examples=50)
@given(
    texts,
    st.sampled_from([3, 12, 40, 120, 300]),
    st.sampled_from(["block", "sentence"]),
    st.sampled_from(["md", "html"]),
)
def test_what_is_embedded_never_passes_a_token_limit(by_bytes, mode, text, most, granularity, suffix):
    options = SplitOptions(split=mode, merge=most, tokenizer=by_bytes, granularity=granularity)
    source = f"house-rules.{suffix}"
    assert max(sizes(split_document(text, options, source=source).blocks, by_bytes), default=0) <= most
    assert list(broken_laws(text, options, source)) == []


@pytest.mark.parametrize("mode", MODES)
def test_real_documents_fit_a_real_tokenizer_with_every_word_and_heading(real, corpora, mode):
    text = (corpora / "tutorial.md").read_text("utf-8")
    chunks, blocks = split(text, split=mode, merge=64, tokenizer=real), split(text)
    assert 56 < max(sizes(chunks, real)) <= 64
    assert {chunk.heading for chunk in chunks} <= {block.heading for block in blocks}
    embedded = " ".join(chunk.context for chunk in chunks)
    prose = (block.plain for block in blocks if block.kind in ("heading", "paragraph"))
    assert [word for plain in prose for word in plain.split() if word.isalpha() and word not in embedded] == []


def test_a_long_heading_path_gives_way_from_the_outside(by_bytes):
    [chunk] = split(f"# {WORDS}\n\n## Fees\n\nTen pounds a night.", merge=32, tokenizer=by_bytes)[-1:]
    assert chunk.context.startswith("Fees\n") and chunk.anchor == "fees"


def test_a_records_title_counts_too(by_bytes):
    record = {"title": "House rules", "text": WORDS * 5}
    blocks = record_document(record, "r", "line 1", SplitOptions(merge=60, tokenizer=by_bytes)).blocks
    assert max(sizes(blocks, by_bytes)) <= 60 and {block.heading for block in blocks} == {"House rules"}


def test_a_limit_that_holds_only_special_tokens_is_refused(by_bytes):
    with pytest.raises(SplitError, match="leaves no room beside 2 special tokens"):
        split("Tea.", merge=2, tokenizer=by_bytes)


@settings(max_examples=120)
@given(texts, st.sampled_from(MODES), st.sampled_from([20, 80, 300]), st.booleans())
def test_a_heading_is_never_a_chunk_by_itself_beside_other_chunks(by_bytes, text, mode, most, in_tokens):
    headings = {block.text for block in split(text) if block.kind == "heading"}
    starts = {block.start for block in split(text) if block.kind == "heading"}
    chunks = split(text, split=mode, merge=most, tokenizer=by_bytes if in_tokens else None)
    assert len(chunks) == 1 or [one for one in chunks if one.start in starts and one.text in headings] == []


@pytest.mark.parametrize("mode", MODES)
def test_headings_join_the_text_that_follows_under_the_last_of_them(mode):
    text = "# Inn\n\n## Empty\n\n## Pets\n\nDogs stay.\n\n## Food\n\nTea.\n\n## To do"
    first, second = split(text, split=mode, merge=100)
    assert (first.text, first.anchor) == ("# Inn\n\n## Empty\n\n## Pets\n\nDogs stay.", "pets")
    assert (first.context, second.context) == ("Inn > Pets\nEmpty\nDogs stay.", "Inn > Food\nTea.\nTo do")


def test_a_paragraph_that_fits_only_without_its_heading_is_parted_at_a_sentence():
    chunks = split("# House rules\n\nDogs stay free. Cats pay a pound.", merge=40)
    assert [chunk.text for chunk in chunks] == ["# House rules\n\nDogs stay free.", "Cats pay a pound."]


def test_a_heading_that_machine_data_parts_from_its_text_is_skipped_and_still_read():
    document = split_document("# Pets\n\n<script>a(1)</script>\n\nDogs stay.", SplitOptions(merge=99))
    assert [span.reason for span in document.skipped] == ["bare heading", "script"]
    assert [block.context for block in document.blocks] == ["Pets\nDogs stay."]


def test_an_outline_with_no_text_is_kept():
    assert [block.text for block in split("# A\n## B\n# C\n## D", merge=99)] == ["# A\n## B\n# C\n## D"]
    assert [block.text for block in split("# A", merge=99)] == ["# A"]
