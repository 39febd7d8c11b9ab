import pytest

from ranker.sources.docx.numerals import numeral
from tests.extras.word.files import HIDDEN, paragraph, plain, read, run, settings, style, table


def level(depth, pattern, form="decimal", start=1, **more):
    return f'<w:lvl w:ilvl="{depth}">{settings(start=start, numFmt=form, lvlText=pattern, **more)}</w:lvl>'


def definition(*levels, name=0):
    return f'<w:abstractNum w:abstractNumId="{name}">{"".join(levels)}</w:abstractNum>'


def use(name, overrides="", of=0):
    return f'<w:num w:numId="{name}">{settings(abstractNumId=of)}{overrides}</w:num>'


def in_list(depth=0, name=1):
    return f"<w:numPr>{settings(ilvl=depth, numId=name)}</w:numPr>"


def clause(depth=0, name=1, text="x"):
    return paragraph(text, layout=in_list(depth, name))


def labels(*body, **parts):
    return " ".join(text.removesuffix(" x") for text in plain(*body, **parts))


CLAUSES = definition(level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter")) + use(1)


def test_clauses_are_counted_on_across_other_paragraphs():
    body = *map(clause, (0, 1, 2, 2)), paragraph("Note"), *map(clause, (1, 2, 0, 1))
    assert labels(*body, numbering=CLAUSES) == "1. 1.1 (a) (b) Note 1.2 (a) 2. 2.1"


def test_a_clause_is_read_with_the_one_that_it_is_part_of():
    body = clause(0, text="Fares"), clause(1, text="These travel free:"), clause(2, text="dogs")
    *_, last = read(*body, numbering=CLAUSES)
    assert (last.kind, last.text) == ("item", "- (a) dogs")
    assert "These travel free" in last.context


def test_lists_of_one_definition_continue_unless_they_restart():
    restart = f'<w:lvlOverride w:ilvl="0">{settings(startOverride=7)}</w:lvlOverride>'
    body = (clause(0, name) for name in (1, 2, 3, 3))
    assert labels(*body, numbering=CLAUSES + use(2) + use(3, restart)) == "1. 2. 7. 8."


def test_a_level_that_is_passed_over_counts_as_begun():
    assert labels(clause(1), clause(0), numbering=CLAUSES) == "1.1 2."


def test_a_level_may_never_restart_and_may_write_those_above_in_digits():
    levels = level(0, "Part %1", "upperRoman"), level(1, "%1.%2", isLgl=1, lvlRestart=0)
    assert labels(*map(clause, (0, 1, 0, 1)), numbering=definition(*levels) + use(1)) == "Part I 1.1 Part II 2.2"


def test_a_heading_keeps_the_number_that_its_style_gives():
    numbering = definition(level(0, "%1"), level(1, "%1.%2", pStyle="heading 2")) + use(1)
    styles = "".join(style(f"heading {n}", layout=f"<w:numPr>{settings(numId=1)}</w:numPr>") for n in (1, 2))
    first, second = (paragraph("Fares", layout=settings(pStyle=f"heading {n}")) for n in (1, 2))
    unnumbered = paragraph("Index", layout=settings(pStyle="heading 1") + in_list(name=0))
    found = read(first, second, unnumbered, numbering=numbering, styles=styles)
    assert [block.heading for block in found] == ["1 Fares", "1 Fares > 1.1 Fares", "Index"]


def test_a_definition_may_take_its_levels_from_a_list_style():
    numbering = CLAUSES + definition(settings(numStyleLink="Law"), name=1) + use(2, of=1)
    styles = style("Law", kind="numbering", layout=in_list())
    assert labels(clause(0, 2), clause(1, 2), numbering=numbering, styles=styles) == "1. 1.1"


def test_an_empty_paragraph_takes_a_number_but_a_hidden_or_deleted_one_does_not():
    hidden = paragraph(run("x", HIDDEN), layout=f"{in_list()}<w:rPr>{HIDDEN}</w:rPr>")
    deleted = paragraph(f"<w:del>{run('x')}</w:del>", layout=f"{in_list()}<w:rPr><w:del/></w:rPr>")
    assert labels(clause(), hidden, deleted, clause(), clause(text=""), clause(), numbering=CLAUSES) == "1. 2. 4."


def test_a_section_break_takes_a_number_only_with_something_to_show():
    bare, picture = (paragraph(*runs, layout=f"{in_list()}<w:sectPr/>") for runs in ([], ["<w:r><w:drawing/></w:r>"]))
    assert labels(bare, clause(), picture, clause(), numbering=CLAUSES) == "1. 3."


def test_rows_are_numbered_too():
    rows = table(["No", "Item"], [clause(text=""), "Oars"], [clause(text=""), "Rope"])
    assert plain(rows, clause(), numbering=CLAUSES)[1:] == ["No: 1.; Item: Oars", "No: 2.; Item: Rope", "3. x"]


def test_a_custom_format_pads_with_zeros():
    custom = '<mc:AlternateContent><mc:Choice><w:numFmt w:val="custom" w:format="001, 002, 003, ..."/></mc:Choice>'
    padded = level(0, "R%1").replace(settings(numFmt="decimal"), f"{custom}</mc:AlternateContent>")
    assert labels(clause(), numbering=definition(padded) + use(1)) == "R001"


def test_a_list_without_a_definition_has_bullets():
    assert [block.text for block in read(clause(), clause(99, 5))] == ["- x", "- x"]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("lowerLetter", {1: "a", 26: "z", 28: "bb", 10**8: "100000000"}),
        ("upperRoman", {4: "IV", 49: "XLIX", 1994: "MCMXCIV", 0: "0"}),
        ("decimalZero", {7: "07", 12: "12"}),
        ("ordinal", {1: "1st", 12: "12th", 23: "23rd"}),
        ("cardinalText", {3: "Three", 40: "Forty", 21: "Twenty-one"}),
        ("ordinalText", {5: "Fifth", 8: "Eighth", 9: "Ninth", 12: "Twelfth", 20: "Twentieth", 31: "Thirty-first"}),
        ("chineseCounting", {3: "三", 10: "十", 12: "十二", 21: "二十一"}),
        ("decimalEnclosedCircle", {2: "②", 21: "21"}),
        ("russianLower", {3: "в"}),
        ("unheardOf", {3: "3"}),
    ],
)
def test_counts_are_written_in_their_format(form, expected):
    assert {count: numeral(count, form) for count in expected} == expected
