"""Reads a tool's result, decides what to do about it, and writes a failure out."""
