"""Show the report of `eval` or `calibrate` to a person."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ranker.calibration.cases import Origin
from ranker.cli.terminal import printable
from ranker.decisions.questions import as_text

_Report = Mapping[str, Any]

# Any other figure is called as in the JSON, with a capital.
_NAMES = {key: key.upper() for key in ("mrr", "map", "auroc", "ece")} | {
    "ndcg@10": "nDCG@10",
    "shortlistRecall": "Shortlist recall",
    "sentenceHit@1": "Sentence Hit@1",
    "opposite": "Opposite verdict",
    "meanAbsoluteError": "Mean absolute error",
    "fitAuroc": "AUROC of fit",
    "flipRate": "Flip rate",
}
_MISSES = {
    "wrongBlock": "Worst misses: another block came first",
    "falselyAnswered": "Worst misses: said to be answered, and is not",
    "falselyUnanswered": "Worst misses: said not to be answered, and is",
}
_SHOWN_CHARS = 100


def eval_lines(report: _Report) -> Iterator[str]:
    """Yield the lines of a report of `ranker eval`."""
    views = {"ranking": _questions, "collection": _collection, "decision": _decisions, "verdict": _verdicts}
    head = f"{Origin.from_dict(report)}; in brackets, 95% intervals"
    yield from (printable(line).rstrip() for line in (head, *views[report["kind"]](report)))


def calibration_lines(fitted: _Report) -> Iterator[str]:
    """Yield the lines of a report of `ranker calibrate`."""
    lines = [str(Origin.from_dict(fitted))]
    for name, part in fitted_parts(fitted).items():
        unit, check = part.get("heldOutBy") or fitted["heldOutBy"], part["check"]
        lines += ["", f"{name}: {part['labels']} labels, held out by {unit} ({part['groups']} of them)"]
        rows = [
            [_NAMES.get(key, key.capitalize()), part["before"][key], part["after"][key]]
            for key in ("auroc", "brier", "ece")
        ]
        if learning := part.get("learning"):
            rows.insert(0, ["Accuracy", learning["accuracy"]["before"], learning["accuracy"]["after"]])
        lines += _table([["", "before", "after"], *rows])
        if learning and learning["asked"] < part["labels"]:
            lines.append(f"  Before, and the head's Brier scores, are from the {learning['asked']} rows that were read")
        lines += _learning(learning) if learning else ()
        lines.append(f"  Check: {'; '.join(check['faults']) or 'passed'} (ECE limit {check['eceLimit']:.3f})")
        lines.append(f"  For precision {fitted['targetPrecision']}: {_threshold(part['threshold'])}")
    verdict = "passed, so the scale is probability" if fitted["passed"] else "failed, so the scale is estimate"
    yield from (printable(line).rstrip() for line in (*lines, "", f"The held-out check {verdict}."))


def fitted_parts(fitted: _Report) -> dict[str, _Report]:
    """Return each thing that a calibration fits, under a name for people."""
    if fitted["kind"] == "ranking":
        return {"answered": fitted["answered"]} | ({"block scores": fitted["blocks"]} if fitted["blocks"] else {})
    if fitted["kind"] == "verdict":
        return {"verdicts": fitted["verdicts"]}
    return {
        f"question {number} ({as_text(part['question']['instructions'] or 'any wording'):.40})": part
        for number, part in enumerate(fitted["questions"], 1)
    }


def _learning(learning: _Report) -> Iterator[str]:
    head, temperature = learning["brier"]["head"], learning["brier"]["temperature"]
    yield (
        f"  Head: {'kept' if learning['kept'] else 'not kept'} (accuracy {learning['accuracy']['head']:.3f}; "
        f"Brier over all outcomes {head:.3f}, and {temperature:.3f} without it)"
    )
    if learning["unlabelled"]:
        yield f"  With no label, so known only by description: {_short(', '.join(learning['unlabelled']))}"
    for confusion in learning["confusions"]:
        yield f"  Confused: wanted {confusion['expected']}, got {confusion['got']} ({confusion['count']})"


def _threshold(found: _Report | None) -> str:
    if found is None:
        return "no threshold reaches it"
    low, high = found["precisionInterval"]
    return (
        f"threshold {found['value']:.2f} keeps {found['coverage']:.0%}, "
        f"at precision {found['precision']:.2f} ({low:.2f} to {high:.2f})"
    )


def _questions(report: _Report) -> Iterator[str]:
    yield f"{report['questions']} questions over {report['documents']} documents, {report['answerable']} answerable"
    yield from _section("Finding the answer", report["ranking"])
    relative = report["scale"] == "relative"
    yield from _scores("The best score, as a sign of an answer" if relative else "answered", report["answered"])
    yield from _scores("Block scores", report["blocks"])
    if report["byKind"]:
        keys = ("questions", "hit@1", "mrr", "sentenceHit@1", "meanAnswered", "auroc")
        rows = [[kind, *(figures[key] for key in keys)] for kind, figures in report["byKind"].items()]
        yield from ("", "By kind")
        yield from _table([["", "questions", "Hit@1", "MRR", "sentence", "answered", "AUROC"], *rows])
    for key, title in _MISSES.items():
        if report["misses"][key]:
            yield from ("", title)
        for miss in report["misses"][key]:
            notes = [miss["id"], miss["document"]]
            notes += [] if miss["answered"] is None else [f"answered {miss['answered']:.2f}"]
            notes += [f"rank {miss['rank']}" if miss["rank"] else "not found"] if miss["expected"] else []
            yield f"  {_short(miss['question'])}  ({', '.join(notes)})"
            if miss["expected"]:
                yield f"    wanted  {_short(miss['expected'])}"
            if miss["got"]:
                yield f"    got     {_short(miss['got']['text'])}"


def _collection(report: _Report) -> Iterator[str]:
    yield from _section(f"{report['queries']} queries, by document", report["ranking"])


def _decisions(report: _Report) -> Iterator[str]:
    yield f"{report['states']} states"
    for question in report["questions"]:
        outside = f" and {question['outOfScope']} out of scope" if "outOfScope" in question else ""
        yield from _section(f"{question['name']} ({question['type']}): {question['labels']} labels{outside}", question)
        yield from _scores("The noul" if question["type"] == "noul" else "The best outcome's score", question["scores"])
        yield from _wrong_guesses(question["misses"], "state")
    if reorder := report["reorder"]:
        yield from _section(f"With options reordered, {reorder['flips']} of {reorder['choices']} choices flip", reorder)
        yield f"  No score moved by more than {reorder['largestShift']:.3g}."


def _verdicts(report: _Report) -> Iterator[str]:
    yield from _section(f"{report['claims']} claims over {report['documents']} documents", report)
    yield ""
    rows = [[f"labelled {wanted}", *got.values()] for wanted, got in report["confusion"].items()]
    yield from _table([["", *report["confusion"]], *rows])
    yield from _scores("The verdict's probability", report["scores"])
    yield from _wrong_guesses(report["misses"], "claim")


def _wrong_guesses(misses: Sequence[_Report], subject: str) -> Iterator[str]:
    if misses:
        yield from ("", "Worst misses")
    for miss in misses:
        yield f"  {_short(miss[subject])}"
        yield f"    wanted {miss['expected']}, got {miss['got']} at {miss['score']:.2f}  ({miss['place']})"


def _scores(title: str, figures: _Report) -> Iterator[str]:
    yield from _section(f"{title}: {figures['cases']} cases, {figures['positives']} true", figures)
    if figures["thresholds"]:
        keys = ("precision", "coverage", "recall")
        rows = [[f"{cut['threshold']:.1f}", *(cut[key] for key in keys)] for cut in figures["thresholds"]]
        yield ""
        yield from _table([["threshold", *keys], *rows])


def _section(title: str, figures: _Report) -> Iterator[str]:
    yield from ("", title)
    for key, found in figures.items():
        if isinstance(found, dict) and "low" in found:
            name = _NAMES.get(key, key.capitalize())
            yield f"  {name:<20}{found['value']:.3f}  ({found['low']:.3f} to {found['high']:.3f})"


def _table(rows: Sequence[Iterable[Any]]) -> Iterator[str]:
    cells = [["-" if v is None else f"{v:.3f}" if isinstance(v, float) else str(v) for v in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        yield "  " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN_CHARS else text[: _SHOWN_CHARS - 1] + "…"
