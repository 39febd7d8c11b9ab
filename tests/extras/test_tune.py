"""Training, on the real cross-encoder: the smallest model that has an adapter."""

import dataclasses
import json

import numpy as np
import pytest
from safetensors.numpy import save_file

import ranker
from ranker.cli.main import main
from ranker.models import cross_encoder, published
from ranker.models.adapter import serialized
from ranker.models.loader import ModelLoader
from ranker.tuning import training
from ranker.tuning.examples import Example

SPEC, LOADER = published.tuned(published.CROSS_ENCODER), ModelLoader(threads=1)
FAST = ["--model", "fast", "--threads", "1"]


def inn(number):
    return (
        f"Room {number} has a kettle.\n\nThe zorb for room {number} is kept in the shed.\n\nRoom {number} faces east."
    )


def labels(path, wanted="bicycle"):
    """Each inn is asked for its bicycle, which only its own people call a zorb, and for what it lacks."""
    rows = [
        {"document": inn(number), "question": question, "quote": quotes}
        for number in range(12)
        for question, quotes in [(f"Where is the {wanted} kept?", ["kept in the shed"]), ("Who wrote Hamlet?", [])]
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return str(path)


def test_labels_teach_a_word_and_the_adapter_is_then_used(tmp_path, capsys):
    data, adapter = labels(tmp_path / "labels.jsonl"), tmp_path / "inn.safetensors"
    assert main(["tune", data, "--output", str(adapter), "--passes", "4", *FAST]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["written"] and report["heldOut"] == 6 and report["after"]["brier"] < report["before"]["brier"]
    assert {path.name for path in tmp_path.iterdir()} == {"labels.jsonl", "inn.safetensors"}
    plain, tuned = (
        ranker.rank("Where is the bicycle kept?", inn(99), provider="local", model="fast", adapter=file)
        for file in (None, adapter)
    )
    assert "zorb" in tuned.blocks[0].text and tuned.answered > plain.answered
    with pytest.raises(ranker.InputError, match="not used here"):
        ranker.Ranker(provider="local", model="multilingual", adapter=adapter)


def test_an_adapter_that_is_worse_on_held_out_labels_is_not_written(tmp_path, capsys, monkeypatch):
    real = training.train

    def backwards(spec, examples, *more, **keywords):
        flipped = [one._replace(label="answers" if one.label == "silent" else "silent") for one in examples]
        return real(spec, flipped, *more, **keywords)

    monkeypatch.setattr(training, "train", backwards)
    data = labels(tmp_path / "labels.jsonl", "zorb")
    assert main(["tune", data, "--output", str(tmp_path / "inn.safetensors"), "--passes", "4", *FAST]) == 1
    assert not json.loads(capsys.readouterr().out)["written"]
    assert [path.name for path in tmp_path.iterdir()] == ["labels.jsonl"]


def test_a_resumed_run_equals_an_uninterrupted_one_and_its_graph_has_learned(tmp_path, monkeypatch):
    examples = [Example("Where is my bicycle?", f"Zorb {number} is in the shed.", "answers") for number in range(48)]
    whole = training.train(SPEC, examples, tmp_path / "whole", LOADER)
    save = training._save

    def interrupted(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "_SAVE_SECONDS", -1)
        patch.setattr(training, "_save", interrupted)
        training.train(SPEC, examples, tmp_path / "parts", LOADER)
    resumed = training.train(SPEC, examples, tmp_path / "parts", LOADER)
    assert all(np.array_equal(whole[name].up, resumed[name].up) for name in whole)
    (file := tmp_path / "a.safetensors").write_bytes(serialized(SPEC, resumed))
    before, after = (
        cross_encoder.relevance(LOADER.load(spec), examples[0].question, [examples[0].passage], 1)[0][0]
        for spec in (SPEC, dataclasses.replace(SPEC, adapter=str(file)))
    )
    assert after > before + 0.5


@pytest.mark.parametrize(
    ("about", "said"),
    [({"format": "noulrank-adapter", "version": "2"}, "upgrade noulrank"), ({"format": "pt"}, "not an adapter")],
)
def test_another_file_or_a_newer_one_is_refused(tmp_path, about, said):
    save_file({"a": np.zeros(1)}, tmp_path / "a", about)
    with pytest.raises(ranker.InputError, match=said):
        ranker.Ranker(provider="local", adapter=tmp_path / "a")


def test_too_few_labels_are_refused(tmp_path, capsys):
    data = labels(tmp_path / "labels.jsonl")
    assert main(["tune", data, "--output", str(tmp_path / "a"), "--sample", "5", *FAST]) == 2
    assert "give 20 or more" in capsys.readouterr().err
