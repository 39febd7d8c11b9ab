"""The Model Context Protocol server. All but `service`, `replies` and `work` need the mcp extra."""
