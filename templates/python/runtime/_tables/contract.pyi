"""The contract, as the tables that drive this package."""

from .._base.matches import Match
from .._base.rows import (
    Budgets,
    CatalogEntry,
    Category,
    FailureKind,
    Guard,
    ReportArgument,
    Rule,
    Tool,
)

NAME: str

# The wire name of each role that the contract has.
ROLES: dict[str, str]

ENVELOPE: Rule

SUCCESS: Rule

CATEGORIES: dict[str, Category]

TOOLS: dict[str, Tool]

# The declared tool for each of its names: its own, its aliases, and those that providers give it.
TOOL_NAMES: dict[str, str]

GUARDS: list[Guard]

POLICY: Budgets

# The category of whatever fits no other.
FALLBACK: str

CATEGORY_OF_KIND: dict[FailureKind, str]

MATCHES: list[Match]

# The names of the fields that the spec marks as sensitive.
SENSITIVE: list[str]

# The arguments of `report_error` that are not named as their fields are.
REPORT_ARGUMENTS: dict[str, ReportArgument]

ERRORS: dict[str, CatalogEntry]

# The wire name of each field, by the keyword argument that sets it.
KEYWORDS: dict[str, str]

SUCCESS_KEYWORDS: dict[str, str]
