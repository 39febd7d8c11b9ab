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
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.transport import Reply
from ranker.providers.windows import Overflow
from ranker.sources.json_text import loads

_FIRST_DELAY_SECONDS, _LONGEST_DELAY_SECONDS = 0.5, 8.0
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


def refusal(reply: Reply, endpoint: Endpoint) -> TransportError:
    """Return the error for a response, with the service's own words and a remedy."""
    said = " ".join(endpoint.scrub(_message(reply.body)).split())
    request_id = reply.headers.get("x-typesafe-request-id") or reply.headers.get("x-request-id")
    notes = ", ".join(filter(None, (said[:300], request_id and f"request {endpoint.scrub(request_id):.80}")))
    cause = f"{endpoint.shown} answered {reply.status}" + (f" ({notes})" if notes else "")
    if reply.status == 413 or (reply.status in (400, 422, 500) and _TOO_LARGE.search(said)):
        return Overflow(f"{cause}; the request is too large for it, so send less at once")
    if _is_unpaid(reply):
        return TransportError(f"{cause}; add credit to the account, or raise its spending limit")
    message = f"{cause}; {_remedy(reply.status, endpoint)}"
    # OpenAI's reasoning models refuse log-probabilities with 403.
    return (
        Refused(message, frozenset(re.findall(r"\w+", said)))
        if reply.status in (400, 403, 422)
        else TransportError(message)
    )


def may_pass(reply: Reply) -> bool:
    """Say whether the same request could succeed later."""
    if reply.headers.get("x-should-retry") == "false" or _is_unpaid(reply):
        return False
    return reply.status in (408, 409, 429) or (reply.status >= 500 and reply.status != 501)


def hinted_seconds(headers: Mapping[str, str]) -> float | None:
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


def delay_seconds(attempt: int, hint: float | None) -> float:
    """Return the wait after an attempt, counted from 0. Jitter keeps clients from returning together."""
    if hint is not None:
        return hint + random.uniform(0, min(hint / 10, 1))
    return min(_FIRST_DELAY_SECONDS * 2.0**attempt, _LONGEST_DELAY_SECONDS) * random.uniform(0.75, 1)


def _is_unpaid(reply: Reply) -> bool:
    # The code may stand in `type`, which a message leaves out.
    return reply.status == 402 or (reply.status == 429 and bool(_UNPAID.search(reply.body.decode(errors="replace"))))


def _remedy(status: int, endpoint: Endpoint) -> str:
    if status in (401, 403):
        return f"check the key in {endpoint.key_from}" if endpoint.key else f"give a key in {endpoint.key_from}"
    if status == 429:
        return "it is limiting the rate, so try again later or lower --concurrency"
    if status in (408, 409) or (status >= 500 and status != 501):
        return "it is overloaded or failing, so try again later"
    return f"check {endpoint.address_from} and {endpoint.model_from}"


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
