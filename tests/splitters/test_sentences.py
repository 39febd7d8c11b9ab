import pytest

import splitters
from splitters import SplitError, sentences, split
from splitters.sentence import segmenters


@pytest.mark.parametrize(
    "expected",
    [
        ["Ask Prof. Lake about the U.S. permit, i.e. form No. 7.", "It is free."],
        ["The ferry leaves\nat noon.", "Dogs ride\r\non deck."],
        ['He said "Sit down. Hold on."', "**Never stand.**", "_Ever._", "Thanks"],
        ["Type `a. B?` here.", "`go` starts it.", "See [Part 1. Oars](a.md#b.C) too."],
        ["Open https://example.org/a?B=1.", "Then wait."],
        ["It froze.[11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]", "It thawed.[^a]", "It rained."],
        ["Play E♭ and ☉ now!", "Rest ∮ after."],
        ["> The lake is deep.", "> It is cold."],
        ["120. Row out.", "Row back."],
        ["Wait\t. . .\tgo"],
        ["Really? ??"],
    ],
)
def test_sentences(expected):
    text = ("\n" if expected[0].startswith(">") else " ").join(expected)
    assert [one.text for one in split(text, granularity="sentence")] == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["船九点开。", "“几点回？”他问。", "五点。"]),
        ("German", ["Wir fahren am 3. Mai bzw. später. ", "Es ist kalt."]),
        ("hi", ["नाव नौ बजे जाती है। ", "वह पाँच बजे लौटती है।"]),
        ("ar", ["يغادر القارب صباحا، ويعود مساء. ", "الرحلة مجانية."]),
        ("pt-BR", ["O barco sai cedo. ", "Volta tarde."]),
    ],
)
def test_languages(language, expected):
    found = split("".join(expected), granularity="sentence", language=language)
    assert [one.text for one in found] == [one.strip() for one in expected]


def test_a_sentence_keeps_its_parent_and_reads_with_what_precedes_it():
    text = "# Boats\n\nWe have:\n\n- The [skiff](s.md) is light.\n  It **tips** easily."
    parent = split(text, source="a.md")[-1]
    first, second = sentences(parent)
    assert second.context == "Boats\nWe have:\nThe skiff is light.\nIt tips easily."
    assert second.to_dict() == parent.to_dict() | {
        "id": "b2.s1",
        "text": "It **tips** easily.",
        "start": 51,
        "line": 6,
        "key": f"{parent.key}.s1",
        "digest": second.digest,
        "block": "b2",
        "sentence": 1,
        "sentenceOffset": 32,
    }
    assert split(text, source="a.md", granularity="sentence")[-2:] == [first, second]
    assert sentences(second) == [second]


def test_a_sentences_lead_is_bounded():
    last = split("The water is cold today. " * 50, granularity="sentence")[-1]
    assert 150 < len(last.lead) <= 200


def test_code_rows_and_headings_stay_whole_even_inside_a_section():
    units = ["# One. Two", "Go now. ", "Come back.", "```\na. B. C\n```", "|a|b|\n|-|-|", "|Go. Stop.|Yes.|"]
    text = "{}\n\n{}{}\n\n{}\n\n{}\n{}".format(*units)
    assert [one.text for one in split(text, granularity="sentence", split="heading")] == list(map(str.strip, units))
    assert len(split(text, granularity="sentence")) == 6


@pytest.mark.parametrize(
    ("text", "most", "expected"),
    [
        ("Dr. Lake rows. She is fast. We wait.", 28, ["Dr. Lake rows. She is fast.", "We wait."]),
        ("```\nrow out. Then\nrow back\n```", 20, ["```\nrow out. Then", "row back\n```"]),
        ("one two [three four](u) five", 18, ["one two", "[three four](u)", "five"]),
        ("abcdefg", 3, ["abc", "def", "g"]),
        ("abe\u0301cd", 3, ["ab", "e\u0301c", "d"]),
    ],
)
def test_long_spans_are_cut_at_the_best_place(text, most, expected):
    assert [one.text for one in split(text, max_block_chars=most)] == expected


def test_without_sentencex_auto_falls_back_and_naming_it_is_an_error(monkeypatch):
    monkeypatch.setattr(segmenters, "_has_sentencex", lambda: False)
    assert len(split("Ele saiu? Sim.", granularity="sentence", language="pt")) == 2
    with pytest.raises(SplitError, match=r"pip install .*\[sentencex\]"):
        splitters.split("One.", segmenter="sentencex")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("es", ["El Sr. García y la Dra. Pérez reman.", "Vuelven."]),
        ("fr", ["Le Dr. Martin rame, p. ex. ici.", "Il rentre."]),
        ("nl", ["Dhr. Jansen roeit.", "Hij komt."]),
        ("ru", ["Это лодка, т.е. судно.", "Конец."]),
    ],
)
def test_titles_and_abbreviations_end_no_sentence_in_other_languages(language, expected):
    assert [one.text for one in split(" ".join(expected), granularity="sentence", language=language)] == expected
