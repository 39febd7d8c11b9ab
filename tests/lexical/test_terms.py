import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.retrieval.terms import matched_terms, matching_spans, question_terms, terms

FINDS = [
    ("en", "refund", "Refunds"),
    ("en", "refunds?", "REFUNDABLE."),
    ("en", "pricing", "price"),
    ("en", "user", "the user’s"),
    ("en", "creche", "crèche"),
    ("en", "crèche", "cre\u0300che"),
    ("en", "strasse", "Straße"),
    ("en", "lodz", "Łódź"),
    ("en", "office", "oﬃce"),
    ("en", "abc", "ＡＢＣ"),
    ("en", "cancellation", "cancel\xadlation"),
    ("en", "failed", "\x1b[1;31mfailed\x1b[0m"),
    ("en", "upload", "`maxUploadSize`"),
    ("en", "server", "HTTPServer"),
    ("en", "idle", "pool_idle_limit"),
    ("en", "github", "GitHub"),
    ("en", "api", "APIs"),
    ("en", "email", "e-mail"),
    ("en", "nonrefundable", "non-refundable"),
    ("en", "1.2.3", "v1.2.3"),
    ("en", "1.2", "v1.2.3."),
    ("en", "1000", "1,000"),
    ("en", "GB", "10GB"),
    ("en", "USA", "U.S.A."),
    ("en", "c++", "C/C++17"),
    ("en", "押金", "押金会退还"),
    ("en", "iphone", "用iPhone付款"),
    ("en", "책", "책을 읽다"),
    ("en", "ホテル", "ﾎﾃﾙの予約"),
    ("en", "มัดจำ", "คืนเงินมัดจำภายในเจ็ดวัน"),
    ("en", "كتاب", "كِتَاب"),
    ("de", "Haus", "Häuser"),
    ("fr", "hôtel", "l'hôtel"),
    ("fr", "préparé", "préparées"),
    ("fr", "preparees", "préparées"),
    ("es", "habitacion", "habitaciones"),
    ("ru", "красный", "красная"),
    ("ru", "елка", "ёлки"),
    ("tr", "istanbul", "İstanbul'da"),
    ("tr", "ABD", "ABD'deki"),
    ("it", "oro", "dell'oro"),
    ("hi", "25", "२५"),
    ("el", "οδος", "ΟΔΌΣ"),
    ("hi", "लड़का", "लड़कों"),
]


@pytest.mark.parametrize(("language", "question", "text"), FINDS)
def test_a_word_finds_its_other_forms(language, question, text):
    assert matched_terms(question, text, language)


@pytest.mark.parametrize(
    ("question", "text"),
    [("C++", "C and C#"), ("C#", "C++ or C"), ("C", "C++"), ("3.5", "35"), ("1.2.3", "1.23"), ("दिन", "दान")],
)
def test_different_words_stay_apart(question, text):
    assert matched_terms(question, text, "en") == []


def test_an_identifier_is_one_term_in_any_style():
    wholes = {terms(name, "en")[0] for name in ("pool_idle_limit", "poolIdleLimit", "--pool-idle-limit")}
    assert len(wholes) == 1
    assert wholes.isdisjoint(terms("pool idle limit", "en"))


@pytest.mark.parametrize(
    ("language", "question", "kept"),
    [
        ("en", "What is the corkage?", "corkage"),
        ("en", "What Is The Corkage?", "corkage"),
        ("en", "WHAT IS THE CORKAGE?", "corkage"),
        ("en", "Why can't I park?", "park"),
        ("en", "Do you ship to the US in May?", "ship US May"),
        ("en", "IT support", "IT support"),
        ("en", "to be or not", "to be or not"),
        ("de", "Wann wird die Kaution erstattet?", "Kaution erstattet"),
        ("es", "¿Cuánto es el depósito?", "depósito"),
    ],
)
def test_stop_words_leave_a_question_unless_they_are_names_or_all_there_is(language, question, kept):
    assert question_terms(question, language) == terms(kept, language)


def test_spans_cover_the_matching_words():
    text = "No Refunds; see 退还押金规则 (refundable)."
    assert [text[a:b] for a, b in matching_spans("the refund 押金", text, "en")] == ["Refunds", "押金", "refundable"]


ODD_TEXT = st.text(st.characters() | st.sampled_from("aB1._-'’,+#: \ud800\u0301\u0640ﷺ押ไั½"), max_size=40)


@given(ODD_TEXT, st.sampled_from(["en", "ar", "tr", "zh"]))
def test_any_text_gives_terms_that_an_index_can_hold_and_finds_itself(text, language):
    found = terms(text, language)
    assert " ".join(found).encode().decode().split() == found
    assert set(question_terms(text, language)) <= set(found)
    assert bool(question_terms(text, language)) == bool(found)
    edges = [edge for span in matching_spans(text, text, language) for edge in span]
    assert edges == sorted(set(edges))
    assert bool(edges) == bool(found)


@given(st.text("aeéÈñüçÅốйё한글がो ", max_size=20))
def test_composed_and_decomposed_text_give_the_same_terms(text):
    assert terms(unicodedata.normalize("NFD", text), "en") == terms(unicodedata.normalize("NFC", text), "en")


@pytest.mark.parametrize("unit", ["ay", "a_", "aB", "1.", "\u0301\u0316", "ก\u0e38\u0e48"])
def test_terms_of_an_endless_word_are_short(unit):
    assert max(map(len, terms("a" + unit * 20_000, "en"))) <= 128


def test_threads_get_the_same_stems():
    words = [f"{a}{b}{c}ations" for a in "bcdfg" for b in "aeiou" for c in "lmnprst"]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda word: terms(word, "en"), words))
    assert together == [terms(word.title(), "en") for word in words]
