"""The Model Context Protocol server. Only `tools` and `running` need the mcp extra."""
