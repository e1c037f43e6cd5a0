"""Starts the command line, as `errcontract` or `python -m errcontract`."""

import gc
import io
import os
import sys


def main() -> None:
    """Sets the process up for a short run, before the slow imports, and runs the command."""
    gc.set_threshold(500_000)  # A run makes many objects and few cycles.
    # To find its plugins, pydantic reads every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from errcontract.cli import commands

    try:
        commands(prog_name="errcontract")
    finally:
        gc.freeze()  # Spares a last collection of what the exit frees anyway.


if __name__ == "__main__":
    main()
