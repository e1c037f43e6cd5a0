"""The Pythons that have other versions of the SDKs. `make test` installs them."""

import re

from support import ROOT

OLDEST_MCP, OLDEST_FASTMCP, OLDEST_AGENTS = (
    ROOT / f".venv-oldest-{name}" / "bin" / "python" for name in ("mcp", "fastmcp", "agents")
)


def oldest_pin(package):
    environment = {"mcp": "mcp", "fastapi": "mcp", "fastmcp": "fastmcp"}.get(package, "agents")
    pins = (ROOT / f"requirements/oldest-{environment}.in").read_text()
    return re.search(rf"^{package}==([\d.]+)", pins, re.M)[1]
