"""Fit the parameters that turn the local models' signals into scores, and write them into the package.

python -m benchmarks.fit DATA --remember outputs.db [--presets fast balanced multilingual]

DATA is a folder of the public question sets that docs/quality.md names. Only sets whose licence allows it are used.
"""

import argparse
import dataclasses
import functools
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.question_sets import mismatched, sample
from benchmarks.remembered import remember_outputs
from ranker.calibration.logistic import fit_logistic
from ranker.evaluation.asking import ask_questions
from ranker.evaluation.questions import LabelledDocument
from ranker.providers.local import fusion
from ranker.providers.local.cascade import pointers_of
from ranker.providers.local.fusion import Fit, Flags, Signals, Weights
from ranker.providers.local.judge import LocalJudge
from ranker.providers.local.presets import PRESETS
from ranker.providers.options import ProviderOptions

# Questions from each set, by preset and unit. The cheap presets have few parameters, and read every block.
_BLOCKS = {
    "docs.dev": 120, "squad2.dev": 800, "clapnq.dev": 400, "contractnli.dev": 420,
    "selqa.dev": 80, "covidqa.test": 60, "covidfaq.test": 60,
}  # fmt: skip
_LOCATE = {"squad2.dev": 100, "selqa.dev": 80, "covidqa.test": 60}
SAMPLES = {
    "balanced": {
        "block": {"corpora": 320, **_BLOCKS},
        "locate": {"corpora": 160, **_LOCATE},
        "sentence": {"corpora": 40, "squad2.dev": 50, "selqa.dev": 80},
    },
    "fast": {
        "block": {"corpora": 80, **_BLOCKS},
        "locate": {"corpora": 80, **_LOCATE},
        "sentence": {"squad2.dev": 100, "clapnq.dev": 60, "selqa.dev": 20},
    },
    "multilingual": {
        "block": {"corpora": 30, "clapnq.dev": 150, "selqa.dev": 40, "covidfaq.test": 20},
        "locate": {"corpora": 30, "clapnq.dev": 60, "selqa.dev": 40},
        "sentence": {"clapnq.dev": 60, "selqa.dev": 10},
    },
}
# These sets' questions are also asked of another document, for answers of "not here" that are off the topic.
# A cross-encoder alone gives those the logit of a paraphrase, so `fast` gets more of them, to lean to "no".
_MISMATCHED = {
    "balanced": {"selqa.dev"},
    "fast": {"selqa.dev", "corpora", "docs.dev"},
    "multilingual": {"selqa.dev"},
}
_MISMATCHED_QUESTIONS = 80
_EVIDENCE = {"balanced": ["verdict", "strong_relevance"], "fast": ["relevance"], "multilingual": ["relevance"]}
# Rough weights, chosen on the sample corpora, that steer the cascade while signals are gathered for the fit.
_STEERING = {"similarity": 10, "relevance": 0.25, "verdict": 1, "lexical": 1.5, "parent": 1}


@dataclasses.dataclass(frozen=True)
class Case:
    """One question's signals, block by block."""

    source: str
    answerable: bool
    signals: Signals
    pointers: Flags
    right: Flags


class _Recorder(LocalJudge):
    def signals(self, question, blocks, unit, fit):
        signals, tokens = super().signals(question, blocks, unit, fit)
        self.last = unit, blocks, signals
        return signals, tokens


def fit_preset(data: Path, preset: str, units: Sequence[str], without: str | None = None) -> dict[str, Fit]:
    """Return a preset's fit for each unit, from every set but `without`. "block" must come first."""
    fits: dict[str, Fit] = {}
    for unit in units:
        names = [name for name in SAMPLES[preset][unit] if name != without]
        if unit == "locate":
            cases = [case for name in names for case in _cases(data, preset, unit, name, fits["block"])]
        else:
            cases = [case for name in names for case in _kept_cases(data, preset, unit, name)]
        answerable = [case for case in cases if (case.right.any() if unit == "locate" else case.answerable)]
        contested = [c for c in answerable if (c.right & ~c.pointers).any() and (~c.right & ~c.pointers).any()]
        merit = tuple(_fit_merit(contested, _with_wording(signals, unit)) for signals in _signal_names(preset, unit))
        if unit == "block":
            answered = _fit_answered(cases, merit[-1], _EVIDENCE[preset])
        else:
            # A sentence is read with its block, so the evidence is the same, and one threshold serves both.
            answered = fits["block"].answered if unit == "sentence" else None
        fits[unit] = Fit(merit, answered, _fit_share(answerable, merit[-1]))
    return fits


def _signal_names(preset: str, unit: str) -> list[list[str]]:
    given = ["lexical", "parent"] if unit == "locate" else ["lexical"]
    read = [stage.signal for stage in PRESETS[preset].stages[unit]]
    return [given + read[:depth] for depth in range(1, len(read) + 1)]


def _with_wording(names: list[str], unit: str) -> list[str]:
    if unit == "locate" or "relevance" not in names:
        return names
    paraphrase = ["paraphrase_similarity"] if "similarity" in names else []
    return ["literal_lexical", *names[1:], *paraphrase]


def _cases(data: Path, preset: str, unit: str, name: str, block_fit: Fit | None = None) -> list[Case]:
    merit = [{n: _STEERING[n.removeprefix("bare_")] for n in names} for names in _signal_names(preset, unit)]
    judge = _Recorder(ProviderOptions(model=preset), {"block": block_fit, unit: Fit(tuple(merit), {}, {})})
    documents: list[LabelledDocument] = sample(data, name, SAMPLES[preset][unit][name])
    if name in _MISMATCHED[preset] and unit == "block":
        documents = documents + mismatched(sample(data, name, min(SAMPLES[preset][unit][name], _MISMATCHED_QUESTIONS)))
    options = {"provider": judge, "granularity": "sentence" if unit == "sentence" else "block"}
    cases = []
    for trial in ask_questions(documents, options, locating=unit == "locate", with_sentences=False):
        used, blocks, signals = judge.last
        if trial.scores and used == unit:
            right = np.array([trial.question.is_answered_by(block.start, block.end) for block in blocks])
            cases.append(Case(name, trial.question.answerable, signals, pointers_of(blocks), right))
    print(f"{preset}, {unit}: {len(cases)} questions of {name}", file=sys.stderr)
    return cases


_kept_cases = functools.cache(_cases)


def _even(cases: Sequence[Case]) -> np.ndarray:
    """Return weights that give every set the same say, and average 1."""
    sizes = Counter(case.source for case in cases)
    return np.array([len(cases) / len(sizes) / sizes[case.source] for case in cases])


def _fit_merit(cases: Sequence[Case], names: Sequence[str]) -> Weights:
    # A conditional logit (McFadden 1974): blocks compete only within a question, so a domain's level drops out.
    tables = [(np.column_stack([c.signals[n] for n in names])[~c.pointers], c.right[~c.pointers]) for c in cases]
    shares = _even(cases)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 0.0, np.zeros(len(names))
        for (table, right), share in zip(tables, shares, strict=True):
            merit = table @ weights
            total += share * (np.logaddexp.reduce(merit) - np.logaddexp.reduce(merit[right]))
            gradient += share * (softmax(merit) @ table - softmax(merit[right]) @ table[right])
        return total, gradient

    found = minimize(loss, np.ones(len(names)), jac=True, bounds=[(0, None)] * len(names))
    return _rounded(dict(zip(names, found.x, strict=True)))


def _fit_answered(cases: Sequence[Case], merit: Weights, names: Sequence[str]) -> Weights:
    # A set with one class would only teach the share of answerable questions in it.
    mixed = {case.source for case in cases if not case.answerable}
    cases = [case for case in cases if case.source in mixed]
    best = [fusion.best_first(fusion.weigh(merit, case.signals), case.pointers)[0] for case in cases]
    found = [fusion.evidence(case.signals, at) for case, at in zip(cases, best, strict=True)]
    rows = [{name: evidence[name][0] for name in names} for evidence in found]
    return _logistic(rows, [case.answerable for case in cases], _even(cases))


def _fit_share(cases: Sequence[Case], merit: Weights) -> Weights:
    rows, labels, weights = [], [], []
    for case, share in zip(cases, _even(cases), strict=True):
        merits = fusion.weigh(merit, case.signals)
        standing = fusion.standing(merits, case.pointers)
        # Only the best few are ever returned, so the fit is spent on those.
        for at in fusion.best_first(merits, case.pointers)[:5]:
            rows.append({name: values[at] for name, values in standing.items()})
            labels.append(case.right[at])
            weights.append(share)
    return _logistic(rows, labels, weights)


def _logistic(rows: Sequence[Weights], labels: Sequence[bool], weights: Sequence[float]) -> Weights:
    coefficients, bias = fit_logistic([list(row.values()) for row in rows], labels, weights=weights, l2=0.1)
    return _rounded(dict(zip(rows[0], coefficients, strict=True)) | {"bias": bias})


def _rounded(weights: Weights) -> Weights:
    return {name: round(float(weight), 4) for name, weight in weights.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--remember", type=Path, required=True, help="a file for the models' outputs")
    parser.add_argument("--presets", nargs="+", default=list(PRESETS))
    parser.add_argument("--units", nargs="+", default=["block", "locate", "sentence"])
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    for chosen in arguments.presets:
        fitted = fit_preset(arguments.data, chosen, arguments.units)
        stored = json.loads(fusion.FITS_FILE.read_bytes())
        stored[chosen] |= {unit: dataclasses.asdict(fit) for unit, fit in fitted.items()}
        fusion.FITS_FILE.write_text(json.dumps(stored, indent=1) + "\n")
