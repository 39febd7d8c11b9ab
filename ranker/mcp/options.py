"""The settings that only the MCP server has."""

from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.context import LEAST_ANSWERED
from splitters.declared import option

#: The bounds of a reply's budget, in tokens. Clients commonly cut off a tool's result at 25,000.
LEAST_TOKENS, MOST_TOKENS = 100, 20_000


@dataclass(frozen=True, slots=True, kw_only=True)
class McpOptions(Options):
    """What is offered, and how replies are written."""

    index: str | None = option(None, "offer a stored index instead of paths", metavar="INDEX")
    budget: int = option(2000, "tokens in a reply, unless a call says otherwise", least=LEAST_TOKENS, most=MOST_TOKENS)
    min_answered: float = option(LEAST_ANSWERED, 'say "not here" if answered is lower', metavar="P", least=0, most=1)
