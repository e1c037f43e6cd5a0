"""The command hook, and the commands that set it up and lift its blocks."""

import json
import os
import sys
from typing import Any

from . import _claude_state as store
from ._claude_events import EVENTS, MATCHER, breakdown, denial, guarded_tool, outcome

_MODULE = f"{__package__}.claude"
_BLOCK = 2  # Claude lets a call run after any other exit status.
_USAGE = f"""\
usage: python -m {_MODULE} [settings | reset [SESSION_ID]]

  (nothing)  Answer the hook event on standard input.
  settings   Print the hooks to add to Claude Code's settings.
  reset      Lift the blocks of one conversation, or of all.\
"""


def main(arguments: list[str]) -> int:
    """Runs a command, and gives its exit status."""
    try:
        match arguments:
            case []:
                if MATCHER and (answer := _answer(json.loads(sys.stdin.buffer.read()))):
                    print(json.dumps(answer))
            case ["settings"]:
                print(json.dumps(_settings(), indent=2))
            case ["reset"]:
                print(f"Conversations reset: {store.forget(None)}")
            case ["reset", session]:
                print(f"Conversations reset: {store.forget(session)}")
            case ["-h" | "--help"]:
                print(_USAGE)
            case _:
                print(_USAGE, file=sys.stderr)
                return 2
    except Exception as error:
        print(f"{_MODULE} failed: {type(error).__name__}: {error}", file=sys.stderr)
        return _BLOCK
    return 0


def _answer(event: dict[str, Any]) -> dict[str, Any] | None:
    tool = guarded_tool(event)
    if tool is None:
        return None
    session = event["session_id"]
    if event["hook_event_name"] != "PreToolUse":
        store.change(session, lambda state: _record(state, tool, event))
        return None
    try:
        reason = _refusal(store.load(session), tool)
    except Exception as error:
        reason = breakdown(tool, error)
    if reason is None:
        return None
    reset = _command("reset", session, ERRCONTRACT_STATE_DIR=store.home())
    return denial(reason) | {"systemMessage": f"{tool} is blocked. To lift that, run: {reset}"}


def _record(state: dict[str, Any], tool: str, event: dict[str, Any]) -> None:
    from .._recovery.memory import remember

    remember(state, tool, outcome(event, tool))


def _refusal(state: dict[str, Any], tool: str) -> str | None:
    if tool not in state:
        return None
    from .._recovery.memory import refusal
    from .._results.dumps import dumps

    envelope = refusal(state, tool)
    return None if envelope is None else dumps(envelope)


def _settings() -> dict[str, Any]:
    """The hooks. The shell blocks a guarded call even if Python cannot start."""
    hook = {"type": "command", "command": f"{_command()} || exit {_BLOCK}"}
    return {"hooks": {name: [{"matcher": MATCHER, "hooks": [hook]}] for name in EVENTS if MATCHER}}


def _command(*arguments: str, **variables: str) -> str:
    """A shell command that runs this module from any folder, and imports nothing from there."""
    import shlex

    variables["PYTHONPATH"] = os.path.abspath(__file__).rsplit(os.sep, _MODULE.count(".") + 1)[0]
    assigned = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    return " ".join([*assigned, shlex.join([sys.executable, "-P", "-m", _MODULE, *arguments])])
