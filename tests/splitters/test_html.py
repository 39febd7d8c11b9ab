from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from splitters import split
from splitters.assemble import split_document
from splitters.formats.tags import decoded, tokens
from splitters.options import SplitOptions

PAGE = """<!DOCTYPE html><html><head><title>Lake</title><style>p { color: red }</style></head><body>
<nav><h2>Menu</h2><a href="/">Fees and more</a></nav>
<main><h1>Boats <a href="#boats">#</a></h1>
<p>Hire is <b>four</b>&nbsp;euros.<!-- --> See <a href="/r?a=1&amp;b=2">the rates</a>.
<h2>Kit</h2><p>Bring:<ul><li>Clothes<ul><li>Socks</ul><li><p>Food</p><p>Nothing in glass.</p></ul>
<pre><code>row  &lt;fast&gt;
stop</code></pre>
<dl><dt>Oar<dd>A pole.<dt>Sail<dd>A sheet.</dl>
<script>var a = "<p>no</p>";</script><svg><text>drawn</text></svg>
</main><div class="site-footer">Fees may change.</div></body></html>"""


def test_a_page_gives_readable_blocks_with_offsets_into_the_html():
    document = split_document(PAGE, SplitOptions())
    content = [(one.kind, one.heading, one.lead, one.plain) for one in document.blocks if not one.pointer]
    assert content == [
        ("paragraph", "Boats", None, "Hire is four euros. See the rates."),
        ("item", "Boats > Kit", "Bring:", "Clothes"),
        ("item", "Boats > Kit", "Bring:\nClothes", "Socks"),
        ("item", "Boats > Kit", "Bring:", "Food"),
        ("paragraph", "Boats > Kit", "Bring:\nFood", "Nothing in glass."),
        ("code", "Boats > Kit", None, "row  <fast>\nstop"),
        ("paragraph", "Boats > Kit", "Oar", "A pole."),
        ("paragraph", "Boats > Kit", "Sail", "A sheet."),
    ]
    hire = next(one for one in document.blocks if "Hire" in one.text)
    assert PAGE[hire.start : hire.end].startswith("Hire is <b>four</b>&nbsp;")
    assert (hire.url, hire.to_dict()["plain"]) == ("/r?a=1&b=2", hire.plain)
    assert [one.reason for one in document.skipped] == ["style", "script", "inline SVG"]


def test_navigation_and_footers_are_pointers_outside_every_section():
    assert [(one.pointer, one.heading) for one in split(PAGE) if "Fees" in one.text] == [(True, None)] * 2


@pytest.mark.parametrize("opening", ['<div class="sidebar"><main>', '<div id="menu">', '<section id="pagination">'])
def test_content_is_not_mistaken_for_navigation(opening):
    assert not split(f"<body>{opening}<p>Soup costs four euros.</p>")[0].pointer


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>Boat<th>Fee<tr><td><p>Skiff</p><td>4", ["Boat: Skiff; Fee: 4"]),
        ("<tr><td><p><b>Boat</b><td><b>Fee</b><tr><td><b>Skiff</b><td>4", ["Boat: Skiff; Fee: 4"]),
        ("<tr><th>Built</th><td>1901</td></tr>", ["Built: 1901"]),
        (
            "<thead><tr><th rowspan=2>Boat<th colspan=2>Fee<tr><th>day<th>week</thead>"
            "<tr><td rowspan=2>Skiff<td>4<td>20<tr><td><td>18",
            ["Boat: Skiff; Fee day: 4; Fee week: 20", "Boat: Skiff; Fee week: 18"],
        ),
        ("<tr><td><h1>Lake</h1><p>One.</p><p>Two.</p></td></tr>", ["One.", "Two."]),
    ],
)
def test_tables(rows, expected):
    assert [one.plain for one in split(f"<table>{rows}</table>") if not one.pointer] == expected


def test_a_row_cut_for_its_attributes_keeps_its_columns():
    cell = '<td class="' + "wide " * 10 + '">'
    blocks = split(f"<table><tr><th>Boat<th>Fee<tr>{cell}Skiff</td>{cell}4</td></table>", max_block_chars=80)
    assert [one.context for one in blocks[1:]] == ["Boat: Skiff", "Boat: Skiff\nFee: 4"]


def test_no_piece_reads_half_a_tag():
    blocks = split('<p>One two <a title="x y z. A b c d e f g h i j k l m n">three</a> four.</p>', max_block_chars=20)
    assert " ".join(one.plain for one in blocks) == "One two three four."


def test_sentences_keep_their_tags():
    text = '<p><b>No dogs.</b> See <a title="a. B">this</a>.<sup>[1]</sup> Use <code>a. B</code> now.</p>'
    assert [(one.text, one.html) for one in split(text, granularity="sentence")] == [
        ("<b>No dogs.</b>", True),
        ('See <a title="a. B">this</a>.<sup>[1]</sup>', True),
        ("Use <code>a. B</code> now.", True),
    ]


@pytest.mark.parametrize("damage", ["<![x]>", "<a " * 50, "<script>var a", "<!-- open", "<div>" * 5000, "</p></table>"])
def test_damage_does_not_cost_the_rest_of_the_page(damage):
    assert split(f"<html>{damage}<p>The end.</p>")[-1].plain == "The end."


@pytest.mark.parametrize(
    ("text", "options", "heading"),
    [
        ("<h1>A</h1>\n<div>\n\n    <p>Body</p></div>", {}, "A"),
        ('<div align="center">\n\n# A\n\nBody\n\n</div>', {}, "A"),
        ("# A\n<p>Body</p>", {"source": "page.HTML"}, None),
        ("# A\n<p>Body</p>", {"source": "page.html", "input_format": "markdown"}, "A"),
    ],
)
def test_the_format_is_guessed_and_can_be_overridden(text, options, heading):
    last = split(text, **options)[-1]
    assert (last.plain, last.heading) == ("Body", heading)


PARTS = ["<p>", "</p>", "<A HREF='a>b'>", '<i a="<" b=c>', "<br/>", "a < b ", "&amp; ", "&#233;", "<!-- <p> -->", "é\n"]


@given(st.lists(st.sampled_from([*PARTS, "<script>a<b>c</script>", "<!doctype html>"])).map("".join))
def test_the_scan_agrees_with_the_standard_library(html):
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, _: tags.append(name)
    parser.handle_data = lambda data: words.append("" if parser.cdata_elem else data)
    parser.feed(html)
    parser.close()
    found = list(tokens(html))
    assert "".join(decoded(html[one.start : one.end]) for one in found if one.kind == "text") == "".join(words)
    assert [one.name for one in found if one.kind != "close" and one.name not in ("", "comment")] == tags


@pytest.mark.parametrize(
    ("body", "context"),
    [
        ("<section><header><h2>Oars</h2></header><p>Keep dry.</section>", "Oars\nKeep dry."),
        ("<section><h2>Oars</h2><aside>Keep dry.</aside></section>", "Oars\nKeep dry."),
        ('<div role="heading" aria-level="3">Oars</div><p>Keep dry.', "Oars\nKeep dry."),
        ("<button><h3>Oars</h3></button><p>Keep dry.", "Oars\nKeep dry."),
        ("<button>Can I row?</button><button>Copy</button><div>Keep dry.</div>", "Can I row?\nKeep dry."),
        ('<p>See <a href="/a">oars</a><a href="/b">sails</a>', "See oars sails"),
        ("<p><ruby>返<rp>(<rt>へん<rp>)</ruby>金", "返金"),
        ("<p>Over 10<sup>3</sup> m<sup>2</sup>", "Over 10^3 m2"),
    ],
)
def test_a_page_reads_as_it_looks(body, context):
    last = split(f"<body>{body}")[-1]
    assert (last.context, last.pointer) == (context, False)


@pytest.mark.parametrize("name", ["footer-links", "site-footer__inner", "Footer_root__x1", "navbar-top", "site-header"])
def test_navigation_is_known_by_the_start_of_its_class(name):
    assert split(f'<body><div class="{name}">Fees may change.</div>')[0].pointer
