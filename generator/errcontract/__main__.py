"""Starts the command line, as `errcontract` or `python -m errcontract`."""

import gc
import os


def main() -> None:
    """Sets the process up for a short run, before the slow imports, and runs the command."""
    gc.set_threshold(500_000)  # A run makes many objects and few cycles.
    os.environ.setdefault(
        "PYDANTIC_DISABLE_PLUGINS", "__all__"
    )  # Finding them reads every package.
    from errcontract import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Spares a last collection of what the exit frees anyway.


if __name__ == "__main__":
    main()
