"""The parts that work from a contract's tables."""

from typing import TYPE_CHECKING

from .._base.json_values import encode
from .._envelope.redact import redact
from .._envelope.roles import unchecked_by_role
from .._envelope.success import check_success
from .._envelope.unwrap import is_empty, unwrap
from .._envelope.validate import rule_for, validate
from .._results.read import read

if TYPE_CHECKING:
    from .tools import ToolRuntime


class Runtime:
    """One contract's runtime."""

    read = staticmethod(read)
    is_empty = staticmethod(is_empty)
    validate = staticmethod(validate)
    rule_for = staticmethod(rule_for)
    check_success = staticmethod(check_success)
    unwrap = staticmethod(unwrap)
    unchecked_by_role = staticmethod(unchecked_by_role)
    redact = staticmethod(redact)
    encode = staticmethod(encode)

    def for_tools(self) -> "ToolRuntime":
        """The parts that run tool calls, for one conversation."""
        from .tools import ToolRuntime  # Here, so that `audit` and `diff` start without them.

        return ToolRuntime()
