from types import SimpleNamespace

import pytest

from ranker.providers.remote import chat_server, service
from tests.decisions.conftest import command  # noqa: F401
from tests.remote.scripted import KEY, VARIABLES, Server


@pytest.fixture(autouse=True)
def no_real_service(monkeypatch):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    # A later server may be given the port of an earlier one.
    monkeypatch.setattr(chat_server, "_habits", {})


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def jev(server):
    return {"provider": "jev", "base_url": server.url, "api_key": KEY}


@pytest.fixture
def waits(monkeypatch):
    """The seconds waited between attempts, which then pass at once."""
    waited = []
    monkeypatch.setattr(service, "time", SimpleNamespace(sleep=waited.append))
    return waited
