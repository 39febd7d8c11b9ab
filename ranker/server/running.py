"""Listen, load the models, and stop once the requests under way are answered."""

import logging
import threading

import uvicorn

from ranker.server.app import create_app
from ranker.server.connections import timed_protocol
from ranker.server.desk.progress import Progress
from ranker.server.service import Service
from ranker.serving import listening

_log = logging.getLogger("ranker")


def serve(service: Service) -> None:
    """Answer until SIGINT or SIGTERM, or raise what kept the models from loading. Call it from the main thread."""
    ready = threading.Event()
    failures: list[Exception] = []
    _log.addHandler(progress := Progress())
    app, protocol = create_app(service, ready, progress), timed_protocol(service.options.body_timeout)
    config = uvicorn.Config(app, http=protocol, log_config=None, access_log=False, lifespan="off", ws="none")
    server = uvicorn.Server(config)

    def load() -> None:
        try:
            with progress.followed():
                service.warm_up()
        except Exception as error:
            failures.append(error)
            server.should_exit = True
        else:
            ready.set()
            _log.info("ready")

    listening.run(server, service.options, load)
    for failure in failures:
        raise failure
