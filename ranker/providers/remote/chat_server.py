"""A server of OpenAI's chat format: what is sent to it, which fields it turns out to refuse, and its first token."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ranker.base.checks import finite
from ranker.base.errors import InputError, ReplyError
from ranker.base.judgment import Usage
from ranker.providers.lm.ballot import CUE, LEAST_MASS, LETTERS
from ranker.providers.options import ProviderOptions
from ranker.providers.remote.cache import Entry
from ranker.providers.remote.endpoint import Endpoint
from ranker.providers.remote.refusals import Refused
from ranker.providers.remote.service import Service
from ranker.providers.spending import Estimate
from ranker.providers.windows import Overflow

R = TypeVar("R")
Payload = dict[str, Any]

# The most that Ollama and vLLM as it comes will list, and what OpenAI's GPT-5 models will.
_LISTED_TOKENS, _FEWER_TOKENS = 20, 5
# OpenAI's reasoning models answer 400 where a limit leaves no room for their hidden tokens.
_LEAST_COMPLETION_TOKENS = 16
# Servers write -9999 or the lowest float for "impossible", and one of those would outvote every other rotation.
_LEAST_LOG_PROBABILITY = -50.0
# The fields of vLLM and llama.cpp. A server that refuses one has none, and would not go on from a begun answer.
_EXTENSIONS = ("continue_final_message", "add_generation_prompt", "chat_template_kwargs")
_OPTIONAL = ("max_tokens", "temperature", "reasoning_effort", "response_format", *_EXTENSIONS)
# Shorter prompts fit every server, and their counts may leave out a cached prefix.
_LEAST_CONTEXT_TOKENS = 1000
# A server takes these in a message for its template's own tokens. A space inside makes them ordinary text.
_CONTROL = re.compile(
    r"<[|｜][^\s<>]{1,40}>|<[^\s<>]{1,40}\|>|<(?:(?:start|end)_of_turn|[be]os|/?s|/?think)>|\[/?(?:INST|SYSTEM_PROMPT)\]"
)


class NoLetter(ReplyError):
    """The first token tells no answer: the server lists no likely ones, or the model would say something else."""


class Letters(Entry, frozen=True):
    """How likely each offered letter was as the first token."""

    log_probabilities: list[float]
    #: The letters that the server did not list, whose numbers are upper bounds.
    unlisted: list[str]

    def checked(self, count: int) -> "Letters":
        """Return the letters, or raise NoLetter unless `count` of them hold more than a trace of the probability."""
        pairs = zip(LETTERS, self.log_probabilities, strict=False)
        mass = math.fsum(math.exp(number) for letter, number in pairs if letter not in self.unlisted)
        if mass < LEAST_MASS or len(self.log_probabilities) != count:
            letters = f"the letters A to {LETTERS[count - 1]}"
            cause = f"{letters} hold only {mass:.2g} of the probability of" if mass else f"none of {letters} could be"
            raise NoLetter(
                f"{cause} the model's first token; choose a model that follows instructions and does not think first"
            )
        return self


@dataclass(slots=True)
class Habits:
    """What one model on one server has shown of itself."""

    refused: set[str] = field(default_factory=set)
    #: True once it is known that no first token tells its answer.
    labels_only: bool = False


# Kept for the process, since each call opens its service anew.
_habits: dict[tuple[str, str | None], Habits] = {}


class ChatServer:
    """One call's line to a model. `flag` is what named it, for messages."""

    def __init__(self, flag: str, model: str | None, options: ProviderOptions, dry_run: Estimate | None) -> None:
        if options.base_url is None:
            raise InputError(f"{flag} needs the server's address; pass --baseUrl http://127.0.0.1:8080, say")
        endpoint = Endpoint(options.base_url, _route, options.api_key, {}, "RANKER_CHAT_API_KEY")
        if flag.startswith("--reader"):
            endpoint.model_from = flag
        self.model, self._prefill = model, not options.no_prefill
        self.service = Service("chat", model, endpoint, options, dry_run)
        self.habits = _habits.setdefault((endpoint.url, model), Habits())

    def payload(self, text: str, **fields: Any) -> Payload:
        """Return a request that puts `text` to the model, with thinking turned off."""
        messages = [{"role": "user", "content": _CONTROL.sub(lambda token: f"{token[0][0]} {token[0][1:]}", text)}]
        # Ollama and OpenAI read the one switch, vLLM and llama.cpp the other.
        quiet: Payload = {"reasoning_effort": "none"}
        quiet |= {"chat_template_kwargs": {"enable_thinking": False}} if self._prefill else {}
        return ({"model": self.model} if self.model else {}) | {"messages": messages, "temperature": 0} | quiet | fields

    def for_a_letter(self, text: str) -> Payload:
        """Return a request for one token, and for those that could have come in its place."""
        payload = self.payload(text, max_tokens=1, logprobs=True, top_logprobs=_LISTED_TOKENS)
        if self._prefill:
            # Left to itself, a model opens with a word or with its thoughts. vLLM goes on from the cue only if told.
            payload["messages"].append({"role": "assistant", "content": CUE})
            payload |= {"continue_final_message": True, "add_generation_prompt": False}
        return payload

    def exchange(self, payload: Payload, read: Callable[[Any], R], placeholder: R) -> tuple[R, Usage]:
        """Like `Service.exchange`. A field that is refused is not sent again."""

        def checked(reply: Any) -> R:
            if not isinstance(reply, dict) or not reply.get("choices"):
                raise self.service.malformed("has no choices")
            return read(reply)

        while True:
            sent = _adapted(payload, self.habits.refused)
            try:
                result, usage = self.service.exchange(sent, checked, placeholder)
                break
            except Refused as refusal:
                self._learn(refusal, sent)
                if _adapted(payload, self.habits.refused) == sent:
                    raise
        # Ollama drops what does not fit its context without a word. Every word is at least one token.
        words = len(payload["messages"][0]["content"].split())
        if _LEAST_CONTEXT_TOKENS <= usage.input_tokens < words:
            raise Overflow(
                f"the server read only {usage.input_tokens} tokens of a text of {words} words; "
                "raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH), or send less"
            )
        return result, usage

    def letters(self, reply: Any, count: int, words: Sequence[str] = ()) -> Letters:
        """Read a reply to `for_a_letter`. Each of the `words`, in any case, counts for the letter in its place."""
        listed, letters = _first_tokens(reply), LETTERS[:count]
        meant = dict(zip(words, letters, strict=False))
        # "A" and " A" are one answer.
        said = [(meant.get(token.strip().lower(), token.strip()), chance) for token, chance in listed]
        chances = {letter: math.fsum(chance for token, chance in said if token == letter) for letter in letters}
        # A letter that is not listed is no likelier than the last that is, nor than all that is left over.
        left_over = 1 - math.fsum(chance for _, chance in listed)
        bound = min(min(chance for _, chance in listed), left_over if left_over > 0 else 1)
        numbers = [math.log(chance or bound) for chance in chances.values()]
        unlisted = [letter for letter, chance in chances.items() if not chance]
        return Letters(self.service.model_in(reply) or self.model, numbers, unlisted).checked(count)

    def _learn(self, refusal: Refused, sent: Payload) -> None:
        named = refusal.names & sent.keys()
        # vLLM says "logprobs" of too many of them, too.
        if named & {"logprobs", "top_logprobs"}:
            if sent["top_logprobs"] == _FEWER_TOKENS:
                raise NoLetter(f"the server gives no log-probabilities: {refusal}") from None
            self.habits.refused.add("top_logprobs")
        elif "max_tokens" in refusal.names - named and "logprobs" in sent:
            raise NoLetter(f"the model thinks before its first token: {refusal}") from None
        else:
            self.habits.refused.update(named.intersection(_OPTIONAL))


def _adapted(payload: Mapping[str, Any], refused: set[str]) -> Payload:
    plain = any(name in refused for name in _EXTENSIONS)
    sent = {name: payload[name] for name in payload if name not in refused and not (plain and name in _EXTENSIONS)}
    if plain:
        sent["messages"] = payload["messages"][:1]
    if "max_tokens" not in sent:
        sent["max_completion_tokens"] = max(payload["max_tokens"], _LEAST_COMPLETION_TOKENS)
    if "logprobs" in sent:
        sent.setdefault("top_logprobs", _FEWER_TOKENS)
    return sent


def _first_tokens(reply: Any) -> list[tuple[str, float]]:
    """Return the tokens that could have come first, each with its probability."""
    try:
        entries = reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
        listed = [(str(entry["token"]), finite(entry["logprob"], "a log-probability")) for entry in entries]
    except (LookupError, TypeError):
        listed = []
    # A list of one is only the generated word.
    if len(listed) < 2:
        raise NoLetter(
            "the server gave no log-probabilities for the tokens that could come first; "
            "use one that supports logprobs and top_logprobs, such as llama.cpp, vLLM, or Ollama from 0.12.11"
        )
    if any(number > 1e-3 for _, number in listed):
        raise ReplyError("a log-probability is above 0; have the server give log-probabilities, not logits")
    return [(token, math.exp(max(number, _LEAST_LOG_PROBABILITY))) for token, number in listed]


def _route(path: str) -> str:
    return (path.removesuffix("/chat/completions") or "/v1") + "/chat/completions"
