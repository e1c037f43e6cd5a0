"""The libraries that this package can use."""

# By target, the oldest supported version of each package that it needs.
OLDEST: dict[str, dict[str, str]]
