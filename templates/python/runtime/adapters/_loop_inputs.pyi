from .._base.rows import Rule

INPUTS: dict[str, Rule]
DEFINITIONS: dict[str, Rule]
