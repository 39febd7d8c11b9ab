"""An exchange with a service: counted, held to the budget, retried, and read as JSON."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ranker.base.errors import ReplyError, TransportError
from ranker.base.judgment import Usage
from ranker.providers.options import ProviderOptions
from ranker.providers.remote import refusals
from ranker.providers.remote.cache import Cache
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.transport import Interrupted, post
from ranker.providers.spending import Budget, Estimate
from ranker.providers.windows import Overflow, estimate_tokens
from ranker.sources.json_text import dumps
from splitters.surrogates import without_surrogates

R = TypeVar("R")

# A service that asks for a longer wait is not worth holding a caller for.
_LONGEST_HINT_SECONDS = 60
# What a service is reported to add to each request for its own prompt.
_OVERHEAD_TOKENS = 270


class Service:
    """One provider's line to its endpoint, with the budget and the cache of one call."""

    def __init__(
        self, name: str, model: str | None, endpoint: Endpoint, options: ProviderOptions, dry_run: Estimate | None
    ) -> None:
        self._name, self._endpoint, self._options = name, endpoint, options
        self._dry_run = dry_run
        if self._dry_run:
            self._dry_run.provider, self._dry_run.model = name, model
        self._prepared, self._preparing = False, threading.Lock()
        self._budget = Budget(options.max_input_tokens)
        self.cache = Cache(options.cache, (name, endpoint.url, model), read_only=bool(self._dry_run))

    def check_affordable(self, payloads: Iterable[Any]) -> int:
        """Return the tokens that the payloads would take from the budget, or raise InputError if it has too few."""
        if self._budget.most is None or self._dry_run:
            return 0
        return self._budget.check(sum(_tokens(_body(payload)) for payload in payloads))

    def exchange(self, payload: Any, read: Callable[[Any], R]) -> tuple[R, Usage] | None:
        """Return what `read` makes of the reply, and the usage. In a dry run, only count the request."""
        body = _body(payload)
        estimate = _tokens(body)
        if self._dry_run:
            self._dry_run.requests.append(estimate)
            return None
        with self._preparing:
            # Not on construction, since an estimate or a full cache needs no key.
            if not self._prepared:
                self._endpoint.check_key()
                self.cache.prepare()
                self._prepared = True
        received, reserved = self._send(body, estimate)
        constants: list[str] = []
        reply = self._parse(received, constants)
        usage = _usage(reply)
        self._budget.settle(estimate, reserved, usage.input_tokens or reserved)
        # Read first, so that a NaN within an answer is reported with its question.
        result = read(reply)
        if constants:
            raise self.malformed(f"holds {constants[0]}, which is not valid JSON")
        return result, usage

    def model_in(self, reply: Any) -> str | None:
        """Return the model that a reply names, if any."""
        model = reply.get("model") if isinstance(reply, dict) else None
        return self._endpoint.scrub(model)[:200] if isinstance(model, str) and model else None

    def malformed(self, fault: str) -> ReplyError:
        """Return the error for a reply that is not in the provider's format."""
        return ReplyError(
            f"the reply from {self._endpoint.shown} {fault}; check that {self._endpoint.address_from} "
            f"names a server of the format that {self._name} speaks"
        )

    def _send(self, body: bytes, estimate: int) -> tuple[bytes, int]:
        """Return a successful response's body and the tokens reserved for it."""
        options, attempt = self._options, 0
        while True:
            reserved, hint = self._budget.reserve(estimate), None
            error: TransportError
            try:
                reply = post(self._endpoint, body, timeout_seconds=options.timeout, concurrency=options.concurrency)
            except Interrupted as interruption:
                error = TransportError(str(interruption))
                self._budget.settle(estimate, reserved, reserved if interruption.sent else 0)
            else:
                if 200 <= reply.status < 300:
                    return reply.body, reserved
                self._budget.settle(estimate, reserved, 0)
                error, hint = refusals.refusal(reply, self._endpoint), refusals.hinted_seconds(reply.headers)
                if isinstance(error, Overflow) or not refusals.may_pass(reply):
                    raise error
            if hint is not None and hint > _LONGEST_HINT_SECONDS:
                raise TransportError(f"{error} (it asks for a wait of {hint:.6g} s)")
            if attempt == options.retries:
                raise TransportError(f"after {attempt + 1} attempts, {error}") if attempt else error
            time.sleep(refusals.delay_seconds(attempt, hint))
            attempt += 1

    def _parse(self, body: bytes, constants: list[str]) -> Any:
        def constant(name: str) -> float:
            constants.append(name)
            return float(name)

        def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            members = dict(pairs)
            if len(members) < len(pairs):
                raise self.malformed("gives two values for one name")
            return members

        try:
            return json.loads(body, parse_constant=constant, object_pairs_hook=unique)
        except (ValueError, RecursionError):
            html = body.lstrip().startswith(b"<")
            raise self.malformed("is HTML, not JSON" if html else "is not valid JSON, or is cut short") from None


def _body(payload: Any) -> bytes:
    body = dumps(payload)
    # Servers refuse half a surrogate pair, even escaped.
    return without_surrogates(json.dumps(json.loads(body), ensure_ascii=False)).encode() if b"\\ud" in body else body


def _tokens(body: bytes) -> int:
    return estimate_tokens(body) + _OVERHEAD_TOKENS


def _usage(reply: Any) -> Usage:
    def amount(*path: str) -> float | None:
        value = reply
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value if type(value) in (int, float) and 0 <= value < 2**53 else None

    counted = (amount("usage", name) for name in ("input_tokens", "prompt_tokens", "total_tokens"))
    sent = next(filter(None, counted), amount("meta", "tokens", "input_tokens"))
    written = amount("usage", "output_tokens") or amount("usage", "completion_tokens")
    return Usage(math.ceil(sent or 0), math.ceil(written or 0), amount("usage", "cost"))
