import functools
import re
import subprocess
from pathlib import Path

import pytest

import splitters

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language, section=None):
    text = (ROOT / page).read_text("utf-8")
    if section:
        text = text.split(f"\n## {section}\n")[1].partition("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def test_the_readmes_python_examples_run(clone):
    assert examples("README.md", "python")
    for example in examples("README.md", "python"):
        exec(example, {})


def test_the_examples_for_rag_run_without_a_framework(clone):
    exec(*examples("docs/rag.md", "python", "Reranking"), {})
    done = subprocess.run(["bash", "-ec", "".join(examples("docs/rag.md", "sh"))], check=True, capture_output=True)
    assert done.stdout.startswith(b"[1] corpora/hotel.md")
    assert '"context"' in (clone / "chunks.jsonl").read_text("utf-8")


def test_the_readme_shows_what_the_demo_prints(clone):
    command = re.search(r"/bin/(ranker rank .*)", (ROOT / "Makefile").read_text())[1]
    printed = subprocess.run(command, shell=True, check=True, capture_output=True, encoding="utf-8").stdout
    # int8 arithmetic differs a little between processors.
    shown, printed = (re.sub(r"\d\.\d\d", "N", text) for text in (examples("README.md", "text")[0], printed))
    assert shown == printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    assert [link for link in links if not leads_somewhere(page.parent / (link[0] or page.name), link[1])] == []


def leads_somewhere(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


@functools.cache
def anchors(file):
    return {block.anchor for block in splitters.split(file.read_text("utf-8"))}
