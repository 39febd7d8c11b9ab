import dataclasses
import json
import re
import subprocess

from ranker.server.fields import RANK_FIELDS
from ranker.server.options import ServerOptions
from splitters.declared import flag
from tests.test_docs import ROOT, examples

ADDRESS = "http://127.0.0.1:8000"
MANUAL = (ROOT / "docs" / "server.md").read_text(encoding="utf-8")


def test_the_examples_run(balanced, capsys):
    manual = MANUAL.replace(ADDRESS, balanced.url)
    [command] = re.findall(r"^curl .*?'$", manual, re.DOTALL | re.MULTILINE)
    reply = json.loads(subprocess.run(command, shell=True, check=True, capture_output=True).stdout)
    assert reply["blocks"][0]["text"] == "Dogs stay free."
    for example in examples("docs/server.md", "python"):
        exec(example.replace(ADDRESS, balanced.url), {})
    assert capsys.readouterr().out.split() == ["1", "repairs"]


def test_every_flag_and_request_field_is_named():
    assert [field.name for field in dataclasses.fields(ServerOptions) if f"`{flag(field.name)}" not in MANUAL] == []
    assert [name for name in RANK_FIELDS if f"`{flag(name)[2:]}`" not in MANUAL] == []
