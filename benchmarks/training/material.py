"""The examples that the shipped adapters are trained on: our own, and some that people labelled."""

import functools
import json
import random
import zlib
from collections import defaultdict
from pathlib import Path

import ranker
import splitters
from ranker.base.judgment import Passage
from ranker.tuning.examples import RIGHT, Example

WRITTEN = Path(__file__).with_name("examples.jsonl")
#: Figures are reported on these, so nothing of them is trained on.
SITES = ("clef", "18f", "osguide", "starlette")
#: Known failures were found in these pages, which stay unseen so that they can show whether training generalises.
UNSEEN_PAGES = ("cancellation/", "refund/", "employee-benefits/canada-benefits-policy.md")
#: Questions from each set that crowd workers labelled.
CROWD = {"squad2.dev": 240, "clapnq.dev": 100, "selqa.dev": 100}
VERDICTS = {"Entailment": "yes", "Contradiction": "no"}


@functools.cache
def lines(data: Path, name: str) -> list[dict]:
    return [json.loads(line) for line in (data / f"{name}.jsonl").read_text("utf-8").splitlines()]


def contracts(data: Path, *, held_out: bool) -> list[dict]:
    """Return every third contract, which is only measured on, or the others."""
    ordered = sorted(lines(data, "contractnli.dev"), key=lambda contract: contract["id"])
    return [contract for at, contract in enumerate(ordered) if (at % 3 == 0) == held_out]


@functools.cache
def texts(data: Path) -> dict[tuple[str, str], str]:
    sites = lines(data, "prose") + lines(data, "sites.dev")
    pages = {(site["id"], page["path"]): page["text"] for site in sites for page in site["documents"]}
    return pages | {("contractnli", contract["id"]): contract["text"] for contract in lines(data, "contractnli.dev")}


_split = functools.cache(splitters.split)


def passage(text: str, start: int, end: int, source: str | None = None) -> str:
    return Passage(tuple(b for b in _split(text, source=source) if b.start < end and start < b.end)).text


def written(data: Path) -> dict[str, list[Example]]:
    """Return our examples: of `single`, `grouped` and `invented` passages, and those checked against `neighbours`."""
    own, groups = defaultdict(list), defaultdict(list)
    for row in map(json.loads, WRITTEN.read_text("utf-8").splitlines()):
        if row["source"] in SITES or row.get("path", "").startswith(UNSEEN_PAGES):
            continue
        source = None if row["source"] == "contractnli" else row.get("path")
        if text := row.get("text") or passage(
            texts(data)[row["source"], row["path"]], row["start"], row["end"], source
        ):
            kind = "invented" if "text" in row else "grouped" if "group" in row else "single"
            own[kind] += [Example(question, text, label) for label in RIGHT for question in row.get(label, ())]
            if "group" in row:
                groups[row["group"]].append((row, text))
    for group in groups.values():
        asked = dict.fromkeys(q for row, _ in group for label in ("yes", "no", "answers") for q in row.get(label, ()))
        for row, text in group:
            labelled = {question for label in (*RIGHT, "unsure") for question in row.get(label, ())}
            own["neighbours"] += [Example(one, text, "silent") for one in asked if one not in labelled]
    return own


def from_contracts(data: Path) -> list[Example]:
    """Return each claim with its best block of evidence, and with the blocks that the first stage takes for one."""
    finder, draw, examples = ranker.Ranker(provider="hybrid", top=8), random.Random(0), []
    for contract in contracts(data, held_out=False):
        for asked in contract["questions"]:
            claim = asked[draw.choice(["hypothesis", "question"])]
            hits = [hit for hit in finder.rank(claim, contract["text"]).blocks if not hit.pointer]
            right = [hit for hit in hits if any(hit.start < b and a < hit.end for a, b in asked["evidence"])]
            wrong = [hit for hit in hits if hit not in right]
            examples += [Example(claim, hit.context, VERDICTS[asked["verdict"]]) for hit in right[:1]]
            if not asked["evidence"]:
                examples += [Example(claim, hit.context, "silent") for hit in wrong[: draw.choice([1, 2])]]
            elif draw.random() < 0.3:
                examples += [Example(claim, hit.context, "silent") for hit in wrong[:1]]
    return examples


def from_crowds(data: Path) -> list[Example]:
    """Return open questions with the text that their labellers read, from the third that no figure includes."""
    examples = []
    for name, count in CROWD.items():
        documents = [document for document in lines(data, name) if zlib.crc32(document["id"].encode()) % 3 == 0]
        pairs = [(document["text"], asked) for document in documents for asked in document["questions"]]
        for text, asked in random.Random(0).sample(pairs, count):
            span = asked["evidence"][0] if asked["evidence"] else asked.get("scope") or (len(text) - 9, len(text))
            if len(read := passage(text, *span)) in range(1, 1000):
                examples.append(Example(asked["question"], read, "answers" if asked["answerable"] else "silent"))
    return examples
