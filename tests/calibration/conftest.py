from tests.remote.conftest import command, no_real_service, server  # noqa: F401
