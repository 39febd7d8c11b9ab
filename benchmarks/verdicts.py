"""Fit the local checker, and measure it with each site left out of the fit.

    python -m benchmarks.verdicts DATA --model balanced [--write] [--outputs FILE]
    python -m benchmarks.verdicts DATA --baseline

DATA is a folder with verdicts.dev.jsonl and sites.dev.jsonl.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ranker.models.claims import as_statement
from ranker.pipeline.checking import Checked
from ranker.providers.local.checker import FITS_FILE, LocalChecker, chances

from benchmarks.remembered import remember_outputs
from ranker.base.judgment import OUTCOMES
from ranker.base.verdict import Findings, likeliest
from ranker.pipeline.opening import open_store
from ranker.pipeline.ranker import Ranker

BASELINE = "cross-encoder/nli-deberta-v3-xsmall"
SIDES = ("yes", "no")
# The penalty on each squared weight. A share runs from 0 to 1 and logits over several units, so it gets less.
PENALTIES = {"bias": 0.01, "shared_terms": 0.1}


@dataclass
class Case:
    claim: dict
    signals: dict
    #: Whether each block overlaps the evidence.
    right: np.ndarray


class Gathering(LocalChecker):
    def check(self, claim, blocks):
        self.last = self.signals(claim, blocks)[0], blocks
        even = dict.fromkeys(OUTCOMES, 1 / 3)
        return Findings(together=even, each=[even] * len(blocks))


def read_claims(data):
    def lines(name):
        return map(json.loads, (data / name).read_text("utf-8").splitlines())

    pages = {
        (site["id"], page["path"]): page["text"] for site in lines("sites.dev.jsonl") for page in site["documents"]
    }
    claims = [claim | {"document": pages[claim["site"], claim["path"]]} for claim in lines("verdicts.dev.jsonl")]
    return sorted(claims, key=lambda claim: (claim["site"], claim["path"], claim["id"]))


def misplaced(claims):
    """Return every second claim with another page of its site, which is taken to be silent on it."""
    draw, moved = random.Random(0), []
    for claim in claims[::2]:
        other = draw.choice([one for one in claims if one["site"] == claim["site"] and one["path"] != claim["path"]])
        moved.append(claim | {"document": other["document"], "verdict": "unstated", "evidence": [], "misplaced": True})
    return moved


def gather(claims, finder, checker):
    for claim in claims:
        store = open_store(claim["document"], finder.settings)
        Checked(claim["text"], store, finder.settings, finder.scorer(), checker, None)
        signals, blocks = checker.last
        right = [any(block.start < end and start < block.end for start, end in claim["evidence"]) for block in blocks]
        yield Case(claim, signals, np.array(right))


def fit(cases):
    """Return the weights under which each label is likeliest, given by a block that holds its evidence."""
    from scipy.optimize import minimize

    names = ["bias", *cases[0].signals]
    rows = np.array([[np.ones(len(case.right)), *case.signals.values()] for case in cases]).transpose(0, 2, 1)
    sides = np.array([[case.claim["verdict"] == side for side in SIDES] for case in cases])
    # Where no block that was read holds the evidence, any may have given the verdict.
    wanted = np.array([case.right | ~case.right.any() for case in cases])[:, :, None] & sides[:, None, :]
    penalty = np.array([[PENALTIES.get(name, 1.0)] for name in names])

    def loss(flat):
        weights = flat.reshape(-1, 2)
        odds = np.exp(np.clip(rows @ weights, -50, 50))
        every, good = 1 + odds.sum((1, 2)), (odds * wanted).sum((1, 2)) + ~sides.any(1)
        pull = odds / every[:, None, None] - odds * wanted / good[:, None, None]
        slope = np.einsum("nkf,nks->fs", rows, pull) + penalty * weights
        return np.log(every / good).sum() + (penalty * weights**2).sum() / 2, slope.ravel()

    weights = minimize(loss, np.zeros(2 * len(names)), jac=True, method="L-BFGS-B").x.reshape(-1, 2).round(4)
    return {side: dict(zip(names, weights[:, at].tolist(), strict=True)) for at, side in enumerate(SIDES)}


def held_out(cases):
    """Yield each claim, its verdict, and whether the first block overlaps the evidence."""
    for site in sorted({case.claim["site"] for case in cases}):
        weights = fit([case for case in cases if case.claim["site"] != site])
        for case in (case for case in cases if case.claim["site"] == site):
            together, each = chances(weights, case.signals)
            verdict = likeliest(together)
            first = 0 if verdict == "unstated" else int(np.argmax([block[verdict] for block in each]))
            yield case.claim, verdict, bool(case.right[first])


def whole_document(claims):
    """Yield what an NLI model says when the document, cut to its window, is the premise."""
    from sentence_transformers import CrossEncoder

    model, names = CrossEncoder(BASELINE, max_length=512), {"entailment": "yes", "contradiction": "no"}
    for claim in claims:
        [logits] = model.predict([(claim["document"], as_statement(claim["text"]))], show_progress_bar=False)
        yield claim, names.get(model.config.id2label[int(logits.argmax())], "unstated"), None


def report(title, results):
    pairs = [(claim["verdict"], verdict) for claim, verdict, _ in results]
    stated = [found for claim, _, found in results if claim["verdict"] != "unstated"]
    print(f"{title}: {len(pairs)} claims, right {np.mean([a == b for a, b in pairs]):.3f}", end="")
    print(f", opposite {sum({a, b} == set(SIDES) for a, b in pairs) / len(stated):.3f}", end="")
    print("" if None in stated else f", first block on the evidence {np.mean(stated):.3f}")
    for form in ("statement", "question"):
        print(f"  {form}s: {np.mean([c['verdict'] == verdict for c, verdict, _ in results if c['form'] == form]):.3f}")
    for label in OUTCOMES:
        print(f"  labelled {label:<9}", *(f"{got} {pairs.count((label, got)):<3}" for got in OUTCOMES), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--finder", help="another preset to find the evidence, which can save most of the time")
    parser.add_argument("--baseline", action="store_true", help=f"measure {BASELINE} on whole documents instead")
    parser.add_argument("--write", action="store_true", help="ship the fit on all sites, for this preset's reader")
    parser.add_argument("--outputs", type=Path, help="remember the models' outputs in this file")
    arguments = parser.parse_args()
    claims = read_claims(arguments.data)
    if arguments.baseline:
        return report(BASELINE, list(whole_document(claims)))
    if arguments.outputs:
        remember_outputs(arguments.outputs)
    finder = Ranker.of({"provider": "local", "model": arguments.finder or arguments.model})
    checker = Gathering(finder.overridden({"model": arguments.model}).settings.provider)
    # Each labelled claim is about its page. In a table most are not, so the fit must see those too.
    cases = list(gather(claims + misplaced(claims), finder, checker))
    results = list(held_out(cases))
    report(arguments.model, [result for result in results if "misplaced" not in result[0]])
    silent = [verdict == "unstated" for claim, verdict, _ in results if "misplaced" in claim]
    print(f"  of {len(silent)} claims asked of another page, unstated: {np.mean(silent):.3f}")
    if arguments.write:
        fits = json.loads(FITS_FILE.read_bytes()) | {checker.reader.name: fit(cases)}
        FITS_FILE.write_text(json.dumps(fits, indent=1) + "\n")
    return None


if __name__ == "__main__":
    main()
