"""The ids of the warnings about a spec. A spec may name any in `silence`, so none ever goes."""

WARNINGS = (
    "bad-name",
    "covers",
    "edited-file",
    "fallback",
    "match",
    "no-effect",
    "not-enforced",
    "not-strict",
    "null-for-absent",
    "role",
    "secret-name",
    "unused-rule",
    "version",
)
