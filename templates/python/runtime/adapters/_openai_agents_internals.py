"""Every use of the Agents SDK's private parts. Look here first when a new version breaks a test."""

import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from agents import FunctionTool, RunContextWrapper

Invoke = Callable[[Any, str], Awaitable[Any]]


def wrap_invoke(tool: FunctionTool, wrap: Callable[[Invoke], Invoke]) -> None:
    """Wraps a tool beneath the SDK's invoker, which hides exceptions and which approvals need."""
    invoker: Any = tool.on_invoke_tool
    if hasattr(invoker, "_invoke_tool_impl"):
        invoker._invoke_tool_impl = wrap(invoker._invoke_tool_impl)
    else:  # A FunctionTool that was built by hand.
        tool.on_invoke_tool = wrap(invoker)


def mark_as_failure(context: RunContextWrapper[Any]) -> None:
    """Marks a call as failed. Otherwise an envelope that misfits `output_type` ends the run."""
    vars(context)["_function_tool_default_failure_handled"] = True


def run_id(context: RunContextWrapper[Any]) -> str:
    """A name for the run. The SDK gives it none, but every context in it shares one Usage."""
    return str(vars(context.usage).setdefault("_contract_run", uuid.uuid4().hex))
