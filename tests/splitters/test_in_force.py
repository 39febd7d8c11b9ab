"""What is struck out, hidden or unticked is not read as if it stood."""

import random

import pytest

import ranker
from splitters import split
from splitters.in_force import in_force, struck


def plains(text, **options):
    return [block.plain for block in split(text, **options)]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", "The fee is ~~900~~650 a month."),
        ("md", "The fee is ~~£9.00~~650 a month."),
        ("md", "The fee is **~~900~~650** a month."),
        ("md", "The fee is ~~9~~~~00~~650 a month."),
        ("md", "The fee is <del>900</del><ins>650</ins> a month."),
        ("md", 'The fee is <span style="display:none">900</span>650 a month.'),
        ("md", "<p>The fee is <s>900</s>650 a month.</p>\n\n"),
        ("html", "<p>The fee is <STRIKE><b>900</b></STRIKE>650 a month."),
        ("html", '<p>The fee is <span style="text-decoration: underline line-through">900</span>650 a month.'),
        (
            "html",
            '<style>.c1{text-decoration:line-through}</style><p>The fee is <i class="c0 c1">9</i>650 a month.',
        ),
        ("html", "<p>The fee is <span hidden>9<span>0</span>0</span>650 a month."),
        ("html", '<p>The fee is <span style="font-size:0">900</span>650 a month.'),
        ("adoc", "The fee is [.line-through]#900# 650 a month."),
        ("rst", "The fee is :del:`900` 650 a month."),
    ],
)
def test_a_struck_or_hidden_figure_is_not_read(suffix, text):
    [block] = split(text, source=f"a.{suffix}")
    assert block.plain == "The fee is 650 a month."
    assert "9" in block.text


@pytest.mark.parametrize(
    "text",
    [
        *("Use `~~x~~` here", "About ~~5 to ~~10", "a ~~~ b ~~~ c", "The <s> token", "x[ ] and a [x] b"),
        *("The fee is [ ] pounds, payable to [ ] on [ ].", "Write [x] when it is done and [ ] until then."),
        *("Use the ☐ button to enlarge it.", "Please tick (☑) where it applies"),
    ],
)
def test_what_only_looks_like_a_mark_is_kept(text):
    assert plains(text, input_format="markdown") == [text.replace("`", "").replace("<s> ", "")]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", "Rules:\n\n1. ~~Dogs are allowed. Cats too.~~"),
        ("md", "Rules:\n\n<del>\n\nDogs are allowed. Cats too.\n\n</del>"),
        ("md", "- (a) ~~Dogs are allowed. Cats too.~~"),
        ("html", "<p>8.1 <s>Dogs are allowed. Cats too.</s>"),
        ("md", "| Pet | Rule |\n|-|-|\n| ~~Dogs~~ | ~~allowed~~ |"),
        ("csv", "Pet,Rule\n~~Dogs~~,~~allowed~~"),
        ("html", "<p>Rules:<del><p>Pets.</p><p>Dogs are allowed. Cats too.</p></del>"),
        ("html", '<ol><li style="text-decoration:line-through">Dogs are allowed. Cats too.<li>Fish</ol>'),
        ("html", '<table><tr><th>Pet<th>Rule<tr class="line-through"><td>Dogs<td>allowed<tr><td>Fish<td>no</table>'),
    ],
)
@pytest.mark.parametrize("granularity", ["block", "sentence"])
def test_a_block_that_is_struck_whole_keeps_its_text_and_says_nothing(suffix, text, granularity):
    blocks = split(text, source=f"a.{suffix}", granularity=granularity)
    [block] = [one for one in blocks if "Dogs" in one.text]
    assert (block.plain, block.lead, block.pointer) == ("", None, True)
    assert not any("Dogs" in one.context or "Cats" in one.context for one in blocks)
    assert ("Fish" in text) == any("Fish" in one.plain for one in blocks)


def test_markdown_inside_a_hidden_element_is_left_out():
    assert plains("Before\n\n<div hidden>\n\n# Old\n\nprice\n\n</div>\n\nAfter") == ["Before", "After"]


def test_a_callers_struck_block_is_not_found():
    found = ranker.rank("dogs", ["~~Dogs are allowed.~~", "<p><del>Dogs are allowed.</del></p>", "No dogs."])
    assert [hit.text for hit in found.blocks] == ["No dogs."]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("syntax", ["markdown", "html", "text"])
def test_no_cut_brings_struck_words_back_or_loses_others(seed, syntax):
    chance = random.Random(seed)

    def sentences(word):
        return " ".join(f"The {word} word stands here." for _ in range(chance.randint(1, 6)))

    mark = "<del>{}</del>".format if syntax == "html" else struck
    text = " ".join(f"{sentences('live')} {mark(sentences('dead'))}" for _ in range(3))
    options = {"max_block_chars": chance.randint(40, 300), "granularity": chance.choice(["block", "sentence"])}
    blocks = split(text, input_format=syntax, **options)
    assert not any("dead" in block.context for block in blocks)
    assert sum(block.plain.count("live") for block in blocks) == text.count("live")


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden><p>Old</p><div>price</div></div>",
        '<p style="color:red; DISPLAY: none">Old price',
        '<style>.x, b.y {visibility:hidden}</style><p class="x">Old price</p>',
        '<style>.row{display:flex} .x{display:none}</style><p class="row x">Old price</p>',
    ],
)
def test_hidden_blocks_are_left_out(hidden):
    assert plains(f"<p>Before</p>{hidden}<p>After</p>") == ["Before", "After"]


@pytest.mark.parametrize(
    "page",
    [
        '<button aria-expanded="false">Why?</button><div hidden><p>Because</p></div>',
        '<a href="#a1">Why?</a><div id="a1" style="display:none">Because</div>',
        '<div role="tabpanel" hidden>Because</div>',
        '<div hidden="until-found">Because</div>',
        '<style>.x{display:none} .open .x{display:block}</style><p class="x">Because</p>',
        '<style>@media print{.x{display:none}}</style><p class="x">Because</p>',
        '<div style="display:none"><main><p>Because</p></main></div>',
        '<p aria-hidden="true" style="overflow:hidden">Because</p>',
        "<div hidden><p>Because</p>",
        r'<style>.no{display:none} @media(width>9em){.md\:on{display:block}}</style><p class="no md:on">Because</p>',
        '<style>.x{display:none}</style><p class="x">Because</p><script>$(".x").show()</script>',
        '<div class="wow fadeInUp" style="visibility:hidden">Because</div>',
        '<h3>Why?</h3><div style="display:none"><p>Because</p></div>',
        '<dl><dt>The reason</dt><dd style="display:none">Because</dd></dl>',
        '<p><input type="checkbox" class="margin-toggle"><span>Because</span></p>',
    ],
)
def test_what_a_click_or_a_script_shows_is_kept(page):
    assert plains(page, input_format="html")[-1] == "Because"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("md", "- [x] Brakes tested\n- [ ] Tyres replaced"),
        ("md", "☑ Brakes tested\n\n☐ Tyres replaced"),
        ("md", "Brakes tested ☒\n\nTyres replaced ☐"),
        ("adoc", "* [*] Brakes tested\n* [ ] Tyres replaced"),
        ("rst", "- [x] Brakes tested\n- [ ] Tyres replaced"),
        ("html", '<li><input type="checkbox" checked> Brakes tested<li><input type=checkbox> Tyres replaced'),
        ("html", "<p><label><input type=checkbox checked></label>Brakes tested<p>Tyres replaced <input type=checkbox>"),
        ("html", '<p><i role="checkbox" aria-checked="true"></i>Brakes tested<p>&#9744; Tyres replaced'),
        ("html", "<li class=checked data-inline-task-id=1>Brakes tested<li data-inline-task-id=2>Tyres replaced"),
        ("html", "<ol><li data-list=checked>Brakes tested<li data-list=unchecked>Tyres replaced</ol>"),
        (
            "html",
            '<li><div class="checkbox checkbox-on"></div> <span>Brakes tested</span>'
            "<li><label><input type=checkbox><span></span></label><div><p>Tyres replaced</p></div>",
        ),
    ],
)
def test_a_box_is_read_with_its_state(suffix, text):
    assert plains(text, source=f"a.{suffix}") == ["Ticked: Brakes tested", "It is not true that Tyres replaced"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Smoker: ☐ Yes ☒ No", "Smoker: No, not Yes"),
        ("[x] Oil [ ] Tyres", "Ticked: Oil. It is not true that Tyres"),
        ("Smoker: Yes [ ] No [x]", "Smoker: No, not Yes"),
        ("Smoker □ Yes ☑ No", "Smoker: No, not Yes"),
        ("Smoker: Yes ☐ No ☒ Driver: Yes ☒ No ☐", "Smoker: not Yes, No, Driver: Yes, not No"),
        ("Smoker? ☒ Yes ☐ No Driver? ☐ Yes ☒ No", "Smoker? Yes, not No Driver? not Yes, No"),
        ("Insured: ☐", "Insured: not ticked"),
        ("8.1 ~~The tenant cleans the windows.~~", ""),
        ("6.50 ~~9.00~~", "6.50"),
        ("Yes. ~~No, and never again.~~", "Yes."),
    ],
)
def test_boxes_in_a_line(text, plain):
    assert in_force(text) == plain


def test_tildes_typed_after_a_word_strike_nothing_in_a_cell():
    assert plains("Id,Review\n7,好的~~谢谢~~再见", source="a.csv")[-1] == "Id: 7; Review: 好的~~谢谢~~再见"


def test_a_hidden_answer_beside_one_that_shows_is_left_out():
    assert plains("<h3>How much?</h3><p hidden>900</p><p>650</p>") == ["How much?", "650"]


def test_a_box_in_a_cell_answers_its_column():
    page = "<table><tr><th>Job<th>Done<tr><td>Tyres<td><input type=checkbox></table>"
    assert (
        plains(page)[1] == plains("Job|Done\n-|-\nTyres|[ ]")[-1] == "Job: It is not true that Tyres; Done: not ticked"
    )
    assert plains("Van|Insured\n-|-\nFord|[ ]")[-1] == "Van: Ford; Insured: not ticked"


def test_a_striking_tag_counts_when_its_attributes_start_on_the_next_line():
    assert [block.plain for block in split('<p>Pay <s\nclass="old">900</s> 650.</p>')] == ["Pay 650."]
