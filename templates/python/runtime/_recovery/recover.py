"""Retries a function while that is safe and within budget, then sends the failure up whole."""

import functools
import inspect
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, ParamSpec, TypeVar, cast

from .attempts import Attempts
from .scope import no_waiting as no_waiting

_P = ParamSpec("_P")
_T = TypeVar("_T")


def recover(
    *, tool: str | None = None, idempotent: bool | None = None
) -> Callable[[Callable[_P, _T]], Callable[_P, _T]]:
    """Makes a function, sync or async, return its value or raise ToolFailure.

        @recover(tool="search_orders")
        def search_orders(customer_id: str) -> list[Order]: ...

    `tool` defaults to the function's name. `idempotent` overrules what the spec says of it.
    """

    def decorate(function: Callable[_P, _T]) -> Callable[_P, _T]:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("recover() cannot repeat a generator; collect its items in a function")
        name = tool or getattr(function, "__name__", None)

        def start(*args: Any, **kwargs: Any) -> Attempts:
            attempts = Attempts(name, idempotent, lambda: _arguments(function, args, kwargs))
            # The first attempt may use up an iterator, and a second would then see less.
            attempts.repeatable = not any(
                isinstance(each, Iterator) for each in (*args, *kwargs.values())
            )
            return attempts

        @functools.wraps(function)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _T:
            return start(*args, **kwargs).run(lambda: function(*args, **kwargs))

        @functools.wraps(function)
        async def call_async(*args: _P.args, **kwargs: _P.kwargs) -> Any:
            attempt = cast(Callable[[], Awaitable[Any]], lambda: function(*args, **kwargs))
            return await start(*args, **kwargs).run_async(attempt)

        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return cast(Callable[_P, _T], call_async) if is_async else call

    return decorate


def _arguments(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    try:
        named = inspect.signature(function).bind(*args, **kwargs).arguments
    except (TypeError, ValueError):
        return {"args": args, **kwargs}
    return {name: value for name, value in named.items() if name not in ("self", "cls")}
