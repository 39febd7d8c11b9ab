"""Turn what goes wrong into a refusal."""

import logging
import traceback

from pydantic import ValidationError
from starlette.exceptions import HTTPException

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.server.fields import in_field_names
from ranker.serving.refusal import Refusal
from splitters.errors import SplitError

_log = logging.getLogger("ranker")

_MOST_FAULTS = 10


def too_large(what: str, limit: int, flag: str, remedy: str) -> Refusal:
    """Return the refusal for something past one of the operator's limits. A smaller request need not wait long."""
    message = f"{what} would pass the limit of {limit}; {remedy}, or have the operator raise {flag}"
    return Refusal(413, message, headers={"Retry-After": "1"})


def refusal_for(error: Exception) -> Refusal:
    """Return the reply to any exception. The server's own failures are logged, and not described to clients."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError):
        return _invalid(error)
    if isinstance(error, InputError | SplitError):
        return Refusal(422, in_field_names(str(error)))
    if isinstance(error, HTTPException):
        return Refusal(
            error.status_code, f"{error.detail.lower()}; /openapi.json lists the routes", headers=error.headers
        )
    # Their messages may name the operator's files and addresses.
    if isinstance(error, RankerError):
        _log.error("a request failed: %s", error)
    else:
        # Its message could quote a request, so the log gets the place instead.
        place = traceback.extract_tb(error.__traceback__)[-1]
        _log.error("a request failed with an internal %s at %s:%s", type(error).__name__, place.filename, place.lineno)
    if isinstance(error, ProviderError):
        return Refusal(502, "the server's provider could not answer; the server's log has the cause")
    return Refusal(500, "the server failed; its log has the cause")


def _invalid(error: ValidationError) -> Refusal:
    faults = []
    for fault in error.errors(include_url=False, include_context=False, include_input=False)[:_MOST_FAULTS]:
        place = [part[:60] if isinstance(part, str) else part for part in fault["loc"]]
        said = fault["msg"][:200]
        if fault["type"] == "extra_forbidden":
            said = "A request cannot set this; /openapi.json lists the fields"
        elif fault["type"] == "model_type":
            said = "Input should be a JSON object"
        faults.append({"loc": ["body", *place], "msg": said, "type": fault["type"]})
    first = faults[0]
    return Refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}", faults=faults)
