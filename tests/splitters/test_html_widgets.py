import pytest

from splitters import split


def content(body, **options):
    return [block for block in split(f"<body>{body}", **options) if not block.pointer]


ONE, TWO = "<p>Row.</p>", "<p>Sail.</p>"
TABS = {
    "by ids, out of order": f"""<button role=tab id=b>Yacht</button><button role=tab id=a>Skiff</button>
        <div role=tabpanel aria-labelledby=a>{ONE}</div>
        <div role=tabpanel aria-labelledby=b hidden>{TWO}</div>""",
    "in order": f"""<ul role=tablist><li role=tab>Skiff<li role=tab>Yacht</ul>
        <div><div role=tabpanel>{ONE}</div><div role=tabpanel>{TWO}</div></div>""",
    "links in a navigation list": f"""<ul class="nav nav-tabs"><li><a data-bs-toggle=tab href="#a">Skiff</a>
        <li><a data-bs-toggle=tab href="#b"><span>Yacht</span></a></ul>
        <div class=tab-content><div class=tab-pane id=a>{ONE}</div><div class=tab-pane id=b>{TWO}</div></div>""",
    "labels, then panels": f"""<div class=tabbed-set><input id=a type=radio><input id=b type=radio>
        <div class=tabbed-labels><label for=a>Skiff</label><label for=b>Yacht</label></div>
        <div class=tabbed-content><div class=tabbed-block>{ONE}</div><div class=tabbed-block>{TWO}</div></div></div>""",
    "labels between panels": f"""<div class=tab-set><input id=a type=radio><label for=a>Skiff</label>
        <div class=tab-content>{ONE}</div><input id=b><label for=b>Yacht</label>
        <div class=tab-content>{TWO}</div></div>""",
    "custom elements": """<x-tab role=tab>Skiff</x-tab><x-tab role=tab>Yacht</x-tab>
        <x-panel role=tabpanel><p>Row.</x-panel><x-panel role=tabpanel>Sail.</x-panel>""",
    "after tabs without panels": f"""<div role=tablist><a role=tab>Home</a></div><div role=tablist>
        <span role=tab><span>Ski</span>ff</span><span role=tab>Yacht</span></div>
        <section role=tabpanel>{ONE}</section><section role=tabpanel>{TWO}</section>""",
}


@pytest.mark.parametrize("tabs", TABS.values(), ids=TABS)
def test_a_panel_is_read_with_the_label_of_its_tab(tabs):
    assert [block.context for block in content(f"{tabs}<p>Swim.")] == ["Skiff\nRow.", "Yacht\nSail.", "Swim."]


def test_tabs_inside_a_panel_do_not_take_the_outer_labels():
    inner = TABS["in order"]
    outer = (
        "<b role=tab>Lake</b><b role=tab>Sea</b>" + f"<div role=tabpanel>{inner}</div><div role=tabpanel>Dive.</div>"
    )
    assert [block.context for block in content(outer)] == ["Lake\nSkiff\nRow.", "Lake\nYacht\nSail.", "Sea\nDive."]


def test_a_forms_label_is_no_tab():
    assert [block.plain for block in content("<div class=table><label for=a>Name</label> in full")] == ["Name in full"]


@pytest.mark.parametrize(
    "listing",
    [
        "<table><tr><td class=linenos><div><pre>8\n9</pre></div><td><pre>a = 1\nb = 2</pre></table>",
        "<table><tr><td><pre>8\n9</pre></td><td><pre>a = 1\nb = 2</pre></td></tr></table>",
        '<table><tr><td class="gutter gl"><pre>8<br>9<br></pre><td class=code><pre>a = 1<br>b = 2</pre></table>',
        '<table><tr><td><pre><span class="lnt">8\n</span><span class="lnt">9\n</span></pre><td><pre>a = 1\nb = 2</pre>',
        '<pre><span class="linenos"> 9</span>a = 1\n<a href="#L10"><span class="linenos">10</span></a>b = 2</pre>',
        '<pre><span style="user-select:none">8</span>a = <span>1</span>\n<a data-nosnippet>9</a>b = 2</pre>',
        '<pre class="src-line-numbers">8\n9</pre><pre>a = 1\nb = 2</pre>',
    ],
)
@pytest.mark.parametrize("mode", ["auto", "heading"])
def test_line_numbers_are_not_part_of_the_code(listing, mode):
    assert [(block.kind, block.plain) for block in content(listing, split=mode)] == [("code", "a = 1\nb = 2")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<table><tr><td class=blob-num>8<td class=blob-code>a = 1</table>", ["a = 1"]),
        ("<table><tr><td class=line-number>8<td>Oars</table>", ["8; Oars"]),
        ("<pre>1\n2</pre><pre>a\nb</pre>", ["1\n2", "a\nb"]),
        ("<pre class=line-numbers>42</pre><pre class=line-numbers>a</pre>", ["42", "a"]),
        ("<table><tr><td><pre>3\n1</pre><td><pre>a\nb</pre></table>", ["3\n1", "a\nb"]),
        ("<p>Ann <span class=ln>Lee</span>", ["Ann Lee"]),
    ],
)
def test_other_numbers_are_kept(body, expected):
    assert [block.plain for block in content(body)] == expected


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ('1887<sup><a href="#fn1">1</a></sup>', "1887"),
        ('1887<a href="notes.html#n1"><sup>12</sup></a>', "1887"),
        ('1887<sup class=reference><a href="#c"><span>&#91;</span>note 3&#93;</a></sup>', "1887"),
        ('1887<a role="doc-noteref" href="#x">[2]</a>', "1887"),
        ('iron<sup><a href="#a">1</a>, <a href="#b">2</a></sup>bars', "iron bars"),
        ('iron<a href="#_ftn1"><span>*</span></a>', "iron"),
        ("iron<sup>1</sup>", "iron 1"),
        ("1887.<sup>1</sup>", "1887. 1"),
        ("1887<sup>a</sup>", "1887^a"),
        ("21<sup>st</sup> or 2<sup>e</sup> km<sup>2</sup>", "21st or 2e km2"),
        ('<a href="#footnotes">the notes</a>', "the notes"),
        ('step <a href="#step-2">2</a>', "step 2"),
    ],
)
def test_a_footnote_mark_does_not_join_the_text_before_it(marked, plain):
    for granularity in ("block", "sentence"):
        found = content(f"<p>Built in {marked} by us. It turns.", granularity=granularity)
        assert " ".join(block.plain for block in found) == f"Built in {plain} by us. It turns."


@pytest.mark.parametrize(
    "heading",
    [
        '<p role="heading" aria-level="3">Oars</p>',
        '<span role="heading" aria-level="3"><span>Oa</span>rs</span>',
        '<div role="heading" aria-level=" 7"><div></div>Oars</div>',
        '<h1 aria-level="3">Oars</h1>',
        '<dl><dt ROLE="Heading" aria-level=3><button>Oars</button></dt></dl>',
    ],
)
def test_any_element_with_the_role_of_a_heading_is_one_at_its_level(heading):
    found = content(f"<h2>Kit</h2><div>{heading}Keep dry.</div><b role=heading>Fees</b>Four.")
    assert [block.context for block in found] == ["Kit > Oars\nKeep dry.", "Fees\nFour."]
