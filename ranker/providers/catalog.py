"""Turn a provider's name into a judge or a decider. Nothing is imported until it is asked for."""

from ranker.errors import InputError
from ranker.judgment import Judge
from ranker.providers.options import ProviderOptions


def open_judge(options: ProviderOptions) -> Judge | None:
    """Return the judge that `options` name, or None for bm25. No model is loaded yet."""
    if isinstance(options.provider, Judge):
        return options.provider
    if options.provider == "bm25":
        return None
    if options.provider == "local":
        from ranker.providers.local.judge import LocalJudge

        return LocalJudge(options)
    raise InputError(f"there is no provider {options.provider!r}; choose from bm25, local")
