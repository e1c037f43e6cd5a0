"""Runs tools: retries what is safe, gathers branches and enforces guards."""
