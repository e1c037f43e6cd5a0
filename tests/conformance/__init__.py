"""The conformance suite: every executable target must give the independent judge's verdicts.

A target plugs in with a subclass of `Conformance` that says how to ask it. See `suite.py`.
"""
