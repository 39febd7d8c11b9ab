"""Programs rely on these names, so one may be added but never removed."""

import argparse
import dataclasses
import importlib
import json
from pathlib import Path

import pytest

import ranker
import splitters
from ranker.cli.main import COMMANDS
from ranker.pipeline.options import GROUPS
from splitters.declared import flag

PINNED = json.loads(Path(__file__).with_name("public_names.json").read_bytes())


def test_the_packages_export_exactly_these_names():
    assert set(ranker.__all__) == {
        *("rank", "locate", "decide", "arank", "adecide", "near_uniform", "Index", "Ranker"),
        *("check", "acheck", "Verdict", "check_each", "acheck_each", "Support"),
        *("find", "Findings", "compare", "Comparison"),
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


def flags_of(command):
    parser = argparse.ArgumentParser()
    importlib.import_module(f"ranker.cli.{command}").configure(parser)
    return {action.option_strings[-1] for action in parser._actions[1:] if action.option_strings and shown(action)}


def shown(action):
    return action.help != argparse.SUPPRESS


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_exactly_its_pinned_flags(command):
    assert flags_of(command) == set(PINNED["flags"][command].split())


def members_of(kind):
    fields = {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    return {name for name in {*dir(kind), *fields} - set(dir(Exception)) if not name.startswith("_")}


def public_classes():
    exported = {name: getattr(package, name) for package in (ranker, splitters) for name in package.__all__}
    return {name: kind for name, kind in exported.items() if isinstance(kind, type) and members_of(kind)}


def test_the_classes_have_exactly_their_pinned_members():
    found = {name: members_of(kind) for name, kind in public_classes().items()}
    assert found == {name: set(members.split()) for name, members in PINNED["members"].items()}


def json_fields():
    text = "# Inn\n\nTea.\n\nSee [dogs](dogs.md).\n\nEggs.\n\n<script>track()</script>"
    ranking = ranker.locate("dogs", text, explain=True, neighbours=1, by="document").to_dict()
    hit = ranking["blocks"][0]
    questions = {"c": ranker.Choice("?", ["a", "b"]), "s": ranker.Score("?", ["a", "b"]), "n": ranker.Noul("?")}
    answers = {"c": {"a": 0.5, "b": 0.5}, "s": [0.5, 0.5], "n": 0.5}
    decision = ranker.decide("state", questions, provider=lambda *_: answers).to_dict()
    return {
        "ranking": ranking,
        "hit": hit,
        "explain": hit["explain"],
        "document": ranking["documents"][0],
        "skipped span": ranking["skippedSpans"][0],
        "usage": ranking["usage"],
        "decision": decision,
        **{answer["type"]: answer for answer in decision["answers"].values()},
    }


def test_responses_have_exactly_their_pinned_fields():
    found = {name: set(value) for name, value in json_fields().items()}
    assert found == {name: set(fields.split()) for name, fields in PINNED["json"].items()}
