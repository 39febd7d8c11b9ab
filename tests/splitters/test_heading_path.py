"""A heading path is a tuple, so a heading may itself hold the sign that joins the path."""

import dataclasses

import pytest

import ranker
from ranker.retrieval.sections import section
from splitters import Block, split

TEXT = "# Menus\n\n## File\n\nOpens things.\n\n## File > Export\n\nWrites a copy. It keeps the name.\n"


def test_a_heading_with_the_sign_in_it_is_one_heading():
    for granularity in ("block", "sentence"):
        last = split(TEXT, granularity=granularity)[-1]
        assert (last.heading, last.headings) == ("Menus > File > Export", ("Menus", "File > Export"))


def test_it_is_no_part_of_the_section_that_its_first_words_name():
    blocks = split(TEXT)
    assert [block.plain for block in section(blocks, "File")] == ["File", "Opens things."]
    assert section(blocks, "File > Export")[0].plain == "File > Export"
    with pytest.raises(ranker.InputError, match="no section"):
        section(blocks, "Export")


def test_a_path_given_as_a_string_is_parted():
    block = Block(id="a", text="x", start=0, end=1, line=1, end_line=1, kind="paragraph", plain="x", heading="A > B")
    assert block.headings == ("A", "B")
    assert dataclasses.replace(block, heading="C").headings == ("C",)
    assert dataclasses.replace(block, heading=None).headings == ()


def test_an_index_keeps_the_headings_apart(tmp_path):
    (tmp_path / "menus.md").write_text(TEXT)
    index = ranker.Index(tmp_path / "index")
    index.add(tmp_path / "menus.md")
    assert ranker.rank("copy", index).blocks[0].headings == ("Menus", "File > Export")
    assert ranker.rank("opens", index).blocks[0].headings == ("Menus", "File")
