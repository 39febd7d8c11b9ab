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
