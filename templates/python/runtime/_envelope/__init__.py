"""Finds, checks, repairs and redacts an envelope, whatever its fields are called on the wire."""
