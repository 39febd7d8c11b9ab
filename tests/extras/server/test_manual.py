import dataclasses
import json
import re
import subprocess
from pathlib import Path

from ranker.server.fields import RANK_FIELDS
from ranker.server.options import ServerOptions
from splitters.declared import flag

MANUAL = (Path(__file__).parents[3] / "docs" / "server.md").read_text(encoding="utf-8")


def test_the_examples_run(balanced, capsys):
    manual = MANUAL.replace("http://127.0.0.1:8000", balanced.url)
    [command] = re.findall(r"^curl .*?'$", manual, re.DOTALL | re.MULTILINE)
    reply = json.loads(subprocess.run(command, shell=True, check=True, capture_output=True).stdout)
    assert reply["blocks"][0]["text"] == "Dogs stay free."
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out.split() == ["1", "repairs"]


def test_every_flag_and_request_field_is_named():
    assert [field.name for field in dataclasses.fields(ServerOptions) if f"`{flag(field.name)}" not in MANUAL] == []
    assert [name for name in RANK_FIELDS if f"`{flag(name)[2:]}`" not in MANUAL] == []
