"""Turn a provider's name into a judge or a decider. Models and services are imported only when asked for."""

import dataclasses
import importlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ranker.base.errors import InputError
from ranker.base.judgment import Judge
from ranker.decisions.decider import Decider
from ranker.models.naming import embedder_of
from ranker.providers.custom import CallableDecider
from ranker.providers.options import REMOTE, ProviderOptions
from ranker.providers.spending import Estimate
from ranker.providers.static import Recorder
from ranker.providers.traits import Traits

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder

T = TypeVar("T")

# Each is a class under ranker.providers that is constructed from one ProviderOptions. A service also takes a dry run.
_JUDGES = {"rerank": "remote.rerank.RerankJudge", "static": "static.StaticJudge"}
_DECIDERS = {
    "local": "local.decider.LocalDecider",
    "gemma": "local.decider.LocalDecider",
    "lm": "lm.decider.LanguageModelDecider",
    "chat": "remote.chat.ChatDecider",
    "jev": "remote.jev.JevDecider",
    "openai": "remote.openai.OpenAiDecider",
    "static": "static.StaticDecider",
}
NAMES = ("bm25", "hybrid", "local", "gemma", "lm", "chat", "jev", "openai", "rerank", "static")
#: The providers whose deciders have an embedder and a reader.
EMBEDDING = ("local", "gemma")
LOCAL = (*EMBEDDING, "lm")
#: The providers that run a model on this machine, which costs nothing to load or to try.
WITH_MODELS = (*LOCAL, "hybrid")
# The options that only some providers take, each with what the others say.
_ONLY_FOR = {
    "recording": (["static"], "--recording is replayed by --provider static; to write one, pass --record"),
    "embedder": (
        [*EMBEDDING, "hybrid"],
        "--embedder replaces a model of --provider local, gemma or hybrid; pass one, or leave it out",
    ),
    "chat_reader": (["local"], "--reader chat:MODEL reads what the local models find; pass --provider local"),
    "reader": (EMBEDDING, "--reader replaces a model of --provider local or gemma; pass one, or leave it out"),
    "adapter": (["local"], "--adapter changes a model of --provider local; pass that, or leave it out"),
}


class Providers:
    """The judge and the decider that one set of options name, each opened when first asked for. No model is loaded.

    A service is opened anew for each call, since `max_input_tokens` holds over all that one is asked. With
    `one_budget` it is kept like the others.
    """

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None, *, one_budget: bool = False) -> None:
        self._options, self._dry_run, self._one_budget = options, dry_run, one_budget
        self._opened: dict[object, Any] = {}
        #: What a chat reader has lately said.
        self._recent: dict[Any, Any] = {}

    def overridden(self, options: ProviderOptions) -> "Providers":
        """Return the providers for options that may be other ones."""
        return self if options is self._options else Providers(options, self._dry_run, one_budget=self._one_budget)

    def judge(self, *, verdicts: bool = False) -> tuple[Judge | None, Traits]:
        """Return the judge, which is None for bm25 and hybrid, and what it wants of a shortlist.

        With `verdicts` it also tells yes from no, which costs a service a further request. Both share one budget.
        """
        return self._kept(("judge", verdicts), self._for_verdicts if verdicts else self._for_ranking)

    def alone(self) -> tuple[Judge | None, Traits, Judge | None]:
        """Return a judge whose scores do not compete, its traits, and for a slow one a quick one to go before it."""
        options = self._options
        if self._checked() != "local":
            return *self.judge(), None
        if options.record is not None:
            raise InputError("what the local reader finds cannot be recorded; leave out --record")
        from ranker.providers.local.judge import LocalAlone, LocalJudge

        quick = LocalJudge(dataclasses.replace(options, reader=None, escalate=False, adapter=None), reads=False)
        if options.chat_reader is None:
            return (local := LocalAlone(options)), local.traits, quick
        from ranker.providers.remote.cascade import ChatAlone

        return ChatAlone(options, self._dry_run, self._recent), quick.traits, quick

    def decider(self, language: str = "en") -> Decider:
        """Return the decider. `language` is for bm25's stems."""
        return cast(Decider, self._kept(("decider", language), lambda: self._recorded(self._decider(language))))

    def embedder(self) -> "Embedder":
        """Return what makes a state's vector for a learned head: the decider's own embedder, or else the small one."""
        from ranker.models.embedder import Embedder
        from ranker.models.loader import ModelLoader

        if self._options.provider in EMBEDDING:
            return cast(Embedder, self._kept("shared", self._decider).embedder)
        return self._kept("embedder", lambda: Embedder(embedder_of("fast"), ModelLoader(threads=self._options.threads)))

    def _kept(self, key: object, opened: Callable[[], T]) -> T:
        value: T = self._opened.get(key) or opened()
        if self._one_budget or not self._options.sends:
            self._opened[key] = value
        return value

    def _for_ranking(self, decider: Decider | None = None) -> tuple[Judge | None, Traits]:
        options = self._options
        judge = self._checked()
        if judge in ("bm25", "hybrid"):
            if options.record is not None:
                raise InputError(f"{judge} ranks with no judge, so there is nothing to record; leave out --record")
            return None, Traits(embedder=embedder_of(options.model, options.embedder) if judge == "hybrid" else None)
        if judge == "local":
            judge = self._local(verdicts=False)
        elif isinstance(judge, str) and judge in _JUDGES:
            judge = self._construct(_JUDGES)
        elif not isinstance(judge, Judge):
            from ranker.providers.adapter import DeciderJudge

            decider = decider or self._kept("shared", self._decider)
            judge = DeciderJudge(decider, window_blocks=options.window_blocks)
        traits = getattr(judge, "traits", None)
        return self._recorded(judge), traits if isinstance(traits, Traits) else Traits()

    def _for_verdicts(self) -> tuple[Judge | None, Traits]:
        provider = self._checked()
        if provider == "local":
            if self._options.record is not None:
                raise InputError("local verdicts cannot be recorded; leave out --record")
            local = self._local(verdicts=True)
            return local, local.traits
        only_judges = isinstance(provider, Judge) and not isinstance(provider, Decider)
        if only_judges or provider in ("bm25", "hybrid", "rerank"):
            name = getattr(provider, "name", provider)
            raise InputError(f"{name} only orders blocks, so it cannot tell yes from no; pass --provider local")
        from ranker.providers.adapter import ChoosingJudge

        decider = self._kept("shared", self._decider)
        judge, traits = self._for_ranking(decider) if "noul" in decider.limits.types else (None, Traits())
        return ChoosingJudge(judge, self._recorded(decider)), traits

    def _local(self, *, verdicts: bool) -> Any:
        if self._options.chat_reader is None:
            from ranker.providers.local.judge import LocalJudge

            return LocalJudge(self._options, verdicts=verdicts)
        from ranker.providers.remote.cascade import ChatCascade

        return ChatCascade(self._options, self._dry_run, self._recent, verdicts=verdicts)

    def _decider(self, language: str = "en") -> Any:
        options = self._options
        provider = self._checked()
        if options.chat_reader is not None:
            remedy = "for typed questions pass --provider chat --model MODEL"
            raise InputError(f"--reader chat:MODEL reads passages; {remedy}")
        if provider == "bm25":
            from ranker.providers.bm25 import Bm25Decider

            return Bm25Decider(language)
        if isinstance(provider, Decider):
            return provider
        if isinstance(provider, str) and provider in _DECIDERS:
            return self._construct(_DECIDERS)
        if isinstance(provider, str | Judge):
            name = getattr(provider, "name", provider)
            raise InputError(f"{name} only ranks and answers no typed question; pass --provider local")
        if callable(provider):
            return CallableDecider(provider, (options.model and os.fspath(options.model)) or None)
        kind = type(provider).__name__
        raise InputError(f"the provider must be a name, a Judge, a Decider or a callable, not a {kind}")

    def _checked(self) -> Any:
        """Return the provider as it was given, if the other options suit it."""
        options = self._options
        provider = self._options.provider
        if provider == "custom":
            raise InputError("the custom provider is for Python; pass the callable itself as provider")
        if isinstance(provider, str) and provider not in NAMES:
            raise InputError(f"there is no provider {provider!r:.60}; choose from {', '.join(NAMES)}")
        if options.escalate and options.chat_reader is None:
            raise InputError("--escalate needs a server to ask; pass --reader chat:MODEL and --baseUrl")
        for name, (takers, refusal) in _ONLY_FOR.items():
            if getattr(options, name) is not None and provider not in takers:
                raise InputError(refusal)
        if self._dry_run and not options.sends:
            raise InputError(f"--estimate counts what a service is sent; pass --provider {' or '.join(REMOTE)}")
        return provider

    def _construct(self, table: dict[str, str]) -> Any:
        module, _, name = table[self._options.provider].rpartition(".")
        made = getattr(importlib.import_module(f"ranker.providers.{module}"), name)
        return made(self._options, self._dry_run) if self._dry_run else made(self._options)

    def _recorded(self, provider: Any) -> Any:
        path = self._options.record
        return provider if path is None or self._dry_run else Recorder(provider, path)
