import dataclasses
import json
import shlex
import subprocess

from ranker.batch.options import JobOptions, RunOptions
from splitters.declared import flag
from tests.test_docs import ROOT, examples


def test_the_examples_for_one_machine_run(cli, corpora, tmp_path):
    (tmp_path / "corpora").symlink_to(corpora)
    for line in examples("docs/index.md", "sh", "Batch jobs")[0].splitlines():
        done = cli(*shlex.split(line)[1:], cwd=tmp_path)
        assert (done.returncode, json.loads(done.stdout)["rows"] > 0) == (0, True)


def test_a_file_of_questions_is_asked_of_an_index(clone):
    subprocess.run(["bash", "-ec", examples("docs/index.md", "sh", "Batch jobs")[1]], check=True, capture_output=True)
    assert len(next(clone.glob("results/results-*.jsonl")).read_bytes().splitlines()) == 2


def test_every_flag_is_named():
    manual = (ROOT / "docs/index.md").read_text("utf-8").partition("## Batch jobs")[2]
    fields = *dataclasses.fields(JobOptions), *dataclasses.fields(RunOptions)
    assert [field.name for field in fields if f"`{flag(field.name)}" not in manual] == []
