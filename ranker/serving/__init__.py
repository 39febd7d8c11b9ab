"""What the HTTP and the MCP server share. Only `listening` needs an extra."""
