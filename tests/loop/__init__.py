"""Tests of the `loop` target."""
