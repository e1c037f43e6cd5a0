"""The exceptions that carry an envelope."""
