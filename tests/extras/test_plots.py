import sys
from pathlib import Path

from ranker.calibration.reliability import reliability_table
from ranker.evaluation.plots import plot_reliability
from tests.decisions.conftest import command  # noqa: F401


def test_each_series_is_named_as_given_with_its_error(tmp_path):
    series = {"_a $\\nope$": reliability_table([0.2, 0.9], [0, 1]), "b": reliability_table([0.5], [1])}
    for name in ("first.svg", "second.svg"):
        plot_reliability(series, tmp_path / name)
    drawn = (tmp_path / "first.svg").read_text()
    assert "_a $\\nope$ (ECE 0.150, n = 2)" in drawn and "b (ECE 0.500, n = 1)" in drawn
    assert drawn == (tmp_path / "second.svg").read_text()


def test_both_commands_draw(command, corpora):  # noqa: F811
    data = (corpora / "questions.jsonl", "--sample", 60)
    assert "is not drawn" in command("eval", *data, "--plot", "eval.png").stderr
    assert command("calibrate", *data, "--output", "fit.json", "--plot", "fit.svg").returncode == 0
    assert "answered, after" in Path("fit.svg").read_text()
    assert command("eval", *data, "--calibration", "fit.json", "--plot", "eval.png").returncode == 0
    assert Path("eval.png").read_bytes().startswith(b"\x89PNG")


def test_without_the_extra_the_install_command_is_named_before_any_work(command, monkeypatch):  # noqa: F811
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = command("eval", "absent.csv", "--plot", "out.png")
    assert done.returncode == 2 and 'pip install ".[plot]"' in done.stderr
