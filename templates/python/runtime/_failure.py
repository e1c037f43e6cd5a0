"""The names that pickles made with errcontract 0.1 ask for."""

from ._failures.failure import ToolFailure, new_failure

__all__ = ["ToolFailure", "_restore"]

_restore = new_failure
