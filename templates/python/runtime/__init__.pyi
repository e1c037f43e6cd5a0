# Stands in for the generated `__init__.py`, so that this tree type-checks as it is.
