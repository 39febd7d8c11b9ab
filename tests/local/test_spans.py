"""The extractive model: the span of `locate`, and its choice among a sentence's values."""

import dataclasses

import pytest

import ranker
from ranker.cli import pretty
from ranker.models import published
from ranker.tables import values

TERMS = """# Terms 🙂

Either party may terminate on **thirty (30) days'** written notice, and must pay what is due within 10 days.

Breakfast is served from 7 to 10. Parking is $20 a night.

Coffee is free, and juice is $4.

Dogs are not allowed.
"""


def test_the_first_hit_of_locate_has_the_words_that_answer_and_they_are_lit(monkeypatch):
    ranking = ranker.locate("How much notice is needed to terminate?", TERMS, provider="local")
    first, *others = ranking.to_dict()["blocks"]
    span = first["span"]
    assert span["text"] == TERMS[span["start"] : span["end"]] == "thirty (30) days"
    assert others and not any("span" in hit for hit in others)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;33mthirty (30) days\x1b[0m" in "\n".join(pretty.lines(ranking, "en"))


def test_locate_goes_on_without_a_span_if_the_model_cannot_be_had(monkeypatch, tmp_path, caplog):
    monkeypatch.setattr(published, "EXTRACTOR", dataclasses.replace(published.EXTRACTOR, name=str(tmp_path)))
    [hit] = ranker.locate("How much is parking?", "Parking is $20.", provider="local").blocks
    assert hit.span is None and "the answer gets no span" in caplog.text


def test_fast_gives_no_span_unasked():
    assert ranker.locate("How much is parking?", TERMS, provider="local", model="fast").blocks[0].span is None


@pytest.mark.parametrize(
    ("question", "kind", "expected"),
    [
        ("How much notice is needed to terminate?", "duration", ("thirty (30) days", "P30D")),
        ("How soon must what is due be paid?", "duration", ("10 days", "P10D")),
        ("How much is parking?", "money", ("$20", 20)),
        ("How much is coffee?", "money", ("free", 0)),
        ("How much is breakfast?", "money", None),
        ("Are dogs allowed?", "answer", ("Dogs are not allowed.", None)),
    ],
)
def test_the_model_chooses_the_value_that_answers(question, kind, expected):
    asker = ranker.Ranker(provider="local", model="fast", top=3)
    asked = asker.ask(question, TERMS, "locate")
    found = values.answer(asker, asked, asked.ranking().blocks, kind)
    assert (found and (found.fields["answer"], found.fields.get("value"))) == expected
