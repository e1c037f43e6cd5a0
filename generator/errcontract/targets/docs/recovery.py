"""The sections on recovery: the flow, the budgets, the guards and the decisions."""

from collections.abc import Iterator

from errcontract import embedded
from errcontract.contract import Contract, Guard, Tool
from errcontract.targets.docs.blocks import (
    Block,
    Code,
    Facts,
    Flow,
    Heading,
    Line,
    Paragraph,
    Table,
    anchor,
    joined,
    link,
    prose,
)
from errcontract.views.decisions import Decisions, Outcome

_STEPS = {
    "reroute": ("Is the recovery reroute, and", "is there an alternative?"),
    "revise": ("Is the recovery revise, and", "are revisions left?"),
    "retry": ("Is it retry, and is the failure", "retryable, in budget and safe?"),
}
_ACTIONS = {
    "proceed": "Use the result.",
    "reroute": "Take one of the failure's alternatives.",
    "revise": "Correct the input. Never send it again unchanged.",
    "retry": "Wait, then make the same call again.",
    "escalate": "Stop, and pass the whole failure up to a coordinator or a person.",
}
_IDEMPOTENT = {True: "idempotent", None: "not declared", False: "not idempotent"}
_DECISION_HEAD = ("Failure", "Decision", "Why")


def recovery(contract: Contract) -> Iterator[Block]:
    """How a decision is made."""
    used = {each.recovery for each in contract.categories.values()}
    steps: list[tuple[tuple[str, ...], str]] = [(("Is it data, or an empty result?",), "proceed")]
    steps += [(("Does a guard match?",), "escalate")] * bool(contract.guards)
    steps += [(question, action) for action, question in _STEPS.items() if action in used]
    yield Paragraph(
        prose(
            "`decide` asks these questions in turn, and the first yes gives the action. "
            "The recovery is that of the failure's category."
        )
    )
    yield Flow(steps, "escalate")
    yield Facts([row for row in _ACTIONS.items() if row[0] in used or row[0] not in _STEPS])
    if "retry" in used:
        yield from _safety(contract)
    yield from _budgets(contract)
    if contract.guards:
        yield Heading("Guards", "guards")
        yield Paragraph("A failure that fits a guard is escalated, whatever its payload claims.")
        yield Table(
            ("Guard", "Tool", "Category", "Code", "Reason"),
            [_guard(contract, each) for each in contract.guards],
        )


def _safety(contract: Contract) -> Iterator[Block]:
    is_safe, name = embedded.base().repeat_is_safe, contract.wire_name("effect")
    effects = {"Effect none": "none", "Effect absent": None, "Effect unknown": "unknown"}
    columns = effects if name else {"A repeat is": None}
    yield Heading("When a repeat is safe")
    if name:
        yield Paragraph(
            prose("{} says whether the failed call may have changed anything.", Code(name))
        )
    rows = [
        [
            label,
            *("safe" if is_safe(effect, idempotent) else "not safe" for effect in columns.values()),
        ]
        for idempotent, label in _IDEMPOTENT.items()
    ]
    yield Table(("The tool is", *columns), rows)


def _budgets(contract: Contract) -> Iterator[Block]:
    policy = contract.policy
    backoff = f"{policy.backoff_initial_ms} to {policy.backoff_max_ms}"
    rows = [
        ("attempts", policy.attempts, "Calls in all, the first included, before escalating."),
        ("revisions", policy.revisions, "Corrected inputs before escalating."),
        ("deadline_ms", policy.deadline_ms, "The time within which retries must start."),
        ("backoff_ms", backoff, "The wait before a retry, which doubles each time."),
        ("max_chars", policy.max_chars, "The size that an envelope is cut to when it is sent."),
    ]
    yield Heading("Policy", "policy")
    yield Table(("Budget", "Value", "Meaning"), [(Code(k), str(v), text) for k, v, text in rows])


def _guard(contract: Contract, guard: Guard) -> list[Line]:
    code: Line = "any"
    if guard.code:
        code = link("code", guard.code) if contract.errors else Code(guard.code)
    tool = link("tool", guard.tool) if guard.tool else "any"
    return [
        Code(guard.name),
        tool,
        Code(guard.category) if guard.category else "any",
        code,
        guard.reason,
    ]


def decisions(contract: Contract, decide: Decisions) -> Iterator[Block]:
    """Each tool's own errors and the categories, so that the size is never tools times codes."""
    yield Paragraph(
        "The decision on a first failure that has the spec's defaults. "
        "A row for a category is for a failure with no code, effect or alternatives."
    )
    for tool in contract.tools.values():
        yield Heading(Code(tool.name), anchor("tool", tool.name))
        yield from _tool(contract, decide, tool)
    if contract.tools:
        yield Heading("An undeclared tool")
    yield Table(_DECISION_HEAD, _category_rows(contract, decide, None))


def _tool(contract: Contract, decide: Decisions, tool: Tool) -> Iterator[Block]:
    if tool.description:
        yield Paragraph(tool.description)
    facts: list[tuple[str, Line]] = [
        ("Idempotent", {True: "yes", False: "no", None: "not declared"}[tool.idempotent])
    ]
    if tool.input and (names := tool.input.schema.get("properties")):
        required = tool.input.schema.get("required", ())
        arguments: list[Line] = [[Code(n), "" if n in required else " (optional)"] for n in names]
        facts.append(("Arguments", joined(arguments)))
    yield Facts(facts)
    guarded = [g.code for g in contract.guards if g.tool == tool.name and g.code in contract.errors]
    codes = dict.fromkeys(filter(None, (*tool.errors, *guarded)))
    rows = [_row(link("code", code), decide.for_code(tool.name, code)) for code in codes]
    yield Table(_DECISION_HEAD, rows + _category_rows(contract, decide, tool.name))


def _category_rows(contract: Contract, decide: Decisions, tool: str | None) -> list[list[Line]]:
    return [
        _row(["category ", Code(name)], decide.for_failure(tool, name))
        for name in contract.categories
    ]


def _row(failure: Line, outcome: Outcome) -> list[Line]:
    guard = prose("The guard {}: ", Code(outcome.guard, "guards")) if outcome.guard else []
    return [failure, Code(outcome.action), [*guard, outcome.reason]]
