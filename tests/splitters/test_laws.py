"""Promises that hold for any text."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import splitters
from benchmarks.formats import MODES, broken_laws
from benchmarks.stress import INPUTS
from splitters.assemble import given_block, split_document
from splitters.options import SplitOptions

PIECES = [
    *["\n", "\n\n", "\r\n", "\r", " ", "\t", "    ", "\f", "\0", "\ufeff", "\xa0", "\u2028", "\ud800"],
    *["# ", "- ", "1. ", "> ", "```", "---\n", "===", "|", "|a|b|\n|-|-|\n", "[", "]", "](u)", "**", "`", "\\"],
    *["[a]: /u\n", "[^1]: ", ":::tip T\n", ":::\n", '!!! note "T"\n\n    ', "import A from 'a'\n", "{/*", "*/}"],
    *['<Tab label="x">\n', "</Tab>\n", "<!--", "-->", "<script>", "</script>", "<p>", "</p>", "<h2>", "<li>", "<"],
    *["<table><tr><td>", "<td>", "</table>", "<pre>", "<br>", '<a href="u">', "</a>", "&amp;", "<nav>", "<svg>"],
    *["word ", "It works. ", "Dr. ", "好。", "é", "🧺", '"', "(", "?", "aB3" * 70, "data:a/b," + "x" * 120],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)
options = st.builds(
    SplitOptions,
    split=st.sampled_from(MODES),
    granularity=st.sampled_from(["block", "sentence"]),
    max_block_chars=st.sampled_from([1500, 40, 7, 1]),
    keep_machine_data=st.booleans(),
    input_format=st.sampled_from(["auto", "markdown", "html", "text"]),
    merge=st.sampled_from([0, 0, 60]),
)


def squeezed(text):
    return "".join(text.split())


@settings(max_examples=600)
@given(texts, options)
def test_blocks_are_ordered_exact_slices_and_nothing_is_lost(text, options):
    assert list(broken_laws(text, options)) == []


def test_the_laws_notice_a_lost_block(monkeypatch):
    real = split_document("One.\n\nTwo.", SplitOptions())
    monkeypatch.setattr("benchmarks.formats.split_document", lambda *_, **__: type(real)(real.blocks[:1]))
    assert list(broken_laws("One.\n\nTwo.", SplitOptions())) == ["text is lost at 6: 'Two.'"]


@settings(max_examples=200)
@given(texts, st.sampled_from(MODES), st.sampled_from(["markdown", "html", "text"]))
def test_sentences_leave_out_only_white_space(text, mode, input_format):
    blocks = splitters.split(text, split=mode, input_format=input_format)
    for block in [*blocks, given_block(text, id="given", fields={})]:
        parts = splitters.sentences(block)
        assert squeezed("".join(part.text for part in parts)) == squeezed(block.text)
        for index, part in enumerate(parts):
            assert (part.id, part.block, part.offset) == (f"{block.id}.s{index}", block.id, block.start)
            assert block.text[part.sentence_offset :].startswith(part.text)


@settings(max_examples=200)
@given(texts, st.sampled_from(["\r\n", "\r"]), st.sampled_from(["", "\ufeff"]))
def test_line_ends_and_a_byte_order_mark_change_no_reading(text, line_end, mark):
    text = re.sub("[\r\ufeff]|aB3", "", text)

    def reading(source):
        blocks = splitters.split(source, input_format="markdown")
        return [(one.kind, one.plain.split(), one.heading, one.url, one.line, one.key) for one in blocks]

    assert reading(mark + text.replace("\n", line_end)) == reading(text)


@pytest.mark.parametrize("name", [name for name in INPUTS if len(INPUTS[name](1)) < 50_000])
def test_stress_inputs_keep_the_laws(name):
    assert list(broken_laws(INPUTS[name](1)[:8000], SplitOptions(granularity="sentence"))) == []


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ('<Tab label="a">\n<table>\n---\n\n:::\n\n- {"a":1,"b":2,"c":\n\t<nav>\n===\n', {"merge": 60}),
        ("!" * 200_000, {"granularity": "sentence"}),
        ("<" + "`" * 200_000, {}),
        ("> <!-- a\n>\n" * 3000 + "\nEnd.", {}),
        ("<p>&#" + "9" * 5000 + ";</p>", {}),
        ("<p><rt>one</p><p><ruby><rt>two</ruby></p>", {}),
        ("= " * 100_000 + "=\n" + "a\n" * 2000, {"input_format": "rst"}),
    ],
    ids=["tags between passages", "stops", "backticks", "comments in a quote", "long number", "ruby", "wide rule"],
)
def test_past_findings(text, changes):
    assert list(broken_laws(text, SplitOptions(**changes))) == []


def test_threads_get_the_same_sentences():
    documents = [f"Dr. No met *Mr. {number}* at 5 p.m. today. Was it late? No. " * 3 for number in range(60)]

    def sentences(text):
        return splitters.split(text, granularity="sentence")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sentences, documents)) == list(map(sentences, documents))
