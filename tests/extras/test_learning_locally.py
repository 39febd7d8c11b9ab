"""`calibrate --learn` over the default local decider, whose reader is what takes the time."""

import json
from pathlib import Path

import pytest

import ranker
from ranker.cli import calibrate
from ranker.cli.report_view import calibration_lines
from ranker.providers.local.decider import LocalDecider
from tests.calibration.test_learning import CLEAR, DESKS, ROWS, choices, learn
from tests.decisions.conftest import command  # noqa: F401
from tests.evaluation.test_reports import succeeding

DESK = ranker.Choice("Which desk takes it?", {desk: DESKS[desk] for desk in ("north", "south")})
FLAGS = "--provider", "local", "--threads", 1


@pytest.fixture
def read(monkeypatch):
    """The states that the decider is asked about, with every limit lowered to suit a small set."""
    for name, value in {"_MANY_OUTCOMES": 2, "_MANY_ROWS": 12, "_SAMPLE": 8}.items():
        monkeypatch.setattr(calibrate, name, value)
    states, decide = [], LocalDecider.decide
    monkeypatch.setattr(LocalDecider, "decide", lambda own, asked: states.append(asked.state) or decide(own, asked))
    return states


def test_only_a_sample_is_read_and_the_head_is_checked_on_every_row(command, read):  # noqa: F811
    report = succeeding(learn(command, ROWS, *FLAGS, question=DESK))
    [part] = report["questions"]
    assert (len(read), part["learning"]["asked"], part["labels"], report["passed"]) == (8, 8, len(ROWS), True)
    assert part["learning"]["accuracy"]["after"] > 0.9
    assert any("from the 8 rows that were read" in line for line in calibration_lines(report))
    assert json.loads(Path("head.json").read_text())["questions"][0]["head"]["own"] == 0
    expected = {state: desk for state, desk in CLEAR.items() if desk in DESK.options}
    assert choices(DESK, expected, provider="local", threads=1, calibration="head.json") == expected


def test_rows_that_only_sometimes_repeat_the_question_are_all_read(command, read):  # noqa: F811
    rows = [ROWS[0] | {"question": DESK.instructions}, *ROWS[1::4]]
    [part] = succeeding(learn(command, rows, *FLAGS, question=DESK))["questions"]
    assert part["learning"]["asked"] == len(rows)


def test_every_row_is_read_once_if_the_vectors_alone_do_not_win(command, read):  # noqa: F811
    rows = [row | {"label": desk} for row in ROWS[::7] for desk in DESK.options]
    [part] = succeeding(learn(command, rows, *FLAGS, question=DESK))["questions"]
    assert sorted(read) == sorted(row["state"] for row in rows)
    assert (part["learning"]["kept"], part["learning"]["asked"]) == (False, len(rows))
