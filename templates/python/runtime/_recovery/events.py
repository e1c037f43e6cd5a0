"""Tells the log, and whoever has asked, of each failure."""

import inspect
import json
import logging
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

from .._base.json_values import clip, to_json
from .._base.policy import Decision
from .._envelope.logs import log, redacted_exception
from .._envelope.outgoing import sending_rule
from .._envelope.redact import Redactor, redact_text
from .._envelope.roles import Envelope, by_role
from .._results.dumps import dumps

_NAME_WIDTH = 128
_MESSAGE_WIDTH = 300


class FailureEvent(NamedTuple):
    """A failed attempt or a refusal. It is `final` unless another attempt follows.

    `envelope` is as `dumps` sends it. `exception` is what the tool raised, and is not redacted.
    """

    tool: str | None
    envelope: Envelope
    decision: Decision
    exception: BaseException | None
    final: bool


class Report(NamedTuple):
    """What is known of a failure, before anything is redacted."""

    tool: str | None
    envelope: Envelope
    decision: Decision
    exception: BaseException | None = None
    arguments: Callable[[], Any] = dict
    other_arguments: tuple[Callable[[], Any], ...] = ()
    """Those of the calls around it, and of the inner calls whose failures it has taken over."""

    def all_arguments(self) -> Any:
        """As JSON, the arguments whose secrets the failure may repeat."""
        return [to_json(each()) for each in (self.arguments, *self.other_arguments)]


Callback = Callable[[FailureEvent], object]

_callbacks: dict[object, Callback] = {}
_in_callback: ContextVar[bool] = ContextVar("in_callback", default=False)


def on_failure(callback: Callback) -> Callable[[], None]:
    """Calls `callback` for each failed attempt and refusal. Gives a function that removes it.

        remove = on_failure(lambda event: print(event.tool, event.decision.action, event.final))

    It runs in the failed call's thread or task. If it raises, the call goes on as it would have.
    """
    if not callable(callback) or inspect.iscoroutinefunction(callback):
        raise TypeError("on_failure() takes a function that is not async")
    key = object()
    _callbacks[key] = callback

    def remove() -> None:
        _callbacks.pop(key, None)

    return remove


def publish(report: Report, *, final: bool) -> None:
    """Logs a failure, and calls the callbacks."""
    level = logging.ERROR if report.decision.action == "escalate" else logging.WARNING
    if not (_callbacks or log.isEnabledFor(level)):
        return
    event = event_of(report, final=final)
    if final:
        _log_failure(level, event, report)
    else:
        seconds = event.decision.wait_ms / 1000
        spent = by_role(report.envelope).get("attempts")
        after = f" after attempt {spent}" if spent else ""
        log.warning("Retrying %s in %.2f s%s: %r", _name(event), seconds, after, _message(event))
    for callback in list(_callbacks.values()):
        call_safely(callback, event)


def event_of(report: Report, *, final: bool) -> FailureEvent:
    """A report without its secrets, those that it repeats from any arguments included."""
    redactor = Redactor()
    redactor.redact(report.all_arguments(), {})
    hidden = redactor.without_echoes(report.envelope, sending_rule(report.envelope))
    sent: Envelope = json.loads(dumps(hidden))
    tool = report.tool and redact_text(report.tool)
    return FailureEvent(tool, sent, report.decision, report.exception, final)


def call_safely(callback: Callback, event: FailureEvent) -> None:
    """Calls a callback, unless the failure arose in one: that might never end."""
    if _in_callback.get():
        return
    token = _in_callback.set(True)
    try:
        callback(event)
    except Exception as error:
        log.warning("A callback of on_failure raised", exc_info=redacted_exception(error))
    finally:
        _in_callback.reset(token)


def _log_failure(level: int, event: FailureEvent, report: Report) -> None:
    failure, cause = by_role(event.envelope), report.exception
    if cause is not None:
        cause = redacted_exception(cause, [report.envelope, report.all_arguments()])
    log.log(
        level,
        "%s failed (%s, %s): %r",
        _name(event),
        failure["category"],
        event.decision.action,
        _message(event),
        exc_info=cause,
        extra={
            "tool": event.tool,
            "envelope": event.envelope,
            "decision": event.decision,
            "exception": cause,
            "final": True,
        },
    )


def _name(event: FailureEvent) -> str:
    """The tool's name, which a model may have made up, in a form that cannot forge a record."""
    name = clip(event.tool or "A call", _NAME_WIDTH)
    return name if name.isprintable() else repr(name)


def _message(event: FailureEvent) -> str:
    return clip(by_role(event.envelope).get("message", ""), _MESSAGE_WIDTH)
