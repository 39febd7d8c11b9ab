"""Measure `calibrate --learn` on rows that it did not see, beside scikit-learn on the same vectors.

python -m benchmarks.learning DATA [--remember FILE] [--sets clinc150 agnews sst5 sst2] [--model fast]
python -m benchmarks.learning DATA --time

Each set is shuffled and dealt into rounds of one row an outcome. The first rounds are labels and the next are the test.
The method was settled on later rounds. DATA is as for benchmarks.decisions.
"""

import argparse
import contextlib
import io
import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

import ranker
from benchmarks.decisions import OUT_OF_SCOPE, SEED, Row, read_set, report
from benchmarks.remembered import remember_outputs
from ranker.calibration.head import state_vector
from ranker.calibration.temperature import outcome_scores
from ranker.cli.main import main as command
from ranker.pipeline.ranker import Ranker

#: For each set: the numbers of labels an outcome, and the test rows an outcome.
SIZES = {"clinc150": ((2, 5, 10), 3), "agnews": ((2, 8, 25), 100), "sst5": ((20,), 30), "sst2": ((50,), 75)}


def labelled(folder: Path, name: str) -> tuple[Any, list[list[Row]]]:
    """Return a set's question and its rounds. Labels are outcomes: a name, a level's number, "true" or "false"."""
    rows, instructions, labels = read_set(folder, name.replace("sst2", "sst5"))
    labels.pop(OUT_OF_SCOPE, None)
    if name == "sst2":
        question, outcomes = ranker.Noul("Is this film review positive?"), {"1": "false", "2": "false"}
        outcomes |= {"4": "true", "5": "true"}
    elif name == "sst5":
        question = ranker.Score(instructions, list(labels.values()))
        outcomes = {label: str(number) for number, label in enumerate(labels)}
    else:
        question, outcomes = ranker.Choice(instructions, labels), {label: label for label in labels}
    rows = [row | {"label": outcomes[row["label"]]} for row in rows if row["label"] in outcomes]
    random.Random(SEED).shuffle(rows)
    piles = ([row for row in rows if row["label"] == outcome] for outcome in dict.fromkeys(outcomes.values()))
    return question, [list(dealt) for dealt in zip(*piles, strict=False)]


def learn(question: Any, rows: list[Row], options: dict[str, Any], output: Path) -> dict[str, Any]:
    """Run the command, and return its report on the question."""
    data = output.with_suffix(".jsonl")
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = [f"--{name}={value}" for name, value in options.items()]
    flags += ["--questions", json.dumps(question.to_dict()), "--learn", "--output", str(output)]
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
        if command(["calibrate", str(data), *flags]):
            raise SystemExit("the calibration failed")
    return json.loads(output.read_bytes())["questions"][0]


def measure(folder: Path, name: str, options: dict[str, Any], scratch: Path) -> None:
    (question, rounds), (sizes, tested) = labelled(folder, name), SIZES[name]
    test = [row for dealt in rounds[max(sizes) : max(sizes) + tested] for row in dealt]
    truth, embedder = np.array([row["label"] for row in test]), Ranker.of(options).answerer().embedder()

    def right(**more: Any) -> Any:
        asker = ranker.Ranker(**options, **more)
        scores = [outcome_scores(asker.decide(row["state"], {"q": question}).answers["q"]) for row in test]
        return np.array([max(each, key=each.get) for each in scores]) == truth

    def vectors(rows: list[Row]) -> Any:
        return np.array([state_vector(embedder, row["state"]) for row in rows])

    before = right()
    report(f"{name}: no labels", np.mean, before)
    for size in sizes:
        rows, output = [row for dealt in rounds[:size] for row in dealt], scratch / f"{name}-{size}.json"
        part = learn(question, rows, options, output)
        after, title = right(calibration=output), f"{name}, {size} an outcome"
        print(f"{title}: kept {part['learning']['kept']}, reported {part['learning']['accuracy']['after']:.3f}")
        report(f"{title}: --learn", np.mean, after)
        report(f"{title}: less no labels", np.mean, after * 1.0 - before)
        for strength in (1, 100):
            peer = LogisticRegression(C=strength, max_iter=1000).fit(vectors(rows), [row["label"] for row in rows])
            theirs = peer.predict(vectors(test)) == truth
            report(f"{title}: scikit-learn, C={strength}", np.mean, theirs)


def time_many_options(folder: Path, options: dict[str, Any], scratch: Path) -> None:
    """Print the CPU time of learning 77 of CLINC150's intents from ten rows each."""
    question, rounds = labelled(folder, "clinc150")
    labels = dict(list(question.options.items())[:77])
    rows = [row for dealt in rounds[:10] for row in dealt if row["label"] in labels]
    started = time.process_time()
    part = learn(ranker.Choice(question.instructions, labels), rows, options, scratch / "many.json")
    print(f"{len(rows)} rows of {len(labels)} options: {time.process_time() - started:.0f} s of CPU")
    print(part["learning"]["accuracy"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--sets", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--remember", type=Path, help="keep the models' outputs in this file")
    parser.add_argument("--time", action="store_true", help="only time a question with many options")
    arguments = parser.parse_args()
    options = {"provider": "local", "model": arguments.model, "threads": arguments.threads}
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.time:
            time_many_options(arguments.data, options, Path(scratch))
            return
        # The same states are asked again at each size.
        remember_outputs(arguments.remember or Path(scratch, "outputs.sqlite"))
        for name in arguments.sets:
            measure(arguments.data, name, options, Path(scratch))


if __name__ == "__main__":
    main()
