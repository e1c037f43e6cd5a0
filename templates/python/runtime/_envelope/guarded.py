"""Which tools the spec's guards cover. The command hook imports this for every call."""

from .._tables.contract import GUARDS
from .tools import possible_names


def is_guarded(tool: str) -> bool:
    """Whether any guard covers a tool, by the name under which it was called."""
    return any(guard["tool"] in (None, *possible_names(tool)) for guard in GUARDS)
