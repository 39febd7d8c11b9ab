from tests.decisions.conftest import command  # noqa: F401
