"""The settings that only the MCP server has."""

from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.context import LEAST_ANSWERED
from splitters.declared import option

#: The bounds of a reply's budget, in tokens. Codex cuts the middle out of a longer one, so a larger budget means this.
LEAST_TOKENS, MOST_TOKENS = 100, 10_000
#: Codex takes four bytes of JSON for a token, whatever the text, and adds a wrapper.
MOST_BYTES = 4 * MOST_TOKENS - 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class McpOptions(Options):
    """What is offered, and how replies are written."""

    index: str | None = option(None, "offer a stored index instead of paths", metavar="INDEX")
    budget: int = option(2000, "tokens in a reply, unless a call says otherwise", least=LEAST_TOKENS)
    min_answered: float = option(LEAST_ANSWERED, 'say "not here" if answered is lower', metavar="P", least=0, most=1)
