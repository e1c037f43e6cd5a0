"""The parts that run tool calls, which only the proxy needs."""

from collections.abc import Mapping

from .._classify.matches import has_unflagged_match
from .._classify.prose import classify_unflagged
from .._envelope.unwrap import unwrap
from .._failures.failure import ToolFailure
from .._recovery.call import Call
from .._recovery.injection import injected
from .._recovery.memory import GuardMemory
from ..adapters._sdk_failures import failure
from ..adapters._sdk_mcp_results import error_result


class ToolRuntime:
    """Runs the tool calls of one conversation."""

    ToolFailure = ToolFailure
    injected = staticmethod(injected)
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

    def is_marked_as_failure(self, tool: str, result: Mapping[str, object]) -> bool:
        """Whether a result has the error flag, or an `unflagged` match of the spec fits it."""
        if result.get("isError") is True:
            return True
        text = unwrap(result, opaque=True).text if has_unflagged_match(tool) else None
        return text is not None and classify_unflagged(text, tool) is not None

    def no_answer(self, message: str) -> Exception:
        """The failure of a request that was sent and never answered."""
        return failure("transient", message, "No answer", "unknown")

    def unreadable_answer(self, message: str) -> Exception:
        """The failure of a request whose answer is of no use, as another one's would be."""
        return failure("other", message, "Unreadable answer", "unknown")
