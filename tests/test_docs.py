import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", ["README.md", "docs/ranking.md", "docs/recipes.md"])
def test_python_examples_run(clone, page):
    assert examples(page, "python")
    for example in examples(page, "python"):
        exec(example, {})


def test_the_recipes_commands_run(clone):
    subprocess.run(["bash", "-ec", "".join(examples("docs/recipes.md", "sh"))], check=True, capture_output=True)
    assert '"context"' in (clone / "passages.jsonl").read_text("utf-8")
    assert len(next(clone.glob("results/results-*.jsonl")).read_bytes().splitlines()) == 2


def test_the_readme_shows_what_the_demo_prints(clone):
    command = re.search(r"/bin/(ranker rank .*)", (ROOT / "Makefile").read_text())[1]
    printed = subprocess.run(command, shell=True, check=True, capture_output=True, encoding="utf-8").stdout
    # int8 arithmetic differs a little between processors.
    shown, printed = (re.sub(r"\d\.\d\d", "N", text) for text in (examples("README.md", "text")[0], printed))
    assert shown == printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
