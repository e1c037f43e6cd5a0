"""One YAML spec of an error envelope becomes models, schemas, tool definitions and a runtime.

The names in `__all__` and the command line are public. Every submodule is private.
"""

import importlib
from typing import TYPE_CHECKING

__all__ = ["Error", "Generated", "SpecError", "generate"]

if TYPE_CHECKING:
    from errcontract.api import Generated, generate
    from errcontract.diagnostics import Error, SpecError
else:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that `__main__` runs before anything slow is loaded."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("errcontract.api"), name)
