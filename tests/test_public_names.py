"""Programs rely on these names, so one may be added but never removed."""

import dataclasses

import pytest

import ranker
import splitters
from ranker.pipeline.options import GROUPS
from splitters.declared import flag


def test_the_packages_export_exactly_these_names():
    assert set(ranker.__all__) == {
        *("rank", "locate", "decide", "arank", "adecide", "near_uniform", "Index"),
        *("Ranking", "Hit", "Judge", "Judgment", "Candidate", "Usage"),
        *("Choice", "Noul", "Score", "Request", "Decision", "Decider", "Limits"),
        *("ChoiceAnswer", "NoulAnswer", "ScoreAnswer"),
        *("RankerError", "InputError", "ProviderError", "ReplyError", "TransportError", "StorageError"),
    }
    assert set(splitters.__all__) == {"split", "sentences", "Block", "SplitError"}


@pytest.mark.parametrize("package", [ranker, splitters])
def test_every_exported_name_exists_and_is_documented(package):
    for name in package.__all__:
        assert getattr(package, name).__name__ == name and getattr(package, name).__doc__


def test_the_reference_lists_every_ranking_option(corpora):
    reference = (corpora.parent / "docs" / "reference.md").read_text("utf-8")
    flags = [flag(field.name) for group in GROUPS for field in dataclasses.fields(group)]
    assert [name for name in flags if f"`{name}`" not in reference] == []
