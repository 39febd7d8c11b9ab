"""An exchange with a service: counted, held to the budget, retried, and read as JSON."""

import itertools
import json
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from ranker.base.errors import InputError, ReplyError, StorageError, TransportError
from ranker.base.json_values import dumps
from ranker.base.judgment import Usage
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.cache import E, Replies
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.refusals import Passing
from ranker.providers.remote.transport import post
from ranker.providers.spending import Estimate
from ranker.providers.windows import estimate_tokens
from splitters.surrogates import without_surrogates

R = TypeVar("R")

# What a service is reported to add to each request for its own prompt.
_OVERHEAD_TOKENS = 270


class Service:
    """One provider's line to its endpoint. The budget holds over all that it is sent, from any thread."""

    def __init__(
        self, name: str, model: str | None, endpoint: Endpoint, options: ProviderOptions, dry_run: Estimate | None
    ) -> None:
        self._name = name
        self._model = model
        self._endpoint = endpoint
        self._options = options
        self._dry_run = dry_run
        if dry_run:
            dry_run.provider, dry_run.model = name, model
        self._cache = None if options.cache is None else Path(options.cache)
        self._prepared = False
        self._lock = threading.Lock()
        # The rate grows when the service counts more tokens than were estimated.
        self._spent = 0
        self._rate = 1.0

    def replies(
        self, subject: Any, items: Sequence[Any], kind: type[E], check: Callable[[int, E], object] = lambda *_: None
    ) -> Replies[E]:
        """Return what the cache has for the items asked about a subject, which is a state or a query."""
        key = [(self._name, self._endpoint.url, self._model), subject]
        replies: Replies[E] = Replies(self._cache, key, items, read_only=bool(self._dry_run))
        replies.load(kind, check)
        return replies

    def check_affordable(self, payloads: Iterable[Any]) -> int:
        """Return the tokens that the payloads would take from the budget, or raise InputError if it has too few."""
        if self._options.max_input_tokens is None or self._dry_run:
            return 0
        return self._price(sum(estimate_tokens(_body(payload)) + _OVERHEAD_TOKENS for payload in payloads))

    def exchange(self, payload: Any, read: Callable[[Any], R], placeholder: R) -> tuple[R, Usage]:
        """Return what `read` makes of the reply, and the usage. A dry run counts the request, and has no reply."""
        body = _body(payload)
        estimate = estimate_tokens(body) + _OVERHEAD_TOKENS
        if self._dry_run:
            self._dry_run.requests.append(estimate)
            return placeholder, Usage()
        self._prepare()
        received, reserved = self._send(body, estimate)
        reply, constants = self._parse(received)
        usage = _usage(reply)
        self._settle(estimate, reserved, usage.input_tokens or reserved)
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

    def _prepare(self) -> None:
        """Find a bad key or folder before anything is paid for. An estimate or a full cache needs neither."""
        with self._lock:
            if self._prepared:
                return
            self._endpoint.check_key()
            try:
                if self._cache is not None:
                    self._cache.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise StorageError(f"cannot keep a cache in {self._cache} ({error.strerror}); check --cache") from error
            self._prepared = True

    def _send(self, body: bytes, estimate: int) -> tuple[bytes, int]:
        """Return a successful response's body and the tokens reserved for it."""
        options = self._options
        attempts = itertools.count()
        while True:
            with self._lock:
                reserved = self._price(estimate)
                self._spent += reserved
            try:
                return post(self._endpoint, body, options.timeout, options.concurrency), reserved
            except TransportError as error:
                self._settle(estimate, reserved, reserved if isinstance(error, Passing) and error.charged else 0)
                if not isinstance(error, Passing):
                    raise
                time.sleep(error.delay_seconds(next(attempts), options.retries))

    def _price(self, estimate: int) -> int:
        """Return the tokens that `estimate` stands for, or raise InputError if they are too many."""
        tokens = math.ceil(estimate * self._rate)
        most = self._options.max_input_tokens
        if most is not None and self._spent + tokens > most:
            raise InputError(
                f"sending about {tokens} input tokens after {self._spent} so far would pass "
                f"--maxInputTokens {most}; raise it, or send less (a ranking has --shortlist)"
            )
        return tokens

    def _settle(self, estimate: int, reserved: int, charged: int) -> None:
        with self._lock:
            self._spent += charged - reserved
            self._rate = max(self._rate, charged / estimate)

    def _parse(self, body: bytes) -> tuple[Any, list[str]]:
        """Return a reply, and each NaN or Infinity that it holds."""
        constants: list[str] = []

        def constant(name: str) -> float:
            constants.append(name)
            return float(name)

        def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            members = dict(pairs)
            if len(members) < len(pairs):
                raise self.malformed("gives two values for one name")
            return members

        try:
            return json.loads(body, parse_constant=constant, object_pairs_hook=unique), constants
        except (ValueError, RecursionError):
            html = body.lstrip().startswith(b"<")
            raise self.malformed("is HTML, not JSON" if html else "is not valid JSON, or is cut short") from None


def _body(payload: Any) -> bytes:
    body = dumps(payload)
    # Servers refuse half a surrogate pair, even escaped.
    return without_surrogates(json.dumps(json.loads(body), ensure_ascii=False)).encode() if b"\\ud" in body else body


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
