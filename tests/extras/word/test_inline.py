import pytest

from tests.extras.word.files import HIDDEN, field, paragraph, plain, read, run, settings, style


def font(name):
    return f'<w:rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


def symbol(code, name="Symbol"):
    return f'<w:r><w:sym w:font="{name}" w:char="{code}"/></w:r>'


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (symbol("F06D"), "μ"),
        (symbol("006D"), "μ"),
        (run("m", font("Symbol")), "μ"),
        (run("\uf0b3\uf0b1", font("Symbol")), "≥±"),
        (run("m", settings(rStyle="Greek")), "μ"),
        (field('SYMBOL 109 \\f "Symbol" \\s 10', ""), "μ"),
        (symbol("F0FE", "Wingdings") + symbol("F0A8", "Wingdings"), "☑☐"),
        (symbol("F06D", "Unheard Of"), "\ufffd"),
        (symbol("no code"), "\ufffd"),
        (run("m", font("Segoe UI Symbol")), "m"),
    ],
)
def test_a_symbol_is_the_character_that_it_looks_like(runs, expected):
    styles = style("Greek", kind="character", font=font("Symbol"))
    assert [block.text for block in read(paragraph("50 ", runs, "g"), styles=styles)] == [f"50 {expected}g"]


def math(name, options="", **parts):
    inside = "".join(f"<m:{role}>{term(part)}</m:{role}>" for role, part in parts.items())
    return f"<m:{name}><m:{name}Pr>{options}</m:{name}Pr>{inside}</m:{name}>"


def term(text):
    return text if text.startswith("<") else f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (math("f", num="3", den="4"), "3/4"),
        (term("1") + math("f", num="3", den="4"), "1 3/4"),
        (math("f", num="a+b", den="2c"), "(a+b)/(2c)"),
        (math("f", num=math("f", num="1", den="2"), den="3"), "(1/2)/3"),
        (math("sSup", e="10", sup="-3") + term("5"), "10^-3 5"),
        (math("sSubSup", e="x", sub="i", sup="n+1"), "x_i^(n+1)"),
        (math("rad", deg="", e="x+1"), "√(x+1)"),
        (math("rad", deg="3", e="8"), "8^(1/3)"),
        (math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i"), "∑_(i=1)^n i"),
        (math("func", fName="sin", e="x"), "sin x"),
        (math("func", fName="cos", e=math("f", num="x", den="2")), "cos(x/2)"),
        (math("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="x"), "|x|"),
        (f"<m:m>{2 * f'<m:mr><m:e>{term(str(1))}</m:e><m:e>{term(str(2))}</m:e></m:mr>'}</m:m>", "1, 2; 1, 2"),
        (term("a") + f"<w:del>{term('b')}</w:del>", "a"),
    ],
)
def test_an_equation_is_written_on_one_line(xml, expected):
    assert plain(paragraph("Take ", f"<m:oMath>{xml}</m:oMath>", ".")) == [f"Take {expected}."]


@pytest.mark.parametrize(
    ("own", "of_paragraph", "is_shown"),
    [
        (HIDDEN, "", False),
        (settings(rStyle="Secret"), "", False),
        ("", "Aside", False),
        (settings(vanish=0), "Aside", True),
        (settings(rStyle="Secret"), "Aside", True),
        ("<w:webHidden/>", "", True),
        (f"<w:rPrChange><w:rPr>{HIDDEN}</w:rPr></w:rPrChange>", "", True),
    ],
)
def test_text_is_hidden_by_its_own_setting_or_its_styles(own, of_paragraph, is_shown):
    styles = style("Secret", kind="character", font=HIDDEN) + style("Aside", basedOn="Not") + style("Not", font=HIDDEN)
    found = plain(paragraph(run("Tea", own), layout=settings(pStyle=of_paragraph)), styles=styles)
    assert found == ["Tea"] * is_shown


def test_a_note_is_hidden_with_its_mark():
    marks = (
        f'<w:r><w:rPr>{font}</w:rPr><w:footnoteReference w:id="{n}"/></w:r>' for n, font in enumerate((HIDDEN, ""))
    )
    notes = (
        f'<w:footnote w:id="{n}">{paragraph(text)}</w:footnote>' for n, text in enumerate(("Or 700.", "With tax."))
    )
    assert plain(paragraph("It is 840", *marks), footnotes="".join(notes)) == ["It is 840", "With tax."]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        (f"<w:checkBox>{settings(default=0)}</w:checkBox>", "☐"),
        (f"<w:checkBox>{settings(default=0)}<w:checked/></w:checkBox>", "☒"),
        (f"<w:checkBox>{settings(default=1, checked=0)}</w:checkBox>", "☐"),
        (f"<w:ddList>{settings(result=1, listEntry='No')}{settings(listEntry='Yes')}</w:ddList>", "Yes"),
    ],
)
def test_a_form_shows_what_was_chosen(form, expected):
    runs = field("FORMCHECKBOX", "").replace('"begin"/>', f'"begin"><w:ffData>{form}</w:ffData></w:fldChar>')
    assert [block.text for block in read(paragraph("Insured: ", runs))] == [f"Insured: {expected}"]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("Now ") + run("90", "<w:strike/>") + run("0 ", "<w:dstrike/>") + run("840"), "Now ~~900~~ 840"),
        (run("In 1887") + run("1,4–6", settings(vertAlign="superscript")), "In 1887¹,⁴⁻⁶"),
        (run("The 2") + run("nd", settings(vertAlign="superscript")), "The 2nd"),
        (run("Book now!") + field('HYPERLINK "/b"', "Here"), "Book now\\![Here](/b)"),
        ('<w:r><w:pict><textpath xmlns="urn:schemas-microsoft-com:vml" string="Sale"/></w:pict></w:r>', "Sale"),
    ],
)
def test_formatting_that_changes_the_meaning_is_kept(runs, expected):
    assert [block.text for block in read(paragraph(runs))] == [expected]


@pytest.mark.parametrize("layout", ['<w:framePr w:dropCap="drop"/>', "<w:rPr><w:del/></w:rPr>"])
def test_a_drop_cap_and_a_paragraph_whose_end_was_deleted_join_the_next(layout):
    start = paragraph("B", layout=layout)
    assert plain(start, paragraph("oats sail."), start) == ["Boats sail.", "B"]


def test_brackets_after_a_notes_mark_are_no_link():
    body = paragraph("See clause 4", '<w:r><w:footnoteReference w:id="2"/></w:r>', "(b).")
    notes = f'<w:footnote w:id="2">{paragraph("As amended.")}</w:footnote>'
    block, _ = read(body, footnotes=notes)
    assert (block.plain, block.url) == ("See clause 4(b).", None)
