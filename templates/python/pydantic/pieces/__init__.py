"""Pieces of `models.py`. A file is copied into it, below its imports, if the contract needs it."""
