"""Puts failures on OpenTelemetry's current span, and counts them."""

from collections.abc import Callable

from opentelemetry import metrics, trace

from .._base.json_values import clip
from .._envelope.redact import redact_text
from .._envelope.roles import by_role
from .._envelope.tools import declared_name
from .._recovery.events import FailureEvent, on_failure
from .._recovery.reporting import span_markers
from .._tables.contract import ERRORS

__all__ = ["install"]

# OpenTelemetry's word for a value outside the known set.
_OTHER = "_OTHER"
_CODE_WIDTH = 128

_removers: list[Callable[[], None]] = []


def install(*, meter_provider: metrics.MeterProvider | None = None) -> Callable[[], None]:
    """Marks spans and counts failures from here on. Gives a function that stops both.

    The counter `errcontract.failures` goes to the global provider unless one is given. Calling
    this again replaces the earlier call, so that nothing is counted twice.
    """
    counter = metrics.get_meter("errcontract", meter_provider=meter_provider).create_counter(
        "errcontract.failures", unit="{failure}", description="Tool calls that ended in a failure."
    )

    def observe(event: FailureEvent) -> None:
        if event.final:
            counter.add(1, _labels(event))
        else:
            retry = _attributes(event) | {"errcontract.wait_ms": event.decision.wait_ms}
            trace.get_current_span().add_event("errcontract.retry", retry)

    _uninstall()
    span_markers.append(_mark_span)
    _removers.extend([on_failure(observe), lambda: span_markers.remove(_mark_span)])
    return _uninstall


def _uninstall() -> None:
    while _removers:
        _removers.pop()()


def _mark_span(event: FailureEvent) -> None:
    span = trace.get_current_span()
    if not span.is_recording():
        return
    span.set_attributes(_attributes(event))
    given = getattr(span, "attributes", None) or {}
    is_of_agent = given.get("gen_ai.operation.name", "execute_tool") != "execute_tool"
    # A failure that an enclosing call or the agent's model may yet handle is no error of the span.
    if event.final and not is_of_agent:
        is_mcp = "mcp.method.name" in given
        span.set_attribute("error.type", "tool_error" if is_mcp else _error_type(event))
        span.set_status(trace.StatusCode.ERROR)


def _attributes(event: FailureEvent) -> dict[str, str | int]:
    failure = by_role(event.envelope)
    code = failure.get("code")
    values: dict[str, str | int | None] = {
        "category": failure["category"],
        "code": code and clip(redact_text(code), _CODE_WIDTH),
        "action": event.decision.action,
        "effect": failure.get("effect"),
        "attempts": failure.get("attempts"),
    }
    return {f"errcontract.{name}": value for name, value in values.items() if value is not None}


def _labels(event: FailureEvent) -> dict[str, str]:
    """Only values that the spec lists, as a model or a server can make up any name or code."""
    failure = by_role(event.envelope)
    labels = {
        "gen_ai.tool.name": declared_name(event.tool) or _OTHER,
        "error.type": _error_type(event),
        "errcontract.category": failure["category"],
        "errcontract.action": event.decision.action,
    }
    if "code" in failure:
        labels["errcontract.code"] = failure["code"] if failure["code"] in ERRORS else _OTHER
    if "effect" in failure:
        labels["errcontract.effect"] = failure["effect"]
    return labels


def _error_type(event: FailureEvent) -> str:
    """The code if the spec has it, and else the category."""
    failure = by_role(event.envelope)
    code = failure.get("code", "")
    return code if code in ERRORS else failure["category"]
