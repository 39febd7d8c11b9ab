"""Read a response that is not a success: what it says, whether to try again, and when."""

import email.utils
import math
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from typing import Any

from ranker.base.errors import InputError, TransportError
from ranker.base.json_values import loads
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.windows import Overflow

_FIRST_DELAY_SECONDS, _LONGEST_DELAY_SECONDS = 0.5, 8.0
# A service that asks for a longer wait is not worth holding a caller for.
_LONGEST_HINT_SECONDS = 60
# Servers of one format share no error code for this, so their words are read too.
_TOO_LARGE = re.compile(
    r"max_tokens_exceeded|context[ _](length|size|window)|too (large|long|many (tokens|questions|documents))"
    r"|batch size|(at most|more than|1\W64) [\d ]*(questions|documents|tokens)"
    # Ollama.
    r"|1\W64 (fields|prompts)|never truncated|requires \d+ context tokens"
    # Text Embeddings Inference, and Voyage.
    r"|less than \d+ (tokens|characters)|max allowed tokens",
    re.IGNORECASE,
)
# OpenAI sends these with 429, as it does a rate limit, but no wait ends them.
_UNPAID = re.compile(r"insufficient_quota|billing_not_active|credit_balance_exhausted|_(spend|usage)_limit_exceeded")


class Refused(TransportError):
    """The service will not take the request as it is. `names` has every word of its reason, fields among them."""

    def __init__(self, message: str, names: frozenset[str] = frozenset()) -> None:
        super().__init__(message)
        self.names = names


class Passing(TransportError):
    """A failure that a later attempt may not meet. It is `charged` if the service may have done the work."""

    def __init__(self, message: str, hint: float | None = None, *, charged: bool = False) -> None:
        super().__init__(message)
        self._hint = hint
        self.charged = charged

    def delay_seconds(self, attempt: int, retries: int) -> float:
        """Return the wait after an attempt, counted from 0, or raise TransportError if there is to be no other."""
        if self._hint is not None and self._hint > _LONGEST_HINT_SECONDS:
            raise TransportError(f"{self} (it asks for a wait of {self._hint:.6g} s)") from None
        if attempt == retries:
            raise TransportError(f"after {attempt + 1} attempts, {self}" if attempt else str(self)) from None
        # Jitter keeps clients from returning together.
        if self._hint is not None:
            return self._hint + random.uniform(0, min(self._hint / 10, 1))
        return min(_FIRST_DELAY_SECONDS * 2.0**attempt, _LONGEST_DELAY_SECONDS) * random.uniform(0.75, 1)


def refusal(status: int, headers: Mapping[str, str], body: bytes, endpoint: Endpoint) -> TransportError:
    """Return the error for a response, with the service's own words and a remedy."""
    said = " ".join(endpoint.scrub(_message(body)).split())
    request_id = headers.get("x-typesafe-request-id") or headers.get("x-request-id")
    notes = ", ".join(filter(None, (said[:300], request_id and f"request {endpoint.scrub(request_id):.80}")))
    cause = f"{endpoint.shown} answered {status}" + (f" ({notes})" if notes else "")
    if status == 413 or (status in (400, 422, 500) and _TOO_LARGE.search(said)):
        return Overflow(f"{cause}; the request is too large for it, so send less at once")
    # The code may stand in `type`, which a message leaves out.
    if status == 402 or (status == 429 and _UNPAID.search(body.decode(errors="replace"))):
        return TransportError(f"{cause}; add credit to the account, or raise its spending limit")
    if status in (408, 409, 429) or (status >= 500 and status != 501):
        message = f"{cause}; it is overloaded or failing, so try again later"
        if status == 429:
            message = f"{cause}; it is limiting the rate, so try again later or lower --concurrency"
        return TransportError(message) if headers.get("x-should-retry") == "false" else Passing(message, _hint(headers))
    message = f"{cause}; check {endpoint.address_from} and {endpoint.model_from}"
    if status in (401, 403):
        message = f"{cause}; {'check the key' if endpoint.key else 'give a key'} in {endpoint.key_from}"
    # OpenAI's reasoning models refuse log-probabilities with 403.
    return Refused(message, frozenset(re.findall(r"\w+", said) if status in (400, 403, 422) else ()))


def _hint(headers: Mapping[str, str]) -> float | None:
    """Return how long the service asks us to wait, if it says so in a usable way."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) / per_second
            if math.isfinite(seconds) and seconds >= 0:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        moment = email.utils.parsedate_to_datetime(headers["retry-after"])
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    return None


def _message(body: bytes) -> str:
    try:
        return _words(loads(body))
    except InputError:
        text = body.decode(errors="replace").strip()
        return "" if text.startswith(("<", "{", "[")) else text


def _words(value: Any) -> str:
    """Return the codes and messages in an error's JSON, and none of the input that it may echo."""
    if isinstance(value, list):
        return ", ".join(filter(None, map(_words, value[:3])))
    if isinstance(value, dict):
        names = ("error_type", "code", "param", "loc", "error", "message", "detail", "msg")
        return ": ".join(filter(None, (_words(value.get(name)) for name in names)))
    return value if isinstance(value, str) else ""
