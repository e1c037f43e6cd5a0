"""Names, types and escaping: one module for each language that is written."""
