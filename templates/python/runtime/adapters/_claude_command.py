"""The command hook, and the commands that set it up and lift its refusals.

Most events concern a conversation in which nothing has failed. They are answered before the
rest of the runtime is imported.
"""

import json
import sys
from typing import Any

from .._envelope.guarded import is_guarded
from .._envelope.tools import possible_names
from .._recovery.state import State
from ._claude_events import BLOCK, EVENTS, MODULE, breakdown, denial, outcome, tool_of
from ._claude_state import FileStore

_USAGE = f"""\
usage: python -m {MODULE} [settings | reset [SESSION_ID]]

  (nothing)  Answer the hook event on standard input.
  settings   Print the hooks to add to Claude Code's settings.
  reset      Lift the blocks of one conversation, or of all.\
"""


def main(arguments: list[str]) -> int:
    """Runs a command, and gives its exit status."""
    store = FileStore()
    try:
        match arguments:
            case []:
                if answer := _answer(json.loads(sys.stdin.buffer.read()), store):
                    print(json.dumps(answer))
            case ["settings"]:
                from ._claude_settings import settings

                print(json.dumps(settings(), indent=2))
            case ["reset"]:
                print(f"Conversations reset: {store.remove(None)}")
            case ["reset", session]:
                print(f"Conversations reset: {store.remove(session)}")
            case ["-h" | "--help"]:
                print(_USAGE)
            case _:
                print(_USAGE, file=sys.stderr)
                return 2
    except Exception as error:
        print(f"{MODULE} failed: {type(error).__name__}: {error}", file=sys.stderr)
        return BLOCK
    return 0


def _answer(event: dict[str, Any], store: FileStore) -> dict[str, Any] | None:
    if event["hook_event_name"] not in EVENTS:
        return None
    tool = tool_of(event)
    try:
        if event["hook_event_name"] != "PreToolUse":
            _record(event, tool, store)
            return None
        reason = _refusal(store.load(event["session_id"]), tool, event.get("tool_input"))
    except Exception as error:
        if not is_guarded(tool):
            return None
        if event["hook_event_name"] != "PreToolUse":
            raise
        reason = breakdown(tool, error)
    if reason is None:
        return None
    from ._claude_settings import command_line

    reset = command_line("reset", event["session_id"], ERRCONTRACT_STATE_DIR=store.home)
    notice = f"{tool} was refused. To lift that, run: {reset}"
    return denial(reason) | {"systemMessage": notice}


def _refusal(state: State, tool: str, arguments: object) -> str | None:
    if tool not in state:
        return None
    from .._recovery.refusals import refusal
    from .._results.dumps import dumps

    envelope = refusal(state, tool, arguments)
    return None if envelope is None else dumps(envelope)


def _record(event: dict[str, Any], tool: str, store: FileStore) -> None:
    session = event["session_id"]

    def note(state: State) -> None:
        from .._recovery.remember import remember

        if reading := outcome(event):
            remember(state, tool, reading, event.get("tool_input"))

    # Any success may lift a hold, but only some tools may return an envelope that starts one.
    may_start = is_guarded(tool) or possible_names(tool) or tool.startswith("mcp__")
    if may_start or store.load(session):
        store.change(session, note)
