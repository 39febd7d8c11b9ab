import json
from pathlib import Path

import pytest

import ranker

STORED = Path(__file__).parents[2] / "calibration"
BODY = {"question": "Can I bring my dog?", "text": "Dogs stay free."}


def adapted(name, folder, **changes):
    (folder / name).write_text(json.dumps(json.loads((STORED / name).read_text()) | changes))
    return folder / name


def test_a_ranking_calibration_applies_only_to_its_own_unit(serve, fast, tmp_path):
    raw = fast.ask("/v1/rank", **BODY)
    ranker.rank(BODY["question"], BODY["text"], provider="local", model="fast", log=tmp_path / "log.jsonl")
    method = json.loads((tmp_path / "log.jsonl").read_text())["method"]
    path = adapted("rankings-v1.json", tmp_path, model=raw["model"], revision=raw["revision"], method=method)
    server = serve("--model", "fast", "--calibration", path)
    ranked, odds = server.ask("/v1/rank", **BODY), raw["answered"] / (1 - raw["answered"])
    # The stored curve doubles the log-odds.
    assert (ranked["scale"], ranked["answered"]) == ("probability", pytest.approx(odds**2 / (1 + odds**2), abs=1e-4))
    assert server.ask("/v1/locate", **BODY) == fast.ask("/v1/locate", **BODY)


def test_a_decision_is_calibrated_only_for_the_questions_that_were_fitted(serve, fast, tmp_path):
    def decide(server, instructions):
        question = {"type": "choice", "instructions": instructions, "criteria": dict.fromkeys("abcd")}
        return server.ask("/v1/systemone", state="Team b.", questions={"team": question})

    local = ranker.decide("b", {"q": ranker.Choice("Which?", ["a", "b"])}, provider="local", model="fast").to_dict()
    origin = {name: local[name] for name in ("provider", "model", "revision")}
    server = serve("--model", "fast", "--calibration", adapted("decisions-v1.json", tmp_path, **origin))
    raw, fitted = decide(fast, "Which team?"), decide(server, "Which team?")
    assert (raw["calibrated"], fitted["calibrated"], decide(server, "Who?")["calibrated"]) == (False, True, False)
    assert fitted["answers"]["team"]["confidence"] < raw["answers"]["team"]["confidence"]
    assert server.ask("/v1/rank", **BODY)["scale"] == "estimate"


@pytest.mark.parametrize("name", ["rankings-v1.json", "decisions-v1.json"])
def test_a_calibration_for_another_model_is_refused_at_the_start(command, name):
    done = command("serve", "--port", 0, "--model", "fast", "--calibration", STORED / name)
    assert (done.returncode, "was fitted for" in done.stderr) == (2, True)
