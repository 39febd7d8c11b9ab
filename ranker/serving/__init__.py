"""What the HTTP and the MCP server share. Only `access` and `listening` need an extra."""
