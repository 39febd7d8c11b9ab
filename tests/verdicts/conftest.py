import pytest

from tests.decisions.conftest import command  # noqa: F401
from tests.remote.conftest import no_real_service, server  # noqa: F401
from tests.remote.scripted import KEY
from tests.verdicts.literal import literal_service


@pytest.fixture
def service(server):  # noqa: F811
    """The flags for a service on loopback that answers as `literal` does."""
    server.answer = literal_service
    return "--provider", "jev", "--baseUrl", server.url, "--apiKey", KEY, "--model", "literal", "--retries", 0


@pytest.fixture
def inns(tmp_path):
    """Three documents and two questions, in the folder where `command` runs."""
    (folder := tmp_path / "inns").mkdir()
    (folder / "a.md").write_text("# Rules\n\nWe welcome dogs.\n\nTea is free. At seven we serve breakfast.\n")
    (folder / "b.md").write_text("We do not take dogs.\n")
    (folder / "c.md").write_text("Parking is free.\n")
    (tmp_path / "questions.txt").write_text("May I bring dogs?\nWhen is breakfast?\n")
    return folder
