"""One small file for each thing that a page's layout can do to its text. Each case says `why` it is right."""

import json
from pathlib import Path

import pytest

import ranker
from tests.extras.pdf.files import blocks

SAMPLES = Path(__file__).with_name("samples")
CASES = [json.loads(line) for line in (SAMPLES / "expected.jsonl").read_bytes().splitlines()]


def flat(block):
    return " ".join(block.text.split())


def fits(block, wanted):
    parts = wanted["contains"] if isinstance(wanted["contains"], list) else [wanted["contains"]]
    return (
        all(part in flat(block) for part in parts)
        and wanted.get("heading", "") in (block.heading or "")
        and wanted.get("page", block.page) == block.page
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_sample_is_read_as_it_looks(case):
    path = SAMPLES / case["file"]
    found = blocks(path.read_bytes())
    assert [wanted for wanted in case["blocks"] if not any(fits(block, wanted) for block in found)] == []
    assert [part for part in case.get("absent", []) if any(part in flat(block) for block in found)] == []
    places = [" ".join(map(flat, found)).index(part) for part in case.get("order", [])]
    assert places == sorted(places)
    if "top" in case:
        assert case["top"] in " ".join(ranker.rank(case["question"], path).to_dict()["blocks"][0]["text"].split())
