"""What the FastAPI adapter knows of HTTP, and how OpenAPI describes the contract's failures."""

from typing import Any

IDEMPOTENT_METHODS: list[str]

# A pattern for the name of a header that holds an idempotency key, without case and separators.
IDEMPOTENCY_HEADERS: str

# The schema that the body of every failure fits.
PROBLEM: dict[str, Any]

# The response to a request that fails validation.
BAD_REQUEST: dict[str, Any]

# The response for each code. Its `rules` hold besides those of PROBLEM.
VARIANTS: dict[str, dict[str, Any]]
