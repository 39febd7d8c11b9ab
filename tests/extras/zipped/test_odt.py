from splitters.in_force import in_force
from tests.extras.zipped.files import SPACES, odt
from tests.sources.files import blocks, said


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
    found = said(odt(f"{body}</text:changed-region></text:tracked-changes>", styles), "a.odt")
    assert found == ["Below 10² μg.", "Comment: Too high?"]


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


def table(*rows):
    cells = ("".join(f"<table:table-cell>{one}</table:table-cell>" for one in row) for row in rows)
    return f"<table:table>{''.join(f'<table:table-row>{row}</table:table-row>' for row in cells)}</table:table>"


def test_what_is_struck_or_hidden_by_a_condition_is_not_read():
    styles = style("Out", 'style:text-line-through-style="solid"')
    body = p(
        f'Pay {span("90", "Out")}{span("0", "Out")}650<text:hidden-text text:is-hidden="true">0</text:hidden-text>.'
    )
    body += p('<text:hidden-paragraph text:is-hidden="true"/>Or less.')
    body += f'<text:section text:display="condition" text:is-hidden="true">{p("A draft.")}</text:section>'
    level = '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
    styles += f'<text:list-style style:name="N">{level}</text:list-style>'
    body += listed(p(span("Mow", "Out")), attributes='text:style-name="N"')
    assert said(odt(body, styles), "a.odt", "text") == [("Pay 650.", "Pay ~~900~~650.")]


def test_a_tracked_row_is_left_out_and_a_table_in_a_cell_keeps_its_rows():
    inner = table(map(p, ["Length", "Fee"]), map(p, ["Short", "4"]), map(p, ["Long", "6"]))
    body = table(map(p, ["Item", "Price"]), [p("Berth"), inner], map(p, ["Sauna", "15"]), map(p, ["Logs", "6"]))
    body = body.replace(f"><table:table-cell>{p('Sauna')}", f' table:style-name="R"><table:table-cell>{p("Sauna")}')
    tracked = '<style:table-row-properties xmlns:loext="urn:loext" loext:text-changes-only="false"/>'
    found = said(odt(body, f'<style:style style:name="R">{tracked}</style:style>'), "a.odt")
    assert found[-2:] == ["Item: Berth; Price: Length: Long; Fee: 6", "Item: Logs; Price: 6"]


def test_the_boxes_of_a_form_are_read_with_their_state():
    boxes = '<f:checkbox f:id="a" f:label="Alarm" f:current-state="checked"/><f:checkbox f:id="b"/>'
    body = f'<office:forms xmlns:f="urn:form">{boxes}</office:forms>'
    body += p('<draw:control draw:control="a"/>') + p('<draw:control draw:control="b"/>Boiler')
    assert said(odt(body), "a.odt") == [in_force("☒ Alarm"), in_force("☐ Boiler")]


def test_charts_and_page_headers_are_read():
    data = table(map(p, ["Year", "Sold"]), map(p, ["2026", "4"]))
    chart = (
        f"<office:x {SPACES}><office:body><office:chart><chart>{data}</chart></office:chart></office:body></office:x>"
    )
    page = f"<style:header>{p('AV-2291')}</style:header><style:footer>{p('Page 2')}</style:footer>"
    styles = f"<office:document-styles {SPACES}><style:master-page>{page}</style:master-page></office:document-styles>"
    body = p('<draw:frame><draw:object xmlns:x="urn:xlink" x:href="./Object 1"/></draw:frame>')
    found = blocks(odt(body, **{"Object 1/content.xml": chart, "styles.xml": styles}), "a.odt")
    assert [(one.plain, one.pointer) for one in found[1:]] == [("Year: 2026; Sold: 4", False), ("AV-2291", True)]


def test_a_checklist_under_an_entry_without_a_number_keeps_its_boxes():
    bullet = '<text:list-level-style-bullet text:level="2" text:bullet-char="☐"/>'
    entry = f"<text:list-header>{p('Car')}{listed(p('Tyres replaced'))}</text:list-header>"
    body = f'<text:list text:style-name="L">{entry}</text:list>'
    found = said(odt(body, f'<text:list-style style:name="L">{bullet}</text:list-style>'), "a.odt")
    assert found == ["Car", in_force("☐ Tyres replaced")]
