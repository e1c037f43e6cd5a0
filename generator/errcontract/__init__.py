"""One YAML spec of an error envelope becomes models, schemas, tool definitions and a runtime.

The names in `__all__` and the command line are public. Every submodule is private.
"""

from errcontract.api import Generated, generate
from errcontract.diagnostics import Error, SpecError

__all__ = ["Error", "Generated", "SpecError", "generate"]
