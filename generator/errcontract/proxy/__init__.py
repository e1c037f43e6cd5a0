"""`errcontract proxy`: puts any stdio MCP server on the contract, by relaying its messages."""
