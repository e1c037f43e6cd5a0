"""What several targets need to know about a contract, worked out once."""
