import pytest

from tests.extras.pdf.files import lines, own_font, said, text


@pytest.mark.parametrize(
    ("end", "start", "elsewhere", "wanted"),
    [
        ("co-", "operative", "A co-operative runs it.", "co-operative"),
        ("co-", "operative", "A cooperative runs it.", "cooperative"),
        ("timber-", "framed", "Its timber is oak.", "timber-framed"),
        ("govern-", "ment", "They govern it.", "government"),
        ("Anglo-", "Saxon", "It is old.", "Anglo-Saxon"),
        ("pre-", "and post-war", "It is old.", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_a_lines_end_follows_the_documents_own_spelling(end, start, elsewhere, wanted):
    page = lines(700, [f"The mill by the lock is one of the few {end}", f"{start} buildings that remain."])
    assert f"few {wanted} buildings" in said(page + text(640, elsewhere))[0]


@pytest.mark.parametrize(
    ("marks", "wanted"),
    [([(704, "3")], "10³"), ([(704, "b")], "10^b"), ([(704, "th")], "10th"), ([(704, "3"), (697, "4")], "10 3/4")],
)
def test_what_is_raised_does_not_run_into_its_number(marks, wanted):
    raised = b"".join(text(y, mark, x=156.5, size=7) for y, mark in marks)
    page = text(700, "The yard covers 10") + raised + text(700, "square feet.", x=165)
    assert said(page) == [f"The yard covers {wanted} square feet."]


@pytest.mark.parametrize(
    ("font", "meant", "wanted"), [("SymbolMT", "\uf06d", "μ"), ("OpenSymbol", "\uf06d", "μ"), ("Own", "\x04", "\ufffd")]
)
def test_a_symbol_is_read_or_at_least_keeps_its_place(font, meant, wanted):
    page = b"BT /plain 10 Tf 72 700 Td (Take 50 ) Tj /own 10 Tf (m) Tj /plain 10 Tf (g a day.) Tj ET"
    assert said(page, **own_font(font, {"m": meant})) == [f"Take 50 {wanted}g a day."]


def test_a_page_of_unknown_letters_is_named(caplog):
    said(text(700, "abc abc abc", font="own"), **own_font("Own", {"a": "\x04", "b": "\x05", "c": "\x06"}))
    assert "do not say which letters they draw (1)" in caplog.text


@pytest.mark.parametrize(
    ("drawn", "wanted"),
    [
        ("cba 14 fed", "דהו 14 אבג"),
        ("cba OAK INN fedcba", "אבגדהו OAK INN אבג"),
        ("(cba) fed", "דהו (אבג)"),
        ("kj", "سلا"),
    ],
)
def test_text_from_the_right_is_in_the_order_of_reading(drawn, wanted):
    letters = dict(zip("abcdef", "אבגדהו", strict=True)) | {"j": "س", "k": "لا"}
    page = text(700, drawn, font="own")
    assert said(page, **own_font("Own", letters)) == [wanted]
