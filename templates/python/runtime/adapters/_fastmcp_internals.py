"""Every use of FastMCP's private parts. Look here first when a new version breaks a test."""

from traceback import walk_tb

from fastmcp.tools import FunctionTool, ToolResult

from .._results.dumps import dumps
from .._results.read import read


def keep_returned_envelopes(tool: object) -> None:
    """Makes a tool flag an envelope that it returns, before its return type drops all the keys."""
    if not isinstance(tool, FunctionTool) or "convert_result" in vars(tool):
        return
    convert = tool.convert_result

    def convert_result(raw_value: object) -> ToolResult:
        error = read(raw_value).error
        return convert(raw_value) if error is None else ToolResult(dumps(error), is_error=True)

    vars(tool)["convert_result"] = convert_result


def came_through_a_tool(error: Exception) -> bool:
    """Whether the refused arguments were those of a call that the tool itself made."""
    return any(frame.f_code.co_name == "_execute" for frame, _ in walk_tb(error.__traceback__))
