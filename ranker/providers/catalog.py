"""Turn a provider's name into a judge or a decider. Nothing is imported until it is asked for."""

import dataclasses
import importlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ranker.base.errors import InputError
from ranker.base.judgment import Judge
from ranker.decisions.decider import Decider
from ranker.models.naming import embedder_of
from ranker.providers.options import REMOTE as REMOTE
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import Estimate
from ranker.providers.traits import HasTraits, Traits

if TYPE_CHECKING:
    from ranker.models.embedder import Embedder
    from ranker.providers.remote.reader import Recent

# Each is a class under ranker.providers that is constructed from one ProviderOptions. A service also takes a dry run.
_JUDGES = {
    "local": "local.judge.LocalJudge",
    "rerank": "remote.rerank.RerankJudge",
    "static": "static.StaticJudge",
}
_DECIDERS = {
    "local": "local.decider.LocalDecider",
    "gemma": "local.gemma.GemmaDecider",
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


class Providers:
    """The judge and the decider that one set of options name, each opened when first asked for. No model is loaded.

    A service is opened anew for each call, since `max_input_tokens` holds over all that one is asked. With
    `one_budget` it is kept like the others.
    """

    def __init__(self, options: ProviderOptions, dry_run: Estimate | None = None, *, one_budget: bool = False) -> None:
        self._options, self._dry_run, self._one_budget = options, dry_run, one_budget
        self._keeps = one_budget or not options.sends
        self._judges: dict[bool, tuple[Judge | None, Traits]] = {}
        self._for_judges: Decider | None = None
        self._deciders: dict[str, Decider] = {}
        self._embedder: Embedder | None = None
        self._recent: Recent = {}

    def overridden(self, options: ProviderOptions) -> "Providers":
        """Return the providers for options that may be other ones."""
        return self if options is self._options else Providers(options, self._dry_run, one_budget=self._one_budget)

    def judge(self, *, verdicts: bool = False) -> tuple[Judge | None, Traits]:
        """Return the judge, which is None for bm25 and hybrid, and what it wants of a shortlist.

        With `verdicts` it also tells yes from no, which costs a service a further request. Both share one budget.
        """
        opened = self._judges.get(verdicts) or self._open(verdicts)
        if self._keeps:
            self._judges[verdicts] = opened
        return opened

    def alone(self) -> tuple[Judge | None, Traits, Judge | None]:
        """Return a judge whose scores do not compete, its traits, and for a slow one a quick one to go before it."""
        options, dry_run = self._options, self._dry_run
        if _checked(options, dry_run) != "local":
            return *self.judge(), None
        if options.record is not None:
            raise InputError("what the local reader finds cannot be recorded; leave out --record")
        from ranker.providers.local.alone import LocalAlone
        from ranker.providers.local.judge import LocalJudge

        quick = LocalJudge(dataclasses.replace(options, reader=None, escalate=False, adapter=None), reads=False)
        if options.chat_reader is None:
            return (local := LocalAlone(options)), local.traits, quick
        from ranker.providers.remote.alone import ChatAlone

        return ChatAlone(options, dry_run, self._recent), quick.traits, quick

    def decider(self, language: str = "en") -> Decider:
        """Return the decider. `language` is for bm25's stems."""
        opened = self._deciders.get(language) or _open_decider(self._options, language, self._dry_run)
        if self._keeps:
            self._deciders[language] = opened
        return opened

    def embedder(self) -> "Embedder":
        """Return what makes a state's vector for a learned head: the decider's own embedder, or else the small one."""
        from ranker.models.embedder import Embedder
        from ranker.models.loader import ModelLoader

        if self._embedder is None and self._options.provider in EMBEDDING:
            self._embedder = _construct(_DECIDERS[self._options.provider], self._options, None).embedder
        if self._embedder is None:
            self._embedder = Embedder(embedder_of("fast"), ModelLoader(threads=self._options.threads))
        return self._embedder

    def _open(self, verdicts: bool) -> tuple[Judge | None, Traits]:
        options, dry_run = self._options, self._dry_run
        if _checked(options, dry_run) == "local" and verdicts and options.record is not None:
            raise InputError("local verdicts cannot be recorded; leave out --record")
        if options.chat_reader is not None:
            from ranker.providers.remote.cascade import ChatCascade

            return _with_traits(ChatCascade(options, dry_run, self._recent, verdicts=verdicts), options, dry_run)
        return (_open_for_verdicts if verdicts else _open_judge)(options, dry_run, self._shared)

    def _shared(self) -> Decider:
        opened = self._for_judges or _decider(self._options, self._dry_run)
        self._for_judges = opened if self._keeps else None
        return opened


def _open_judge(
    options: ProviderOptions, dry_run: Estimate | None, decider: Callable[[], Decider]
) -> tuple[Judge | None, Traits]:
    provider = _checked(options, dry_run)
    judge: Judge
    if isinstance(provider, Judge):
        judge = provider
    elif provider in ("bm25", "hybrid"):
        if options.record is not None:
            raise InputError(f"{provider} ranks with no judge, so there is nothing to record; leave out --record")
        return None, Traits(embedder=embedder_of(options.model, options.embedder) if provider == "hybrid" else None)
    elif isinstance(provider, str) and provider in _JUDGES:
        judge = _construct(_JUDGES[provider], options, dry_run)
    else:
        from ranker.providers.adapter import DeciderJudge

        judge = DeciderJudge(decider(), window_blocks=options.window_blocks)
    return _with_traits(judge, options, dry_run)


def _with_traits(judge: Judge, options: ProviderOptions, dry_run: Estimate | None) -> tuple[Judge, Traits]:
    traits = judge.traits if isinstance(judge, HasTraits) and isinstance(judge.traits, Traits) else Traits()
    if options.record is None or dry_run:
        return judge, traits
    from ranker.providers.static import RecordingJudge

    return RecordingJudge(judge, options.record), traits


def _open_for_verdicts(
    options: ProviderOptions, dry_run: Estimate | None, shared: Callable[[], Decider]
) -> tuple[Judge, Traits]:
    provider = _checked(options, dry_run)
    if provider in ("bm25", "hybrid", "rerank") or (isinstance(provider, Judge) and not isinstance(provider, Decider)):
        raise InputError(
            f"{getattr(provider, 'name', provider)} only orders blocks, so it cannot tell yes from no; "
            "pass --provider local"
        )
    if provider == "local":
        from ranker.providers.local.judge import LocalJudge

        return (local := LocalJudge(options, verdicts=True)), local.traits
    from ranker.providers.choosing import ChoosingJudge
    from ranker.providers.static import RecordingDecider

    decider = shared()
    judge, traits = (
        _open_judge(options, dry_run, lambda: decider) if "noul" in decider.limits.types else (None, Traits())
    )
    recorded = decider if options.record is None or dry_run else RecordingDecider(decider, options.record)
    return ChoosingJudge(judge, recorded), traits


def _open_decider(options: ProviderOptions, language: str, dry_run: Estimate | None) -> Decider:
    decider: Decider
    if _checked(options, dry_run) == "bm25":
        from ranker.providers.bm25 import Bm25Decider

        decider = Bm25Decider(language)
    else:
        decider = _decider(options, dry_run)
    if options.record is None or dry_run:
        return decider
    from ranker.providers.static import RecordingDecider

    return RecordingDecider(decider, options.record)


def _checked(options: ProviderOptions, dry_run: Estimate | None) -> Any:
    provider = options.provider
    if provider == "custom":
        raise InputError("the custom provider is for Python; pass the callable itself as provider")
    if isinstance(provider, str) and provider not in NAMES:
        raise InputError(f"there is no provider {provider!r:.60}; choose from {', '.join(NAMES)}")
    if options.recording is not None and provider != "static":
        raise InputError("--recording is replayed by --provider static; to write one, pass --record")
    if options.embedder is not None and provider not in (*EMBEDDING, "hybrid"):
        raise InputError("--embedder replaces a model of --provider local, gemma or hybrid; pass one, or leave it out")
    if options.chat_reader is not None and provider != "local":
        raise InputError("--reader chat:MODEL reads what the local models find; pass --provider local")
    if options.escalate and options.chat_reader is None:
        raise InputError("--escalate needs a server to ask; pass --reader chat:MODEL and --baseUrl")
    if options.reader is not None and provider not in EMBEDDING:
        raise InputError("--reader replaces a model of --provider local or gemma; pass one, or leave it out")
    if options.adapter is not None and provider != "local":
        raise InputError("--adapter changes a model of --provider local; pass that, or leave it out")
    if dry_run and not options.sends:
        raise InputError(f"--estimate counts what a service is sent; pass --provider {' or '.join(REMOTE)}")
    return provider


def _decider(options: ProviderOptions, dry_run: Estimate | None) -> Decider:
    provider = options.provider
    if options.chat_reader is not None:
        raise InputError("--reader chat:MODEL reads passages; for typed questions pass --provider chat --model MODEL")
    if isinstance(provider, Decider):
        return provider
    if isinstance(provider, str) and provider in _DECIDERS:
        decider: Decider = _construct(_DECIDERS[provider], options, dry_run)
        return decider
    if isinstance(provider, str | Judge):
        name = provider if isinstance(provider, str) else provider.name
        raise InputError(f"{name} only ranks and answers no typed question; pass --provider local")
    if callable(provider):
        from ranker.providers.custom import CallableDecider

        return CallableDecider(provider, (options.model and os.fspath(options.model)) or None)
    raise InputError(f"the provider must be a name, a Judge, a Decider or a callable, not a {type(provider).__name__}")


def _construct(path: str, options: ProviderOptions, dry_run: Estimate | None) -> Any:
    module, _, name = path.rpartition(".")
    made = getattr(importlib.import_module(f"ranker.providers.{module}"), name)
    return made(options, dry_run) if dry_run else made(options)
