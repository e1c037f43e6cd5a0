"""Writes a spec from an MCP server, a list of tool definitions or an OpenAPI document."""
