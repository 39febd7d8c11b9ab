import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from splitters import split
from splitters.assemble import split_document
from splitters.formats.inline import read_inline, read_parsed
from splitters.options import SplitOptions


def holding(words, text, **options):
    return next(block for block in split(text, **options) if words in block.text)


def texts(text, **options):
    return [block.text for block in split(text, **options)]


def test_a_block_has_every_field():
    text = "# Boats\r\n\r\n## Hire\r\n\r\nSee the\r\n[rates](/é).\r\n"
    found = split(text, source="boats.md")[2].to_dict()
    assert len(found.pop("key")) == len(found.pop("digest")) == 16
    assert found == {
        "id": "b2",
        "anchor": "hire",
        "pointer": False,
        "text": "See the\r\n[rates](/é).",
        "heading": "Boats > Hire",
        "url": "/é",
        "offset": 22,
        "start": 22,
        "end": 43,
        "line": 5,
        "endLine": 6,
        "kind": "paragraph",
        "source": "boats.md",
    }


DOCUMENT = "Intro.\n\n# Oars\nKeep dry.\n\n- ash\n- pine\n\n```\n# a\n\nb\n```\n\n## Sails\n"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("auto", ["Intro.", "# Oars", "Keep dry.", "- ash", "- pine", "```\n# a\n\nb\n```", "## Sails"]),
        ("heading", ["Intro.", "# Oars\nKeep dry.\n\n- ash\n- pine\n\n```\n# a\n\nb\n```", "## Sails"]),
        ("paragraph", ["Intro.", "# Oars\nKeep dry.", "- ash\n- pine", "```\n# a", "b\n```", "## Sails"]),
        ("line", [line for line in DOCUMENT.splitlines() if line]),
    ],
)
def test_modes(mode, expected):
    assert texts(DOCUMENT, split=mode) == expected
    assert holding("pine", DOCUMENT, split=mode).heading == "Oars"


def test_a_section_is_read_with_its_title_once():
    assert holding("Keep", "# A\n## Oars\nKeep *dry*.\n<!-- x -->\nOil them.", split="heading").context == (
        "A > Oars\nKeep dry.\nOil them."
    )


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Deck\n===\n\nRope\n---\n\nBody", "Deck > Rope"),
        ("## Deck\n#### Fore\n#### Aft\nBody", "Deck > Aft"),
        ("\ufeff# **Deck** [plan](p.md) `a_b` {#x}\nBody", "Deck plan a_b"),
        ("# Deck\n\n~~~\n```\n# no\n~~~\n\n<!--\n## Old\n-->\n\nBody", "Deck"),
        ("<!-- never closed\n\n# Deck\n\nBody", "Deck"),
        ("<script>\n\n# Deck\n\nBody", "Deck"),
        ('<h1 align="center">Deck</h1>\n\nBody', "Deck"),
        ("- " * 200 + "deep\n\n# Deck\n\nBody", "Deck"),
        ("a\u2028# no\x0c# no\n\nBody", None),
    ],
)
def test_heading_paths(text, path):
    assert holding("Body", text).heading == path


@pytest.mark.parametrize(
    ("text", "plain", "url"),
    [
        ("See [the map][M].\n\n[m]: /map 'Map'", "See the map.", "/map"),
        ("See [![build](b.svg)](/runs) now", "See build now", "/runs"),
        ("See ![a chart](c.png)", "See a chart", None),
        ("See https://example.org/a_(b).", "See https://example.org/a_(b).", "https://example.org/a_(b)"),
        ("See `https://example.org` and <a href='/x'>this</a>", "See https://example.org and this", "/x"),
        ("See [it](file:///a%20b) &amp; ~~not~~ \\*that\\*", "See it & *that*", "file:///a%20b"),
        ("See List<Item> with <b>snake_case_name</b>[^1]", "See List<Item> with snake_case_name", None),
        ("- [x] See <Badge size={{a: 1}} /> it", "Ticked: See it", None),
        ("> [!WARNING]\n> See the tide.", "Warning: See the tide.", None),
        ("See 5*3*2 and `1*2`", "See 5*3*2 and 1*2", None),
        ("<table>\n<tr><th>A<th>B\n\n    <tr><td>See<td>2\n</table>\n\n# End", "A: See; B: 2", None),
        ("[^tide]: See the almanac.", "See the almanac.", None),
        ("<div align=center>\nSee **the** [tide](t.md)\n</div>", "See the tide", "t.md"),
    ],
)
def test_plain_text_and_first_link(text, plain, url):
    block = holding("See", text)
    assert (block.plain, block.url) == (plain, url)


MARKS = ["a", "b c", " ", "\n", "`", "`x`", "` y `", "*", "**", "*i*", "**b**", "_", "_u_", "[l](u)", "[`c` d](v)"]
MARKS += ['*"q"*', "_(r)_", "'", "?", "\\*", "\\_", "<http://a.b/c_d.>", "{{", "}}", "#"]


@settings(max_examples=800)
@given(st.lists(st.sampled_from([*MARKS, *"[]()!.,\\&<"]), max_size=7).map("".join))
def test_the_quick_inline_reading_equals_the_parser(content):
    content = "w " + content.strip()
    assert read_inline(content, {}) == read_parsed(content, {})


LINES = ["", "", "text", "  more", "# h", "- a", "  - b", "1. c", "> q", "```", "    code", "---", "===", "a|b", "-|-"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(LINES), max_size=8).map("\n".join))
def test_blocks_start_where_markdown_it_starts_them(text):
    leaves = ("paragraph_open", "heading_open", "fence", "code_block", "tr_open")
    parsed = MarkdownIt("commonmark").enable("table").parse(text)
    assert [block.line for block in split(text)] == [token.map[0] + 1 for token in parsed if token.type in leaves]


def test_rows_are_read_beside_their_columns():
    header, first, second = split("| Boat | Fee |\n|---|--:|\n| **Skiff** | 4 \\| 5 |\n| | [ask](a.md) |\n")
    assert (header.pointer, first.pointer, second.pointer) == (True, False, True)
    assert (first.plain, second.plain, second.url) == ("Boat: Skiff; Fee: 4 | 5", "Fee: ask", "a.md")


def test_the_pieces_of_a_long_row_keep_their_columns():
    text = "| Boat | Notes |\n|-|-|\n| Skiff | It is light. It tips over in a swell. |"
    last = split(text, max_block_chars=30)[-1]
    assert last.context == "Boat: Skiff\nNotes: It tips over in a swell."


def test_rows_past_the_parsers_cell_limit_stay_rows():
    blocks = split("|a" * 300 + "|\n" + "|-" * 300 + "|\n" + "|b|\n" * 300)
    assert [block.kind for block in blocks] == ["row"] * 301


def test_leads():
    text = (
        "The lake is cold all year. Everyone who sails must bring these:\n\n- Clothes\n  - Socks\n\n  Pack two.\n"
        "- Food\n\nUnrelated words.\n\nStart it like so:\n\n```sh\ngo\nstop\n```\n\n**Fees**\n\nFour euros.\n\nDone."
    )
    lead_in = "Everyone who sails must bring these:"
    assert holding("Food", text).lead == lead_in
    assert holding("Socks", text).lead == holding("Pack", text).lead == f"{lead_in}\nClothes"
    assert holding("stop", text).context == "Start it like so:\ngo\nstop"
    assert holding("Four", text).lead == "Fees"
    assert holding("Unrelated", text).lead is holding("Done", text).lead is None
    assert holding("stop", "Run:\n\n```\ngo go go\nstop\n```", max_block_chars=12).lead == "Run:"


def test_pointers():
    text = "# Title\n\n- [Fees](#fees)\n- [Fees](#fees) are due\n\n[a]: /a\n\n## Closed in winter\n## Fees\n\nFour."
    assert [block.pointer for block in split(text)] == [True, True, False, True, False, True, False]


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        ('!!! warning "Ice"\n\n    Stay [out](o.md).\n\nAfter.', "Warning: Ice"),
        ("???+ tip\n    First.\n\n\n    Stay [out](o.md).\nAfter.\n\nAfter.", "Tip"),
        ('=== "Linux"\n\n    Stay [out](o.md).\n\nAfter.', "Linux"),
        (":::danger[Ice]\nStay [out](o.md).\n:::\nAfter.", "Danger: Ice"),
        ("::::note\n:::tip\nStay [out](o.md).\n:::\n::::\nAfter.", "Note\nTip"),
        ('<Tabs>\n  <Tab\n    label="Mac" on={a > b}>\n\n      Stay [out](o.md).\n    </Tab>\n</Tabs>\nAfter.', "Mac"),
        ('<Tab value="mac">\n- Stay [out](o.md).\n  </Tab>\n\nAfter.', "mac"),
        ("<details>\n<summary>Ice?</summary>\n\nStay [out](o.md).\n\n</details>\n\nAfter.", "Ice?"),
        ("::: never.closed\n\nStay [out](o.md).\n\nAfter.", None),
    ],
)
def test_admonitions_and_tabs_are_prose_under_their_label(text, lead):
    block, after = holding("Stay", text), split(text)[-1]
    assert (block.plain.split(" After")[0], block.url, block.lead) == ("Stay out.", "o.md", lead)
    assert (after.text, after.lead) == ("After.", None)


def test_plumbing_is_skipped_with_a_reason():
    text = (
        "import A from './a';\nimport {\n  B,\n} from 'b'\n\nexport const c = {\n  d: 1,\n\n  e: 2,\n}\n\n"
        "import duties are due.\n\n{/* a\nnote */}\n\n<!-- old -->\n\n<Chart />\n\n{% raw %}\n\n***\n"
    )
    document = split_document(text, SplitOptions())
    assert [(block.id, block.text) for block in document.blocks] == [("b2", "import duties are due.")]
    reasons = ["MDX import or export"] * 2 + ["comment"] * 2 + ["markup"] * 2
    assert [one.reason for one in document.skipped] == reasons


def test_indentation_is_code_except_in_mdx():
    assert [split("    a *b*", source=name)[0].kind for name in ("a.md", "a.mdx")] == ["code", "paragraph"]


@pytest.mark.parametrize(
    ("header", "metadata"),
    [
        (
            "---\n# note\ntitle: Tides\nday: 2031-02-03\ntags: [a]\n---",
            {"title": "Tides", "day": "2031-02-03", "tags": ["a"]},
        ),
        ("\ufeff---\r\n1: .nan\r\nbig: 99999999999999999999\r\n...", {"1": ".nan", "big": "99999999999999999999"}),
        (
            "---\nland: NO\nversion: 1.10\nzip: 0123\nat: 12:30\nn: [3, 2.5, true, null]\n---",
            {"land": "NO", "version": "1.10", "zip": "0123", "at": "12:30", "n": [3, 2.5, True, None]},
        ),
        ('+++\ntitle = "Tides"\n[extra]\nn = 1\n+++', {"title": "Tides", "extra": {"n": 1}}),
    ],
)
def test_front_matter_is_metadata(header, metadata):
    document = split_document(f"{header}\nBody", SplitOptions())
    assert [(one.text, one.heading, one.metadata) for one in document.blocks] == [("Body", None, metadata)]
    assert (document.metadata, document.skipped) == (metadata, ())


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    "header",
    [BOMB, "a: &a [*a]\n", "a: " + "[" * 9000 + "\n", "a: b: c\n", "a: !!python/name:os.getcwd\n", "a: !own b\n"],
    ids=["aliases", "loop", "depth", "syntax", "object", "tag"],
)
def test_unreadable_front_matter_is_skipped(header):
    document = split_document(f"---\n{header}---\nBody", SplitOptions())
    assert [one.text for one in document.blocks] == ["Body"]
    assert [one.reason for one in document.skipped] == ["unreadable front matter"]


def test_prose_between_rules_is_not_front_matter():
    assert texts("---\nReal prose.\n\n---\nBody") == ["Real prose.", "Body"]


def test_plain_text_has_no_markup_and_pages_end_blocks():
    blocks = split("# 2 *a*\nwraps\fNext page needs:\n- oars\n- a\n  sail\n• rope", input_format="text")
    assert [block.plain for block in blocks] == ["# 2 *a* wraps", "Next page needs:", "- oars", "- a sail", "• rope"]
    assert (blocks[0].heading, blocks[-1].lead) == (None, "Next page needs:")


@pytest.mark.parametrize(
    ("text", "source", "context"),
    [
        ('<div className="grid">\n    ## Oars\n    Keep dry.\n</div>', None, "Oars\nKeep dry."),
        ("<div>\n## Oars\nKeep dry.\n</div>", "a.mdx", "Oars\nKeep dry."),
        ("<FAQ>\n## Oars\nKeep dry.\n</FAQ>", "a.mdx.gz", "Oars\nKeep dry."),
        ('<Accordion title="Can I row?">Keep dry.</Accordion>', None, "Can I row? Keep dry."),
        ("<img src={require('./a.png').default} alt='Keep dry.' />", None, "Keep dry."),
        ("## Oars [#oars]\nKeep dry.", None, "Oars\nKeep dry."),
    ],
)
def test_jsx_hides_neither_headings_nor_titles(text, source, context):
    assert holding("Keep dry", text, source=source, input_format="markdown").context == context


def test_a_link_definition_may_follow_a_footnote():
    first = split("See [the rates][r].[^1]\n\n[^1]: By the day.\n[r]: /rates\n")[0]
    assert (first.plain, first.url) == ("See the rates.", "/rates")
