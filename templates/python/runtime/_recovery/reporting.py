"""Reports a failure as final only once, however many calls it goes up through.

An inner call leaves its report with the call around it. If that call fails of the same failure,
its own report, which knows more, takes the other's place. If it carries on, the report goes out.
"""

import json
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary, WeakValueDictionary

from .._envelope.raised import attached_envelope
from .._envelope.rewording import causes_of
from .._envelope.roles import Envelope
from .._results.decide import decide
from .._results.dumps import dumps
from .._results.read import Reading
from .events import Callback, Report, call_safely, event_of, publish
from .scope import Scope, current_scope, outside_any_call

span_markers: list[Callback] = []
"""Told at once whenever a call gives up, while its span is open. Final means the outermost."""

_reported: "WeakValueDictionary[int, BaseException]" = WeakValueDictionary()
_inner_arguments: "WeakKeyDictionary[Scope, list[Callable[[], object]]]" = WeakKeyDictionary()
"""For each call, the arguments of the inner calls whose failures it has taken over."""


class Running:
    """Runs a call or a branch, and sends the reports that its start and its end settle."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __enter__(self) -> None:
        outer = current_scope()
        if outer is not None and outer.unreported:
            _send_unreported(outer)
        self._scope.start(outer)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._scope.end(error)
        if self._scope.unreported:
            _send_unreported(self._scope)


def report_retry(report: Report) -> None:
    """Reports a failed attempt that another one follows."""
    report = _with_other_arguments(report)
    with outside_any_call():
        publish(report, final=False)


def report_final(
    report: Report,
    outer: Scope | None,
    raised: BaseException | None = None,
    *,
    is_gap: bool = False,
) -> None:
    """Reports the failure that a call ends with, which it `raised`, to the call around it."""
    report = _with_other_arguments(report)
    outer = outer and next((each for each in outer.outwards() if each.running), None)
    for marker in span_markers:
        call_safely(marker, event_of(report, final=outer is None and not is_gap))
    if any(id(each) in _reported for each in (raised, *causes_of(raised))):
        return
    if outer is None:
        _send(report, raised)
    else:
        outer.unreported.append((report, raised))


def report_outcome(tool: str, envelope: Envelope, arguments: object = None) -> None:
    """Reports a guard's refusal, or the failure of a call that something else has run."""
    decision = decide(envelope, tool=tool, arguments=arguments)
    report_final(Report(tool, envelope, decision, None, lambda: arguments), current_scope())


def take_over(scope: Scope, outcome: Reading | BaseException) -> list[Report]:
    """Takes back the reports of the inner failures that an attempt has failed of."""
    if isinstance(outcome, Reading):
        envelope, behind = outcome.error, []
    else:
        attached = attached_envelope(outcome)
        envelope = None if attached is None else dict(attached)
        behind = [outcome, outcome.__context__, *causes_of(outcome)]
    taken = []
    for report, raised in _drained(scope):
        is_behind = raised is not None and any(raised is each for each in behind)
        if is_behind or envelope in (report.envelope, json.loads(dumps(report.envelope))):
            taken.append(report)
            known = _inner_arguments.setdefault(scope, [])
            known += (report.arguments, *report.other_arguments)
        else:
            _send(report, raised)
    return taken


def _with_other_arguments(report: Report) -> Report:
    """A report with the arguments of the calls that it concerns, for their secrets."""
    if (scope := current_scope()) is None:
        return report
    around = (each.arguments for each in scope.outwards())
    others = dict.fromkeys([*around, *_inner_arguments.get(scope, ())])
    others.pop(report.arguments, None)
    return report._replace(other_arguments=tuple(others))


def _send_unreported(scope: Scope) -> None:
    for report, raised in _drained(scope):
        _send(report, raised)


def _drained(scope: Scope) -> Iterator[tuple[Report, BaseException | None]]:
    """Each report once, though calls in several threads may be asking."""
    while scope.unreported:
        try:
            entry = scope.unreported.pop(0)
        except IndexError:
            return
        yield entry


def _send(report: Report, raised: BaseException | None) -> None:
    if raised is not None:
        _reported[id(raised)] = raised
    with outside_any_call():
        publish(report, final=True)
