"""Tells whether an installed SDK is too old for its adapter."""

import re
from importlib import metadata


def too_old(package: str, oldest: str) -> str | None:
    """The sentence that asks for an upgrade, or None if the installed version will do."""
    try:
        installed = metadata.version(package)
    except metadata.PackageNotFoundError:
        return None  # It is bundled without metadata, or else its import says what is missing.
    if _numbers(installed) >= _numbers(oldest):
        return None
    return f"This adapter needs {package} {oldest} or later, but {installed} is installed."


def _numbers(version: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", version)[:3]]
