"""JSON values, schema checks, truncation and the pure policy. Nothing here knows the contract."""
