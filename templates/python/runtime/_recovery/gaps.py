"""The envelope that stands for a branch of `gather` that failed."""

from .._classify.causes import describe, passes_through
from .._classify.diagnosis import Diagnosis, envelope_of
from .._envelope.effects import with_unknown_effect, with_warning
from .._envelope.policy import policy
from .._envelope.repair import amended, without_retry
from .._envelope.rewording import as_reworded
from .._envelope.roles import Envelope, by_role
from .._failures.failure import Origin
from .._results.decide import decide
from .._results.read import Reading
from .checkpoints import with_checkpoint
from .events import Report
from .history import with_history
from .origins import attempts_behind, causes_within, origin_of, origin_within, tell_outer
from .reporting import report_final, take_over
from .scope import Scope


def gap_of(
    outcome: Reading | BaseException, name: str, waited: float | None, branch: Scope
) -> Envelope:
    """The gap of a branch, once reported. `waited` is the timeout, if that ended the branch."""
    error = outcome if isinstance(outcome, BaseException) else None
    inner = take_over(branch, outcome)
    was_cut_short = error is not None and (waited is not None or passes_through(error))
    call = branch.cut_short if was_cut_short else None
    gap = _cut_short(waited, call) if was_cut_short else _failed(outcome, name, branch)
    origin = origin_within(outcome, branch)
    gap = with_checkpoint(gap, branch, from_within=was_cut_short or origin is not None)
    if branch.has_written():
        gap = with_warning(with_unknown_effect(gap, idempotent=False))
    elif branch.has_asked and policy.invites_retry(by_role(gap)):
        gap = without_retry(gap)
    gap = amended(gap, attempted_query=by_role(gap).get("attempted_query", name))
    attempts = attempts_behind(outcome, gap, branch)
    one_step = by_role(gap).get("effect") == "none" or (origin is not None and origin["one_step"])
    tell_outer(branch, gap, Origin(tool=None, attempts=attempts, one_step=one_step))

    source = inner[0] if inner else call
    if inner and inner[0].envelope == gap:
        report = inner[0]
    elif source:
        exception = inner[0].exception if inner else error
        report = Report(
            source.tool, gap, decide(gap, tool=source.tool), exception, source.arguments
        )
    else:
        report = Report(name, gap, decide(gap), error)
    report_final(report, branch.outer, error if origin_of(error) else None, is_gap=True)
    return gap


def _failed(outcome: Reading | BaseException, name: str, branch: Scope) -> Envelope:
    if isinstance(outcome, Reading):
        assert outcome.error is not None
        return outcome.error
    envelope = describe(outcome, name, False, quiet=True)
    return as_reworded(envelope, causes_within(outcome, branch), None)


def _cut_short(waited: float | None, call: Scope | None) -> Envelope:
    """The failure of a branch that was stopped, with what is known of the call that it was in."""
    diagnosis = Diagnosis("other", "The branch was cancelled.", "cancelled")
    if waited is not None:
        diagnosis = Diagnosis("transient", f"No answer within {waited:g} s.", "timeout")
    gap = with_unknown_effect(envelope_of(diagnosis, None))
    if call is None:
        return gap
    return with_history(with_checkpoint(gap, call, from_within=True), call)
