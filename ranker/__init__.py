"""Find the blocks of text that answer a question, and say how likely it is that the text answers at all.

Start with `rank`, `locate`, `check` and `decide`, or a `Ranker` for many questions. Only the names in `__all__` and the
adapters in `ranker.integrations` are public.
"""

import importlib
from typing import TYPE_CHECKING

# Each name is imported when first used, so that a command pays only for what it runs.
_HOMES = {
    "decisions.answers": ("ChoiceAnswer", "NoulAnswer", "ScoreAnswer", "near_uniform"),
    "decisions.decider": ("Decider", "Limits"),
    "decisions.decision": ("Decision",),
    "decisions.questions": ("Choice", "Noul", "Request", "Score"),
    "base.errors": ("InputError", "ProviderError", "RankerError", "ReplyError", "StorageError", "TransportError"),
    "retrieval.index": ("Index",),
    "base.judgment": ("Candidate", "Judge", "Judgment", "Usage"),
    "pipeline.calls": (
        "acheck",
        "acheck_each",
        "adecide",
        "arank",
        "check",
        "check_each",
        "decide",
        "find",
        "locate",
        "rank",
    ),
    "pipeline.ranker": ("Ranker",),
    "base.ranking": ("Hit", "Ranking"),
    "base.findings": ("Findings",),
    "versions.changes": ("Comparison",),
    "versions.comparing": ("compare",),
    "base.support": ("Support",),
    "base.verdict": ("Verdict",),
}

if TYPE_CHECKING:
    from ranker.base.errors import InputError, ProviderError, RankerError, ReplyError, StorageError, TransportError
    from ranker.base.findings import Findings
    from ranker.base.judgment import Candidate, Judge, Judgment, Usage
    from ranker.base.ranking import Hit, Ranking
    from ranker.base.support import Support
    from ranker.base.verdict import Verdict
    from ranker.decisions.answers import ChoiceAnswer, NoulAnswer, ScoreAnswer, near_uniform
    from ranker.decisions.decider import Decider, Limits
    from ranker.decisions.decision import Decision
    from ranker.decisions.questions import Choice, Noul, Request, Score
    from ranker.pipeline.calls import acheck, acheck_each, adecide, arank, check, check_each, decide, find, locate, rank
    from ranker.pipeline.ranker import Ranker
    from ranker.retrieval.index import Index
    from ranker.versions.changes import Comparison
    from ranker.versions.comparing import compare
else:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"ranker.{module}"), name)
        raise AttributeError(f"module 'ranker' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Candidate",
    "Choice",
    "ChoiceAnswer",
    "Comparison",
    "Decider",
    "Decision",
    "Findings",
    "Hit",
    "Index",
    "InputError",
    "Judge",
    "Judgment",
    "Limits",
    "Noul",
    "NoulAnswer",
    "ProviderError",
    "Ranker",
    "RankerError",
    "Ranking",
    "ReplyError",
    "Request",
    "Score",
    "ScoreAnswer",
    "StorageError",
    "Support",
    "TransportError",
    "Usage",
    "Verdict",
    "acheck",
    "acheck_each",
    "adecide",
    "arank",
    "check",
    "check_each",
    "compare",
    "decide",
    "find",
    "locate",
    "near_uniform",
    "rank",
]
