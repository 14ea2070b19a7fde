"""The stdio bridge. The hub speaks MCP and this only carries it, so it needs no SDK and starts at once."""
