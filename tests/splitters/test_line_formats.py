"""reStructuredText and AsciiDoc, and the laws of every format that is read by lines."""

from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import splitters
from benchmarks.formats import MODES, broken_laws
from splitters.formats.by_lines import READERS
from splitters.options import SplitOptions


def read(text, suffix):
    return splitters.split(dedent(text), source=f"a.{suffix}")


def said(text, suffix):
    return [(one.kind, one.plain) for one in read(text, suffix) if not one.pointer]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "====\nPool\n====\n\nFees\n====\n\nDay\n---\n\nFour.\n\nRules\n=====\n\nWalk.\n"),
        ("adoc", "= Pool\n:toc:\n\n== Fees\n\n[[day]]\n=== Day\n\nFour.\n\n== Rules ==\n\nWalk.\n"),
        ("adoc", "Pool\n====\n\nFees\n----\n\nDay\n~~~\n\nFour.\n\nRules\n-----\n\nWalk.\n"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_titles_make_the_heading_path(suffix, text, line_end):
    blocks = splitters.split("\ufeff" + text.replace("\n", line_end), source=f"a.{suffix}")
    assert [one.heading for one in blocks if not one.pointer] == ["Pool > Fees > Day", "Pool > Rules"]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "Run this::\n\n  swim\n  ====\n\nDone.\n"),
        ("rst", "Run this:\n\n.. code-block:: sh\n   :linenos:\n\n   swim\n   ====\n\nDone.\n"),
        ("adoc", "Run this:\n\n[source,sh]\n----\nswim\n====\n----\n\nDone.\n"),
    ],
)
def test_code_makes_no_heading_and_follows_its_lead_in(suffix, text):
    [code] = [one for one in read(text, suffix) if one.kind == "code"]
    assert (code.plain.split(), code.lead) == (["swim", "===="], "Run this:")
    assert {one.heading for one in read(text, suffix)} == {None}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "+------+-----+\n| Boat | Fee |\n+======+=====+\n| Red  | 4   |\n| punt |     |\n+------+-----+\n"),
        ("rst", "========  ===\nBoat      Fee\n========  ===\nRed punt  4\n========  ===\n"),
        ("rst", ".. list-table::\n   :header-rows: 1\n\n   * - Boat\n     - Fee\n   * - Red\n       punt\n     - 4\n"),
        ("rst", '.. csv-table::\n   :header: "Boat", "Fee"\n\n   "Red punt", 4\n'),
        ("adoc", "|===\n|Boat |Fee\n\n|Red *punt*\n|4\n|===\n"),
        ("adoc", '[cols="2*",options="header"]\n|===\n|Boat\n|Fee\n|Red punt |4\n|===\n'),
        ("adoc", ",===\nBoat,Fee\n\nRed punt,4\n,===\n"),
    ],
)
def test_a_row_is_read_with_its_column_names(suffix, text):
    assert said(text, suffix) == [("row", "Boat: Red punt; Fee: 4")]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "See **the** ``a*b`` :ref:`rules <r>` at `our site <https://example.org>`_ [1]_."),
        ("adoc", ":who: our\n\nSee *the* `a*b` <<r,rules>> at https://example.org[{who} site]."),
    ],
)
def test_inline_markup_is_not_read(suffix, text):
    block = read(text, suffix)[-1]
    assert (block.plain, block.url) == ("See the a*b rules at our site.", "https://example.org")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "Boats\n   Hired by the hour.\n\n   - Punts\n\n     - Poles are free.\n"),
        ("adoc", "Boats::\nHired by the hour.\n* Punts\n** Poles are free.\n"),
    ],
)
def test_an_item_is_read_under_its_term_and_the_items_above_it(suffix, text):
    context = read(text, suffix)[-1].context
    assert context.startswith("Boats") and context.endswith("Punts\nPoles are free.")


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", ".. a remark\n   goes on\n\n.. _target:\n\n.. include:: other.rst\n\n.. note:: Walk.\n"),
        ("adoc", "// a remark\n\n////\ngoes on\n////\n\ninclude::other.adoc[]\n\nNote: Walk.\n"),
    ],
)
def test_comments_and_instructions_say_nothing(suffix, text):
    assert said(text, suffix) == [("paragraph", "Note: Walk.")]


def test_an_initial_does_not_start_an_item():
    assert said("A. Smith wrote\nthe rules.\n", "rst") == [("paragraph", "A. Smith wrote the rules.")]


PIECES = [
    *["\n", "\n\n", "\r\n", "\r", " ", "   ", "\t", "\f", "\ufeff", "\xa0", "\u2028", "\x1a", "\x1f", "\ud800"],
    *["word ", "It works. ", "4", ",", ";", '"', "|", "sep=;\n", "aB3" * 70, "- ", "* ", "1. ", "::", "`", "*", "_"],
    *["====\n", "----\n", "== ", ".. ", ".. note:: ", ".. code:: ", ".. list-table::\n", ".. csv-table::\n", ">>> "],
    *["+--+--+\n", "| a | b |\n", "== ==\n", "|===\n", ",===\n", "2+|", ".2+|", "[cols=2]\n", "+\n", "//", ":a: "],
]


@settings(max_examples=800)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.builds(
        SplitOptions,
        input_format=st.sampled_from(list(READERS)),
        split=st.sampled_from(MODES),
        granularity=st.sampled_from(["block", "sentence"]),
        max_block_chars=st.sampled_from([1500, 7]),
        merge=st.sampled_from([0, 60]),
    ),
)
def test_blocks_are_ordered_exact_slices_and_nothing_is_lost(text, options):
    assert list(broken_laws(text, options)) == []


@pytest.mark.parametrize("byline", ["", "Jo Bloggs <jo@example.org>\n", "Jo Bloggs\nv1.2, 2031-05-04\n"])
def test_the_attributes_of_an_asciidoc_header_count_after_its_author_and_revision(byline):
    blocks = read(f"= Guide\n{byline}:toc:\n:product: Kestrel\n\n== Get {{product}}\n\n{{product}} is free.\n", "adoc")
    assert blocks[-1].context == "Guide > Get Kestrel\nKestrel is free."
    assert not any(":toc:" in block.plain for block in blocks if not block.pointer)


def test_a_page_source_that_sphinx_published_is_restructuredtext():
    text = ".. _fees:\n\nFees\n~~~~\n\nSee :ref:`the rates <rates>`.\n"
    assert said(text, "rst.txt") == said(text, "rst") == [("paragraph", "See the rates.")]
