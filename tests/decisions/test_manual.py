import json
import subprocess
from pathlib import Path

import pytest

from tests.remote.conftest import no_real_service, server  # noqa: F401
from tests.test_docs import examples

pytestmark = pytest.mark.usefixtures("clone")


def printed(page, section=None):
    script = "".join(examples(f"docs/{page}.md", "sh", section))
    done = subprocess.run(["bash", "-ec", script], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("page", "section"), [("decisions", "Asking"), ("providers", None)])
def test_python_examples_run(page, section):
    (example,) = examples(f"docs/{page}.md", "python", section)
    exec(example, {})


def test_each_command_for_decisions_chooses_billing():
    output = printed("decisions", "Asking")
    assert output.startswith("billing\n")
    assert output.count('"choice": "billing"') == 2


def test_a_file_of_rows_is_routed_alone_and_as_a_job():
    printed("decisions", "A file of rows")
    assert "The parcel is lost,shipping" in Path("routed.csv").read_text("utf-8")
    assert Path("routed/batch-table.csv").read_bytes() == Path("routed.csv").read_bytes()


def test_an_estimate_sends_nothing_and_a_recording_replays(server, monkeypatch):  # noqa: F811
    monkeypatch.setenv("TYPESAFE_BASE_URL", server.url)
    output = printed("providers")
    assert '"requests": 1' in output
    assert output.endswith("dog\ndog\n")
    assert not server.received


def test_each_section_of_the_config_file_runs():
    Path("config.yaml").write_text(examples("docs/reference.md", "yaml")[0])
    output = printed("reference", "Config files")
    for expected in ("shipping\n", '"choice": "login"', '"choice": "phone"', "Refunds take a week."):
        assert expected in output


def test_a_calibration_is_fitted_and_applied_and_a_ranking_is_logged():
    assert '"scale": "probability"' in printed("evaluation", "Calibrating")
    assert json.loads(Path("decisions.jsonl").read_text())["outcome"] is None


def test_the_measuring_commands_run():
    assert printed("evaluation", "Measuring").count("Finding the answer") == 2


@pytest.mark.parametrize("form", ["csv", "json"])
def test_both_forms_of_questions_are_read(command, form):
    Path("hotel.md").write_text("Dogs and cats stay free.")
    Path("questions").write_text(examples("docs/evaluation.md", form)[0])
    assert json.loads(command("eval", "questions").stdout)["kind"] == "ranking"
