from tests.decisions.conftest import command  # noqa: F401
from tests.remote.conftest import jev, no_real_service, server  # noqa: F401
