"""A status and one JSON shape for an error, which both Cohere and System One clients can read."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

_ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    413: "request_too_large",
    429: "rate_limit_error",
    499: "client_left",
    502: "provider_error",
}


class Refusal(Exception):
    """A request that gets no answer. `faults` locate what is wrong in the body, for status 422."""

    def __init__(
        self,
        status: int,
        message: str,
        *,
        headers: Mapping[str, str] | None = None,
        faults: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        super().__init__(message)
        self.status, self.headers, self._faults = status, headers, faults

    def to_dict(self) -> dict[str, Any]:
        """Return the reply's body."""
        message = str(self)
        if self.status == 422:
            faults = self._faults or [{"loc": ["body"], "msg": message, "type": "value_error"}]
            return {"message": message, "detail": faults}
        kind = _ERROR_TYPES.get(self.status) or HTTPStatus(self.status).name.lower()
        return {"message": message, "detail": {"error_type": kind, "message": message}}
