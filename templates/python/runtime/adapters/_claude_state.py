"""The command hook's memory: a private file for each conversation in which a tool has failed.

A file holds `{"format": 1, "tools": state}`. Later versions go on reading format 1.
"""

import fcntl
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from .._tables.contract import NAME

_FORMAT = 1


def home() -> str:
    """The folder that holds a folder for each contract."""
    shared = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    root = os.environ.get("ERRCONTRACT_STATE_DIR") or os.path.join(shared, "errcontract")
    # A relative path must not follow the hook's working folder, which moves with the model.
    return os.path.join(os.environ.get("CLAUDE_PROJECT_DIR", ""), os.path.expanduser(root))


def load(conversation: str) -> dict[str, Any]:
    """A conversation's state. Raises if that cannot be read, or a change could not be saved."""
    with _locked() as folder:
        return _read(_path(folder, conversation))


def change(conversation: str, apply: Callable[[dict[str, Any]], object]) -> None:
    """Changes a conversation's state. If that stops half way, the state is left unreadable."""
    with _locked() as folder:
        path = _path(folder, conversation)
        state = _read(path)
        with open(path, "w", encoding="utf-8", opener=_private) as file:
            apply(state)
            json.dump({"format": _FORMAT, "tools": state}, file)
        if not state:
            os.remove(path)


def forget(conversation: str | None) -> int:
    """Removes the state of one conversation, or of all, and says how many there were."""
    with _locked() as folder:
        stored = [os.path.join(folder, n) for n in os.listdir(folder) if n.endswith(".json")]
        chosen = [p for p in stored if conversation is None or p == _path(folder, conversation)]
        for path in chosen:
            os.remove(path)
        return len(chosen)


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "r+", encoding="utf-8") as file, suppress(ValueError):
            match json.load(file):
                case {"format": number, "tools": dict(state)} if number == _FORMAT:
                    return state
    except FileNotFoundError:
        return {}
    raise ValueError(f"{path} is damaged, or was written by a newer version")


def _path(folder: str, conversation: str) -> str:
    if not re.fullmatch("[a-z0-9-]{1,100}", conversation):
        from hashlib import sha256

        conversation = "_" + sha256(conversation.encode(errors="surrogatepass")).hexdigest()
    return os.path.join(folder, f"{conversation}.json")


@contextmanager
def _locked() -> Iterator[str]:
    """The state's folder, which only this user may enter, for one process at a time."""
    folder = os.path.join(home(), NAME)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.stat(folder)
    if status.st_uid != os.getuid() or not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} is another user's, or cannot be written")
    if status.st_mode & 0o077:
        os.chmod(folder, 0o700)
    with open(os.path.join(folder, "lock"), "ab", opener=_private) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)
