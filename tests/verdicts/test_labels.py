import json
from pathlib import Path

import numpy as np
import pytest

import ranker
from ranker.calibration.temperature import VerdictScaling, fit_scaling
from tests.remote.scripted import KEY

ROWS = [
    ("May I bring dogs?", "inns/a.md", "Yes", "We welcome dogs"),
    ("May I bring dogs?", "inns/b.md", "entailment", "dogs"),
    ("There is a sauna.", "inns/c.md", "Not stated", ""),
    ("There is tea.", "inns/c.md", "", ""),
]


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_labelled_claims_give_a_confusion_matrix(command, service, inns, name):
    keys = "claim", "document", "verdict", "quote"
    lines = (
        map(";".join, [keys, *ROWS]) if "csv" in name else (json.dumps(dict(zip(keys, r, strict=True))) for r in ROWS)
    )
    Path(name).write_text("\n".join(lines))
    done = command("eval", name, *service)
    report = json.loads(done.stdout)
    assert [report[key]["value"] for key in ("accuracy", "opposite", "hit@1")] == [2 / 3, 0.5, 1]
    assert report["confusion"]["yes"] == {"yes": 1, "no": 1, "unstated": 0} and "1 claims are left out" in done.stderr
    assert "wanted yes, got no at 0.80" in command("eval", name, *service, "--format", "pretty").stdout


def test_a_label_that_is_no_verdict_is_named(command, service, inns):
    Path("labels.csv").write_text("claim,document,verdict\nDogs stay.,inns/a.md,maybe")
    done = command("eval", "labels.csv", *service)
    assert done.returncode == 2 and "line 2: 'maybe' is not a verdict" in done.stderr


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("out.csv", "b.md,no", "b.md,YES"),
        ("out.jsonl", '"answer":"no"', '"answer":"yes"'),
        ("out.jsonl", '"verdict":"no"', '"verdict":"yes"'),
    ],
)
def test_a_corrected_table_is_a_set_of_labels(command, service, inns, name, old, new):
    command("table", "questions.txt", "inns", *service, "--output", name)
    Path(name).write_bytes(Path(name).read_bytes().replace(old.encode(), new.encode()))
    report = json.loads(command("eval", name, *service).stdout)
    assert (report["claims"], report["confusion"]["yes"]["no"], report["accuracy"]["value"]) == (3, 1, 2 / 3)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_newer_table_is_no_set_of_labels(command, service, inns, name):
    command("table", "questions.txt", "inns", *service, "--output", name)
    Path(name).write_bytes(Path(name).read_bytes().replace(b"v2 ", b"v9 "))
    done = command("eval", name, *service)
    assert done.returncode == 2 and "newer format" in done.stderr


def test_a_table_with_named_columns_needs_its_questions(command, service, inns):
    Path("q.yaml").write_text("Pets: May I bring dogs?")
    command("table", "q.yaml", "inns", *service, "--output", "out.csv")
    assert "--questions" in command("eval", "out.csv", *service).stderr
    assert json.loads(command("eval", "out.csv", *service, "--questions", "q.yaml").stdout)["claims"] == 3


def test_a_calibration_is_fitted_applied_and_kept_to_verdicts(command, service, server):
    texts = {"yes": "Inn {} takes dogs.", "no": "Inn {} does not take dogs.", "unstated": "Inn {} has tea."}
    rows = [
        {"claim": "Any dogs?", "text": text.format(n), "verdict": v} for n in range(15) for v, text in texts.items()
    ]
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert json.loads(command("calibrate", "labels.jsonl", *service, "--output", "fit.json").stdout)["passed"]
    options = {"provider": "jev", "model": "literal", "base_url": server.url, "api_key": KEY}
    assert ranker.check("Any dogs?", "We take dogs.", **options).scale == "estimate"
    asker = ranker.Ranker(**options, calibration="fit.json")
    verdict = asker.check("Any dogs?", "We take dogs.")
    assert (verdict.verdict, verdict.scale) == ("yes", "probability") and verdict.probabilities["yes"] > 0.95
    assert asker.rank("Any dogs?", "We take dogs.").scale == "estimate"
    with pytest.raises(ranker.InputError, match="calibrates verdicts, not rankings"):
        asker.rank("Any dogs?", "We take dogs.", calibration="fit.json")
    Path("stale.json").write_text(json.dumps(json.loads(Path("fit.json").read_text()) | {"method": "another"}))
    stale = ranker.check("Any dogs?", "We take dogs.", **options, calibration="stale.json")
    assert (stale.scale, stale.probabilities["yes"]) == ("estimate", pytest.approx(0.8))
    Path("q.txt").write_text("Are there dogs?\nWho takes dogs?")
    Path("inn.md").write_text("We take dogs.")
    row = json.loads(command("table", "q.txt", "inn.md", *service, "--calibration", "fit.json").stdout)
    assert [cell["scale"] for cell in row["cells"]] == ["probability", "estimate"]


def test_the_fit_recovers_a_known_scaling():
    random, known = np.random.default_rng(0), VerdictScaling(temperature=2, yes=-1, no=0.5)
    raw = random.dirichlet([0.5] * 3, 5000)
    labels = (random.random((5000, 1)) > known(raw).cumsum(axis=1)).sum(axis=1)
    fitted = fit_scaling(raw, labels)
    assert (fitted.temperature, fitted.yes, fitted.no) == pytest.approx((2, -1, 0.5), abs=0.15)
