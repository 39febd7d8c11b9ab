"""Turn a provider's name into a judge or a decider. Nothing is imported until it is asked for."""

import importlib
import os
from typing import Any

from ranker.base.errors import InputError
from ranker.base.judgment import Judge
from ranker.decisions.decider import Decider
from ranker.providers.options import ProviderOptions
from ranker.providers.spending import rehearsal

# Each is a class under ranker.providers that is constructed from one ProviderOptions.
_JUDGES = {
    "local": "local.judge.LocalJudge",
    "rerank": "remote.rerank.RerankJudge",
    "static": "static.StaticJudge",
}
_DECIDERS = {
    "local": "local.decider.LocalDecider",
    "lm": "lm.decider.LanguageModelDecider",
    "jev": "remote.jev.JevDecider",
    "openai": "remote.openai.OpenAiDecider",
    "static": "static.StaticDecider",
}
NAMES = ("bm25", "local", "lm", "jev", "openai", "rerank", "static")
LOCAL = ("local", "lm")
REMOTE = ("jev", "openai", "rerank")


def open_judge(options: ProviderOptions) -> Judge | None:
    """Return the judge that `options` name, or None for bm25. No model is loaded yet.

    Open one for each call: `max_input_tokens` holds over everything that one judge is asked.
    """
    provider = _checked(options)
    judge: Judge
    if isinstance(provider, Judge):
        judge = provider
    elif provider == "bm25":
        if options.record is not None:
            raise InputError("bm25 ranks with no judge, so there is nothing to record; leave out --record")
        return None
    elif isinstance(provider, str) and provider in _JUDGES:
        judge = _construct(_JUDGES[provider], options)
    else:
        from ranker.providers.adapter import DeciderJudge

        judge = DeciderJudge(_decider(options), window_blocks=options.window_blocks)
    if options.record is None or rehearsal():
        return judge
    from ranker.providers.static import RecordingJudge

    return RecordingJudge(judge, options.record)


def open_decider(options: ProviderOptions, *, language: str = "en") -> Decider:
    """Return the decider that `options` name. No model is loaded yet. `language` is for bm25's stems."""
    decider: Decider
    if _checked(options) == "bm25":
        from ranker.providers.bm25 import Bm25Decider

        decider = Bm25Decider(language)
    else:
        decider = _decider(options)
    if options.record is None or rehearsal():
        return decider
    from ranker.providers.static import RecordingDecider

    return RecordingDecider(decider, options.record)


def _checked(options: ProviderOptions) -> Any:
    provider = options.provider
    if provider == "custom":
        raise InputError("the custom provider is for Python; pass the callable itself as provider")
    if isinstance(provider, str) and provider not in NAMES:
        raise InputError(f"there is no provider {provider!r:.60}; choose from {', '.join(NAMES)}")
    if options.recording is not None and provider != "static":
        raise InputError("--recording is replayed by --provider static; to write one, pass --record")
    if rehearsal() and provider not in REMOTE:
        raise InputError(f"--estimate counts what a service is sent; pass --provider {' or '.join(REMOTE)}")
    return provider


def _decider(options: ProviderOptions) -> Decider:
    provider = options.provider
    if isinstance(provider, Decider):
        return provider
    if isinstance(provider, str) and provider in _DECIDERS:
        decider: Decider = _construct(_DECIDERS[provider], options)
        return decider
    if isinstance(provider, str | Judge):
        name = provider if isinstance(provider, str) else provider.name
        raise InputError(f"{name} only ranks and answers no typed question; pass --provider local")
    if callable(provider):
        from ranker.providers.custom import CallableDecider

        return CallableDecider(provider, (options.model and os.fspath(options.model)) or None)
    raise InputError(f"the provider must be a name, a Judge, a Decider or a callable, not a {type(provider).__name__}")


def _construct(path: str, options: ProviderOptions) -> Any:
    module, _, name = path.rpartition(".")
    made = getattr(importlib.import_module(f"ranker.providers.{module}"), name)
    return made(options, rehearsal()) if rehearsal() else made(options)
