"""The names that pickles made with errcontract 0.1 ask for."""

from ._failures import catalog


def __getattr__(name: str) -> object:
    return getattr(catalog, name)
