"""The one way for the generator to run the Python runtime, so that no second copy can disagree.

What may be called is listed, with its types, in `templates/python/runtime/_for_generator/`.
"""

import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from itertools import count
from types import ModuleType
from typing import TYPE_CHECKING

from errcontract.rendering import templates_folder

if TYPE_CHECKING:
    from runtime._envelope.unwrap import Found as Found
    from runtime._for_generator.base import Base
    from runtime._for_generator.tools import ToolRuntime as ToolRuntime
    from runtime._for_generator.whole import Runtime as Runtime

_copies = count()


@cache
def base() -> "Base":
    """The parts of the runtime that need no contract."""
    parts: Base = importlib.import_module("._for_generator.base", _new_package()).Base()
    return parts


@contextmanager
def load(generated: Mapping[str, str]) -> "Iterator[Runtime]":
    """A contract's runtime, from the text of its generated modules by path in the package."""
    package = _new_package()
    importer = _Importer(package, generated)
    sys.meta_path.insert(0, importer)
    try:
        yield importlib.import_module("._for_generator.whole", package).Runtime()
    finally:
        sys.meta_path.remove(importer)
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]


def _new_package() -> str:
    """Makes the runtime's source importable under a name of its own, and gives that name."""
    spec = ModuleSpec(f"errcontract_runtime_{next(_copies)}", None)
    spec.submodule_search_locations = [str(templates_folder() / "python" / "runtime")]
    sys.modules[spec.name] = module_from_spec(spec)
    return spec.name


class _Importer:
    """Imports generated modules from memory, each when it is first needed."""

    def __init__(self, package: str, generated: Mapping[str, str]) -> None:
        self._sources = {
            f"{package}.{path.removesuffix('.py').replace('/', '.')}": text
            for path, text in generated.items()
        }

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self._sources[module.__name__], module.__name__, "exec"), vars(module))
