"""Fit the parameters that turn the local models' signals into scores, and write them into the package.

python -m benchmarks.fit DATA --remember outputs.db [--presets fast balanced best multilingual]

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

from benchmarks.question_sets import CLAIMS, SITES, mismatched, sample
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
_SITES = dict.fromkeys(SITES, 70)
_CLAIMS = dict.fromkeys(CLAIMS, 48)
_MISPLACED = {site.replace("sites.dev", "misplaced"): 16 for site in SITES}
_BLOCKS = {"docs.dev": 120, "squad2.dev": 80, "clapnq.dev": 60, "contractnli.dev": 60, "selqa.dev": 30}
SAMPLES = {
    "balanced": {
        "block": {**_SITES, **_CLAIMS, **_MISPLACED, **_BLOCKS},
        "locate": {"corpora": 80, "squad2.dev": 80, "selqa.dev": 30},
        "sentence": {"corpora": 80, "squad2.dev": 50, "selqa.dev": 30},
    },
    # Its cosines and verdicts are on the scales of `balanced`, whose weights for sentences it takes.
    "best": {"block": {**dict.fromkeys(SITES, 35), **dict.fromkeys(CLAIMS, 24)}},
    "fast": {
        "block": _BLOCKS,
        "collection": _SITES,
        "locate": {"corpora": 30, "squad2.dev": 80, "selqa.dev": 30},
        "sentence": {"squad2.dev": 100, "clapnq.dev": 60, "selqa.dev": 20},
    },
    "multilingual": {
        "block": {"corpora": 30, "clapnq.dev": 150, "selqa.dev": 40, "covidfaq.test": 20},
        "locate": {"corpora": 30, "clapnq.dev": 60, "selqa.dev": 40},
        "sentence": {"clapnq.dev": 60, "selqa.dev": 10},
    },
}  # fmt: skip
#: These presets' block samples are narrow.
WITH_READER = ("balanced", "best")
# Sites have questions that are off the topic. Without them, these sets' questions are also asked of another document.
# A cross-encoder alone gives those the logit of a paraphrase, so `fast` gets more of them, to lean to "no".
_MISMATCHED = {
    "fast": {"selqa.dev"},
    "multilingual": {"selqa.dev"},
}
_MISMATCHED_QUESTIONS = 80
# Rough weights that steer the cascade while signals are gathered for the fit: before the cross-encoder, and after.
_FIRST_STEERING = {"similarity": 20, "lexical": 3.2, "parent": 1}
_STEERING = {
    "similarity": 12, "paraphrase_similarity": 2, "relevance": 0.3, "verdict": 0.4,
    "lexical": 1.5, "literal_lexical": 1, "parent": 1,
}  # fmt: skip


@dataclasses.dataclass(frozen=True)
class Case:
    """One question's signals, block by block."""

    source: str
    answerable: bool
    signals: Signals
    pointers: Flags
    right: Flags
    #: For a claim, its verdict.
    kind: str | None


class _Recorder(LocalJudge):
    def signals(self, question, blocks, unit, fit):
        signals, tokens = super().signals(question, blocks, unit, fit)
        self.last = unit, blocks, signals
        return signals, tokens


def fit_preset(data: Path, preset: str, units: Sequence[str], without: str | None = None) -> dict[str, Fit]:
    """Return a preset's fit for each unit, from all but the set or the site that `without` names."""
    fits: dict[str, Fit] = {}
    for unit in units:
        names = [name for name in SAMPLES[preset][unit] if _held_out_as(name) != without]
        if unit == "locate":
            cases = [case for name in names for case in _cases(data, preset, unit, name, _block_fit(preset, fits))]
        else:
            cases = [case for name in names for case in _kept_cases(data, preset, unit, name)]
        answerable = [case for case in cases if (case.right.any() if unit == "locate" else case.answerable)]
        contested = [c for c in answerable if (c.right & ~c.pointers).any() and (~c.right & ~c.pointers).any()]
        merit = tuple(_fit_merit(contested, _with_wording(signals, unit)) for signals in _signal_names(preset, unit))
        side = None
        if preset in WITH_READER and unit != "locate":
            side = _fit_side(cases, merit[-1]) if unit == "block" else _block_fit(preset, fits).side
        if unit == "block" and preset == "best":
            # Its own few sets lack texts that are silent on most claims. Both readers were taught one scale.
            answered = fit_preset(data, "balanced", ["block"], without)["block"].answered
        elif unit == "block":
            answered = _fit_answered(cases, merit[-1], "verdict" if preset in WITH_READER else "relevance")
        else:
            # The evidence is the same whatever the unit, so that one threshold serves for all.
            answered = None if unit == "locate" else _block_fit(preset, fits).answered
        fits[unit] = Fit(merit, answered, _fit_share(answerable, merit[-1]), side)
    return fits


@functools.cache
def judge_without(data: Path, preset: str, name: str, units: tuple[str, ...] = ("block", "collection")) -> LocalJudge:
    """Return a preset's judge, with parameters that never saw the set, or anything of its site."""
    without = _held_out_as(name)
    seen = [unit for unit in units if without in map(_held_out_as, SAMPLES[preset].get(unit, ()))]
    return LocalJudge(
        ProviderOptions(model=preset), fusion.shipped_fits()[preset] | fit_preset(data, preset, seen, without)
    )


def _held_out_as(name: str) -> str:
    return name.rpartition("/")[2]


def _block_fit(preset: str, fits: dict[str, Fit]) -> Fit:
    return fits.get("block") or fusion.shipped_fits()[preset]["block"]


def _signal_names(preset: str, unit: str) -> list[list[str]]:
    given = ["lexical", "parent"] if unit == "locate" else ["lexical"]
    read = [stage.signal for stage in PRESETS[preset].stages[unit]]
    return [given + read[:depth] for depth in range(1, len(read) + 1)]


def _with_wording(names: list[str], unit: str) -> list[str]:
    if unit == "locate" or "relevance" not in names:
        return names
    paraphrase = ["paraphrase_similarity"] if "similarity" in names else []
    return ["literal_lexical", *names[1:], *paraphrase]


def _steering(names: list[str]) -> Weights:
    weights = _FIRST_STEERING if names == ["lexical", "similarity"] else _STEERING
    return {name: weights[name.removeprefix("bare_")] for name in names}


def _cases(data: Path, preset: str, unit: str, name: str, block_fit: Fit | None = None) -> list[Case]:
    merit = [_steering(_with_wording(names, unit)) for names in _signal_names(preset, unit)]
    # A few of the documents are large enough for vectors to choose their blocks.
    fits = fusion.shipped_fits()[preset] | ({"block": block_fit} if block_fit else {})
    judge = _Recorder(ProviderOptions(model=preset), fits | {unit: Fit(tuple(merit), {}, {})})
    narrow = preset in WITH_READER and unit != "sentence"
    documents: list[LabelledDocument] = sample(data, name, SAMPLES[preset][unit][name], narrow=narrow)
    if name in _MISMATCHED.get(preset, ()) and unit == "block":
        documents = documents + mismatched(sample(data, name, min(SAMPLES[preset][unit][name], _MISMATCHED_QUESTIONS)))
    options = {"provider": judge, "granularity": "sentence" if unit == "sentence" else "block"}
    # Misplaced claims share the say of their site's claims.
    cases, source = [], name.replace("misplaced", "verdicts.dev")
    trials = ask_questions(documents, options, locating=unit == "locate", with_sentences=False)
    for document, trial in zip((d for d in documents for _ in d.questions), trials, strict=True):
        used, blocks, signals = judge.last
        if trial.scores and used == unit:
            right = np.array([trial.question.is_answered_by(*document.span_of(block)) for block in blocks])
            cases.append(
                Case(source, trial.question.answerable, signals, pointers_of(blocks), right, trial.question.kind)
            )
    print(f"{preset}, {unit}: {len(cases)} questions of {name}", file=sys.stderr)
    return cases


_kept_cases = functools.cache(_cases)


def _even(cases: Sequence[Case]) -> np.ndarray:
    """Return weights that give every set the same say, and average 1."""
    sizes = Counter(case.source for case in cases)
    return np.array([len(cases) / len(sizes) / sizes[case.source] for case in cases])


def _fit_merit(cases: Sequence[Case], names: Sequence[str]) -> Weights:
    # A conditional logit (McFadden 1974): blocks compete only within a question, so a domain's level drops out.
    table = np.concatenate([np.column_stack([c.signals[n] for n in names])[~c.pointers] for c in cases])
    right = np.concatenate([c.right[~c.pointers] for c in cases])
    sizes, shares = [int((~c.pointers).sum()) for c in cases], _even(cases)
    starts, share_of_block = np.cumsum([0, *sizes[:-1]]), np.repeat(shares, sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        merit = table @ weights
        among_right = np.where(right, merit, -np.inf)
        every, some = (np.logaddexp.reduceat(values, starts) for values in (merit, among_right))
        excess = np.exp(merit - np.repeat(every, sizes)) - np.exp(among_right - np.repeat(some, sizes))
        return shares @ (every - some), (share_of_block * excess) @ table

    found = minimize(loss, np.ones(len(names)), jac=True, bounds=[(0, None)] * len(names))
    return _rounded(dict(zip(names, found.x, strict=True)))


def _fit_answered(cases: Sequence[Case], merit: Weights, signal: str) -> Weights:
    # A set with one class would only teach the share of answerable questions in it.
    mixed = {case.source for case in cases if not case.answerable}
    cases = [case for case in cases if case.source in mixed]
    best = [fusion.best_first(fusion.weigh(merit, case.signals), case.pointers)[0] for case in cases]
    rows = [{signal: fusion.settled(case.signals)[signal][at]} for case, at in zip(cases, best, strict=True)]
    return _logistic(rows, [case.answerable for case in cases], _even(cases))


def _fit_side(cases: Sequence[Case], merit: Weights) -> Weights:
    cases = [case for case in cases if case.kind in ("yes", "no")]
    best = [fusion.best_first(fusion.weigh(merit, case.signals), case.pointers)[0] for case in cases]
    rows = [{"side": np.nan_to_num(fusion.settled(c.signals)["side"][at])} for c, at in zip(cases, best, strict=True)]
    # Yes and no have the same say, so that the bias is the reader's lean and not the sets' share of yes.
    yes, even = np.array([case.kind == "yes" for case in cases]), _even(cases)
    return _logistic(rows, yes, even * len(cases) / 2 / np.where(yes, even @ yes, even @ ~yes))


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
    parser.add_argument("--units", nargs="+", default=["block", "collection", "locate", "sentence"])
    arguments = parser.parse_args()
    remember_outputs(arguments.remember)
    for chosen in arguments.presets:
        fitted = fit_preset(arguments.data, chosen, [unit for unit in arguments.units if unit in SAMPLES[chosen]])
        stored = json.loads(fusion.FITS_FILE.read_bytes())
        stored[chosen] |= {unit: fit.to_dict() for unit, fit in fitted.items()}
        stored["best"] |= {unit: dict(stored["balanced"][unit]) for unit in ("locate", "sentence")}
        last = stored["balanced"]["block"]
        stored["reader"]["block"] = last | {"merit": [{"verdict": last["merit"][-1]["verdict"]}], "share": {}}
        for units in stored.values():
            for unit in units.keys() & {"collection", "sentence"}:
                units[unit] |= {part: units["block"][part] for part in units["block"].keys() & {"answered", "side"}}
        fusion.FITS_FILE.write_text(json.dumps(stored, indent=1) + "\n")
