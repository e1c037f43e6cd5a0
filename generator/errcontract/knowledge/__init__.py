"""Facts that hold for every contract, as data. Each stands here once.

A module's `COMMON` tables go into both runtimes, and `PYTHON` and `TYPESCRIPT` into one.
"""
