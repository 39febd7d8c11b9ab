import json

import pytest

from ranker.base.errors import InputError
from ranker.evaluation.questions import read_question_set, sample_questions
from ranker.evaluation.quotes import find_quote

TEXT = "# Rooms\r\n\r\nCarpets are red. **Pets** stay\r\nfree, see [the rules](rules.md) first. It’s for pets only.\r\n"


def written(tmp_path, *rows):
    path = tmp_path / "set.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def quoted(documents):
    return [[d.text[start:end] for start, end in q.evidence] for d in documents for q in d.questions]


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("Carpets are red.", ["Carpets are red."]),
        ("pets", ["pets"]),
        ("pets stay free", ["Pets** stay\r\nfree"]),
        ("see the rules first.", ["see [the rules](rules.md) first"]),
        ("It's for pets", ["It’s for pets"]),
        ("Dogs stay free", []),
        ("?!", []),
    ],
)
def test_a_retyped_quote_is_found(quote, found):
    assert [TEXT[start:end] for start, end in find_quote(quote, TEXT)] == found


def test_every_occurrence_is_evidence_also_without_spaces():
    assert find_quote("免费", "宠物免费入住。停车免费。") == [(2, 4), (9, 11)]


def test_csv_and_json_lines_agree(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_bytes(TEXT.encode("utf-8-sig"))
    (tmp_path / "set.csv").write_text(
        "Question;Document;Quote;Kind\nRed?;docs\\a.md;Carpets are red.;Literal\nPool?;docs/a.md;none;\n"
        'Both?;./docs/a.md;"[""Rooms"", ""pets only""]";\nOpen?;"We open\n\nat 7.";at 7;\n'
    )
    lines = written(
        tmp_path,
        {"question": "Red?", "document": "docs/a.md", "quote": "Carpets are red.", "kind": "literal"},
        {"question": "Pool?", "document": "docs/a.md", "quote": None},
        {"question": "Both?", "document": "docs/a.md", "quote": ["Rooms", "pets only"]},
        {"question": "Open?", "document": "We open\n\nat 7.", "quote": "at 7"},
    )
    table, documents = read_question_set(tmp_path / "set.csv"), read_question_set(lines)
    assert quoted(documents) == [["Carpets are red."], [], ["Rooms", "pets only"], ["at 7"]]
    assert [(d.text, d.questions) for d in table] == [(d.text, d.questions) for d in documents]


def scoped(tmp_path, second):
    questions = [
        {"question": "A?", "evidence": [[0, 3]], "scope": [0, 4]},
        {"question": "B?", "scope": [6, 10], **second},
    ]
    return read_question_set(written(tmp_path, {"id": "d", "text": "One.\n\nTwo.", "questions": questions}))


def test_one_scoped_unanswerable_question_narrows_every_question(tmp_path):
    assert [(d.id, d.text) for d in scoped(tmp_path, {"answerable": False})] == [("d", "One."), ("d", "Two.")]


def test_narrowing_moves_the_evidence(tmp_path):
    questions = [{"question": "A?", "scope": [0, 4]}, {"question": "B?", "scope": [6, 10], "evidence": [[6, 9]]}]
    assert quoted(read_question_set(written(tmp_path, {"text": "One.\n\nTwo.", "questions": questions}))) == [
        [],
        ["Two"],
    ]


def test_answerable_questions_alone_are_asked_over_the_whole_text(tmp_path):
    assert [d.text for d in scoped(tmp_path, {"evidence": [[6, 9]]})] == ["One.\n\nTwo."]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"question": "Q?", "document": "handbok.md", "quote": None}, "line 1: 'handbok.md' does not exist"),
        ({"question": "Q?", "document": "docs/NOTES", "quote": None}, "does not exist"),
        ({"question": "Q?", "document": ".", "quote": None}, "is a folder"),
        ({"question": "Q?", "document": "Some text", "quote": "other"}, "the quote 'other' is not in"),
        ({"question": "Q?", "document": "Some text", "quote": True}, "the quote is true"),
        ({"question": "Q?", "document": "Some text", "qoute": "text"}, 'has no "quote"'),
        ({"question": " ", "document": "Some text", "quote": None}, "has no question"),
        ({"text": "abc", "questions": [{"question": "Q?", "evidence": [[1, 9]]}]}, "not a span"),
        ({"text": "abc", "questions": [{"question": "Q?", "answerable": True}]}, "true with evidence"),
        ({"text": "abc", "questions": []}, "holds no questions"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_question_set(written(tmp_path, row))


def test_a_seed_fixes_the_sample_and_a_larger_sample_holds_a_smaller(corpora):
    documents = read_question_set(corpora / "questions.jsonl")

    def ids(count, seed):
        return {question.id for document in sample_questions(documents, count, seed) for question in document.questions}

    assert len(ids(20, 1)) == 20
    assert ids(20, 1) < ids(50, 1)
    assert ids(20, 1) != ids(20, 2)
