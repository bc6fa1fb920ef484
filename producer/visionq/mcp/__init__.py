"""The tool table as an MCP server, for the DSH plugin and for any other host."""
