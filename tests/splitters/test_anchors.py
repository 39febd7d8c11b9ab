"""Anchors, links, and the fields that a store needs."""

import dataclasses
import json

import pytest

import ranker
from splitters import SplitError, sentences, split


def anchors(text, **options):
    return [block.anchor for block in split(text, **options)]


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("What's new in v2.0?", "whats-new-in-v20"),
        ("A. Terms & Conditions", "a-terms--conditions"),
        ("The `snake_case` **rule** for [links](https://example.com)", "the-snake_case-rule-for-links"),
        ("Größe, Размер, 尺寸。", "größe-размер-尺寸"),
        ("🚀 Launch — now", "-launch--now"),
        ("Two  spaces", "two--spaces"),
        ("Tool ![build status](badge.svg)", "tool-"),
        ("Fish &amp; `<chips>` <small>new</small>", "fish--chips-new"),
        ("x² \\* ½", "x--"),
        ("???", None),
        ("Fees {#Late_Fees}", "Late_Fees"),
        ("Fees {: .wide #late }", "late"),
        ("Fees \\{#late}", "late"),
        ("Fees {/* #late */}", "late"),
        ("Fees [#late]", "late"),
        ("Fees {.wide}", "fees"),
    ],
)
def test_a_markdown_heading_gives_its_id_or_githubs_slug(heading, anchor):
    assert anchors(f"Before.\n\n## {heading}\n\nBody.") == [None, anchor, anchor]


def test_repeated_titles_are_numbered_past_those_that_are_taken():
    assert anchors("# Fees\n# Fees 1\n## Fees\n# FEES\n# Fees 1") == ["fees", "fees-1", "fees-2", "fees-3", "fees-1-1"]


@pytest.mark.parametrize(
    ("html", "anchor"),
    [
        ('<section id="outer"><h2 id="own">Late fees</h2>', "own"),
        ('<h2><span class="mw-headline" id="Late_fees">Late fees</span></h2>', "Late_fees"),
        ('<h2>Late fees<a name="late" href="#late"></a></h2>', "late"),
        ('<section id="late">\n<span id="label"></span><h2>Late fees</h2>', "late"),
        ('<p>Tea.</p><a name="late"></a>\n<h2>Late fees</h2>', "late"),
        ('<div id="app"><h2>Late fees</h2>', "late-fees"),
        ('<section id="tea">Tea.<h2>Late fees</h2>', "late-fees"),
    ],
)
def test_an_html_heading_gives_the_id_that_leads_to_it(html, anchor):
    assert anchors(f'{html}<p id="next">Body.</p><nav><h2 id="menu">Menu</h2></nav>', source="a.html")[-2:] == [
        anchor,
        None,
    ]


def test_other_formats_have_anchors_too():
    assert anchors("[[late]]\n== Fees\n\nBody.\n\n== Other fees", source="a.adoc")[-3:] == [
        "late",
        "late",
        "other-fees",
    ]
    assert anchors("Late fees\n=========\n\nBody.", source="a.rst") == ["late-fees"] * 2
    assert dataclasses.replace(split("# Fees")[0], page=3).anchor == "page=3"


@pytest.mark.parametrize("mode", ["auto", "heading", "paragraph", "line"])
@pytest.mark.parametrize("more", [{}, {"merge": 30}, {"granularity": "sentence"}, {"max_block_chars": 9}])
def test_every_way_of_splitting_keeps_the_anchor(mode, more):
    blocks = split("# A\n\nOne. Two.\n\n## B {#bee}\n\nThree is long. Four.", split=mode, **more)
    assert {(block.heading, block.anchor) for block in blocks} == {("A", "a"), ("A > B", "bee")}


@pytest.mark.parametrize(
    ("source", "base", "link"),
    [
        ("docs/fees.md", "https://example.com/main", "https://example.com/main/docs/fees.md#gr%C3%B6%C3%9Fe"),
        ("./a b#?.md", "https://example.com/", "https://example.com/a%20b%23%3F.md#gr%C3%B6%C3%9Fe"),
        ("../../.docs/fees.md", "/site/", "/site/.docs/fees.md#gr%C3%B6%C3%9Fe"),
        ("docs/fees.md", "https://example.com/{stem}/", "https://example.com/docs/fees/#gr%C3%B6%C3%9Fe"),
        ("fees.md", "https://example.com/?file={path}", "https://example.com/?file=fees.md#gr%C3%B6%C3%9Fe"),
        ("caf\udce9.md", "https://example.com/", "https://example.com/caf%E9.md#gr%C3%B6%C3%9Fe"),
        ("a\ud800.md", "https://example.com/", "https://example.com/a%EF%BF%BD.md#gr%C3%B6%C3%9Fe"),
        ("https://example.com/a b%2F?c=d", "/site/", "https://example.com/a%20b%2F?c=d#gr%C3%B6%C3%9Fe"),
        (None, "https://example.com/fees", "https://example.com/fees#gr%C3%B6%C3%9Fe"),
    ],
)
def test_a_link_joins_the_base_the_source_and_the_anchor(source, base, link):
    block = split("# Größe\n\nOne. Two.", source=source, link_base=base)[1]
    assert block.to_dict()["link"] == sentences(block)[1].link == link


@pytest.mark.parametrize("base", ["example.com", "https://example.com/#top", "https://example.com/{name}", "", 3])
def test_a_base_that_gives_no_link_is_refused(base):
    with pytest.raises(SplitError, match="--linkBase must be a URL"):
        split("Tea.", link_base=base)
    with pytest.raises(ranker.InputError, match="--linkBase must be"):
        ranker.rank("tea", "Tea.", link_base=base)


def test_the_digest_changes_exactly_when_the_embedded_text_does():
    def digest(text):
        return split(text)[-1].digest

    same = {digest(text) for text in ("# A\n\nBring:\n- [oars](a)", "Hi.\r\n# A\r\nBring:\r\n\r\n* [*oars*](b)")}
    other = {digest(text) for text in ("# B\n\nBring:\n- oars", "# A\n\nLeave:\n- oars", "# A\n\nBring:\n- rope")}
    assert (len(same), len(same | other)) == (1, 4)


def test_an_index_and_the_files_give_the_same_fields_as_split(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inn.md").write_text("# Inn\n\n## Dogs {#pets}\n\nDogs stay free.\n")
    base = ("--linkBase", "https://example.com/")
    rows = [json.loads(line) for line in cli("split", tmp_path / "inn.md", *base).stdout.splitlines()]
    assert [row["pointer"] for row in rows] == [True, True, False]
    index = ranker.Index("inn.index")
    index.add("inn.md")
    for source in (index, tmp_path / "inn.md", rows):
        ranking = ranker.rank("free", source, link_base=base[1], neighbours=1)
        [hit] = ranking.to_dict()["blocks"]
        for name in ("anchor", "link", "pointer", "digest"):
            assert [hit["before"][0][name], hit[name]] == [row[name] for row in rows[1:]]
        assert "(Inn > Dogs) https://example.com/inn.md#pets\n" in ranking.to_context()
