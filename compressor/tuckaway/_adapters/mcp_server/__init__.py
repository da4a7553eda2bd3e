"""`compress`, `retrieve` and `stats` as an MCP server."""
