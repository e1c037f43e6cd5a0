"""The adapters, against the real SDKs."""
