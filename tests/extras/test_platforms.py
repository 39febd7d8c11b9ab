import platform
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

import ranker
from tests.sources.files import blocks


@pytest.mark.parametrize(
    ("system", "machine", "has_anydoc"),
    [("win32", "ARM64", False), ("win32", "AMD64", True), ("darwin", "arm64", True)],
)
def test_the_documents_extra_asks_for_anydoc_only_where_it_is_built(corpora, system, machine, has_anydoc):
    extras = tomllib.loads((corpora.parent / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    [anydoc] = [one for one in map(Requirement, extras["documents"]) if "anydoc" in one.name]
    assert anydoc.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == has_anydoc


def test_windows_on_arm_is_not_told_to_install_what_it_cannot(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(platform, "machine", lambda: "ARM64")
    monkeypatch.setitem(sys.modules, "anydoc", None)
    monkeypatch.delitem(sys.modules, "ranker.sources.office.pptx", raising=False)
    with pytest.raises(ranker.InputError, match="Windows on ARM lacks; save it as PDF"):
        blocks(b"", "talk.pptx")
