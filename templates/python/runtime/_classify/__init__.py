"""Makes an envelope of a failure that has none, such as an exception or an HTTP response."""
