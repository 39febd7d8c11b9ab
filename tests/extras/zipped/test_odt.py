from tests.extras.zipped.files import SPACES, odt
from tests.sources.files import said


def style(name, properties="", family="text"):
    return (
        f'<style:style style:name="{name}" style:family="{family}"><style:text-properties {properties}/></style:style>'
    )


def p(text, name="Standard"):
    return f'<text:p text:style-name="{name}">{text}</text:p>'


def span(text, name):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def listed(*items, attributes=""):
    return f"<text:list {attributes}>{''.join(f'<text:list-item>{one}</text:list-item>' for one in items)}</text:list>"


def test_a_title_and_headings_of_every_making_give_the_path():
    styles = style("Title", 'fo:font-size="28pt"', "paragraph") + style(
        "Heading_20_1", 'fo:font-size="18pt"', "paragraph"
    )
    styles += style("Big", 'fo:font-size="110%" fo:font-weight="bold"')
    body = p("Pool", "Title") + '<text:h text:outline-level="1">Fees</text:h>' + p("Four an hour.")
    body += p("Rules", "Heading_20_1") + p(span("Diving", "Big")) + p("Only at the deep end.")
    assert said(odt(body, styles), "a.odt", "heading") == [
        ("Four an hour.", "Pool > Fees"),
        ("Only at the deep end.", "Pool > Rules > Diving"),
    ]


def test_a_list_that_goes_on_after_a_paragraph_keeps_its_numbers():
    styles = (
        '<text:list-style style:name="L">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="." text:start-value="7"/>'
        '<text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/></text:list-style>'
    )
    body = listed(p("Hire") + listed(p("Pay first")), attributes='text:style-name="L"') + p("Aside.")
    body += listed(listed(p("Sign")), p("Damage"), attributes='text:style-name="L" text:continue-numbering="true"')
    assert said(odt(body, styles), "a.odt") == ["7. Hire", "7.1 Pay first", "Aside.", "7.2 Sign", "8. Damage"]


def test_tables_notes_and_boxes_that_are_fixed_to_a_page_are_read():
    rows = ("".join(f"<table:table-cell>{p(cell)}</table:table-cell>" for cell in row) for row in ("AB", "x4"))
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    note = "<text:note><text:note-citation>1</text:note-citation>"
    note += f"<text:note-body>{p('In cash.')}</text:note-body></text:note>"
    body = f"<draw:frame><draw:text-box>{p('Closed today.')}</draw:text-box></draw:frame>{p(f'Pay 4{note}.')}"
    found = said(odt(f"{body}<table:table>{table}</table:table>"), "a.odt")
    assert found == ["Closed today.", "Pay 4.", "In cash.", "A: x; B: 4"]


def test_several_raised_citations_do_not_join_the_number_before_them():
    styles = style("Up", 'style:text-position="super 58%"')
    assert said(odt(p(f"Built in 1887{span('1,2', 'Up')}."), styles), "a.odt") == ["Built in 1887¹,²."]


def test_text_is_read_as_it_is_seen():
    styles = style("Up", 'style:text-position="super 58%"') + style("Greek", 'style:font-name="Symbol"')
    styles += style("Gone", 'text:display="none"')
    remark = f"<office:annotation>{p('Too high?')}</office:annotation>"
    body = p(f"Below 10{span('2', 'Up')} {span('m', 'Greek')}g{span(' or so', 'Gone')}{remark}.")
    body += f'<text:section text:display="none">{p("A draft.")}</text:section>'
    body += f"<text:tracked-changes><text:changed-region><text:deletion>{p('Cut.')}</text:deletion>"
    assert said(odt(f"{body}</text:changed-region></text:tracked-changes>", styles), "a.odt") == ["Below 10² μg."]


def test_the_lines_of_the_contents_are_pointers():
    contents = f"<text:table-of-content><text:index-body>{p('Fees 3')}</text:index-body></text:table-of-content>"
    assert said(odt(contents + p("Four an hour.")), "a.odt") == ["Four an hour."]


def test_chapters_keep_their_numbers_beside_headings_that_have_none():
    def h(text, level=1, name="Large"):
        return f'<text:h text:outline-level="{level}" text:style-name="{name}">{text}</text:h>'

    levels = "".join(
        f'<text:outline-level-style text:level="{n}" style:num-format="1" text:display-levels="{n}"/>'
        for n in (1, 2, 3)
    )
    styles = f"<office:styles><text:outline-style>{levels}</text:outline-style></office:styles>"
    own = style("Title", 'fo:font-size="28pt"', "paragraph") + style("Big", 'fo:font-size="110%" fo:font-weight="bold"')
    own += style("Large", 'fo:font-size="18pt"', "paragraph")
    own += '<style:style style:name="Bare" style:family="paragraph" style:list-style-name=""/>'
    body = p("Pool", "Title") + h("Preface", 1, "Bare") + p("Welcome.") + h("Fees") + p("Four.")
    body += p(span("Children", "Big")) + p("Two.") + h("<text:number>1.1</text:number>Refunds", 2) + p("None.")
    body += h("Rules") + p("No diving.")
    file = odt(body, own, **{"styles.xml": f"<office:document-styles {SPACES}>{styles}</office:document-styles>"})
    assert said(file, "a.odt", "heading") == [
        ("Welcome.", "Pool > Preface"),
        ("Four.", "Pool > 1 Fees"),
        ("Two.", "Pool > 1 Fees > Children"),
        ("None.", "Pool > 1 Fees > 1.1 Refunds"),
        ("No diving.", "Pool > 2 Rules"),
    ]
