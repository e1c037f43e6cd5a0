"""Retries a function while that is safe and within budget, then sends the failure up whole."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, overload

from .._envelope.tools import declared_name, idempotence, key_argument
from .attempts import Attempts
from .scope import Scope
from .streams import is_stream

_P = ParamSpec("_P")
_T = TypeVar("_T")


@overload
def recover(
    function: Callable[_P, _T], /, *, tool: str | None = None, idempotent: bool | None = None
) -> Callable[_P, _T]: ...


@overload
def recover(
    *, tool: str | None = None, idempotent: bool | None = None
) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]: ...


def recover(
    function: Callable[..., Any] | None = None,
    /,
    *,
    tool: str | None = None,
    idempotent: bool | None = None,
) -> Callable[..., Any]:
    """Makes a function, sync or async, return its value or raise ToolFailure.

        @recover
        def search_orders(customer_id: str) -> list[Order]: ...

    `tool` defaults to the function's name. `idempotent` overrules what the spec says of it.
    """
    if function is None:
        return functools.partial(_recovering, tool=tool, stated=idempotent)
    return _recovering(function, tool, idempotent)


def _recovering(
    function: Callable[..., Any], tool: str | None, stated: bool | None
) -> Callable[..., Any]:
    if not callable(function):
        raise TypeError("recover() takes a function; name a tool as in recover(tool=...)")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("recover() cannot repeat a generator; collect its items in a function")
    named = function.func if isinstance(function, functools.partial) else function
    name = tool or getattr(named, "__name__", None)
    without_key, has_key = idempotence(name, stated=stated), key_argument(name) is not None
    is_nameless = not tool and declared_name(name) is None

    def attempts(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Attempts:
        arguments = functools.partial(_by_name, function, args, kwargs)
        idempotent = without_key
        if has_key:
            idempotent = idempotence(name, kwargs | arguments(), stated=stated)
        # A key makes this call safe to repeat, but a repeat of its caller may bring a new key.
        return Attempts(Scope(name, arguments, idempotent, without_key is False, is_nameless))

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return attempts(args, kwargs).run(lambda: function(*args, **kwargs))

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await attempts(args, kwargs).run_async(lambda: function(*args, **kwargs))

    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
    return call_async if is_async else call


def _by_name(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """A call's arguments. A method's own object is left out, unless the call uses it up."""
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return {"args": args, **kwargs}
    return {name: v for name, v in named.items() if name not in ("self", "cls") or is_stream(v)}
