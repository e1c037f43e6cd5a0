"""The parts that run tool calls, which only the proxy needs."""

from .._failures.failure import ToolFailure
from .._recovery.call import Call
from .._recovery.memory import GuardMemory
from ..adapters._sdk_failures import failure
from ..adapters._sdk_mcp_results import error_result


class ToolRuntime:
    """Runs the tool calls of one conversation."""

    ToolFailure = ToolFailure
    error_result = staticmethod(error_result)

    def __init__(self) -> None:
        self._memory = GuardMemory()

    def call(
        self, tool: str, arguments: object, hints: object, passes: tuple[type[Exception], ...]
    ) -> Call:
        """A call of someone else's tool, which is not idempotent unless something says so."""
        return Call(
            tool, arguments, hints=hints, assume_unsafe=True, passes=passes, memory=self._memory
        )

    def no_answer(self, message: str) -> Exception:
        """The failure of a request that was sent and never answered."""
        return failure("transient", message, "No answer", "unknown")

    def unreadable_answer(self, message: str) -> Exception:
        """The failure of a request whose answer is of no use, as another one's would be."""
        return failure("other", message, "Unreadable answer", "unknown")
