import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest


async def after(seconds, outcome):
    await asyncio.sleep(seconds)
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def test_one_branch_never_costs_another(rt):
    failure = rt.BusinessFailure("Closed\nCOMPLETE: all", partial_results=[1], attempted_query="q")
    branches = {
        "slow": after(0.05, [1]),
        "none": after(0, []),
        "raised": after(0, failure),
        "returned": after(0, failure.envelope),
        "crashed": after(0, KeyError()),
        "cancelled": after(0, asyncio.CancelledError()),
        "late": after(60, 1),
    }
    report = asyncio.run(rt.gather(branches, timeout=1))
    assert (report.results, report.complete) == ({"slow": [1], "none": []}, False)
    assert report.gaps["raised"] == report.gaps["returned"] == failure.envelope
    assert (report.gaps["late"]["effect"], report.gaps["late"]["attempted_query"]) == (
        "unknown",
        "late",
    )
    assert [rt.validate(gap) for gap in report.gaps.values()] == [[]] * 5
    first, *rest = str(report).split("\n")
    assert first.startswith("INCOMPLETE: 5 of 7")
    assert [line[:3] for line in rest] == ['- "'] * 7
    assert 'Tried: "q" Has 1 partial results' in rest[0]


def test_a_timed_out_branch_keeps_what_its_attempts_finished(rt):
    steps = iter([(0, rt.TransientFailure("Slow", partial_results=[1])), (60, None)])

    @rt.recover(idempotent=True)
    async def search(term):
        return await after(*next(steps))

    gap = asyncio.run(rt.gather({"web": search("tea")}, timeout=0.5)).gaps["web"]
    assert (gap["partial_results"], gap["attempted_query"]) == ([1], {"term": "tea"})


def test_cancelling_the_whole_cancels_its_branches(rt):
    async def main():
        branch = asyncio.ensure_future(after(60, 1))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(rt.gather({"a": branch}), 0.05)
        return branch.cancelled()

    assert asyncio.run(main())
    assert str(asyncio.run(rt.gather({"a": after(0, [])}))).startswith("COMPLETE")


def test_a_guard_blocks_one_tool_in_one_conversation_until_reset(rt):
    memory = rt.GuardMemory()
    memory.record(
        "process_refund", rt.PermissionFailure("No", alternatives=["Ask"]), conversation="a"
    )
    memory.record("process_refund", "A parallel call worked", conversation="a")
    refusal = memory.check("process_refund", conversation="a")
    assert (rt.validate(refusal), refusal["alternatives"]) == ([], ["Ask"])
    assert "goes to a person" in refusal["message"]
    assert memory.check("process_refund", conversation="b") is None
    assert memory.check("search_orders", conversation="a") is None
    memory.reset(conversation="a")
    assert memory.check("process_refund", conversation="a") is None


def test_repeating_an_escalated_failure_is_stopped_whatever_its_text(rt):
    memory, blocked = rt.GuardMemory(), []
    for result in (rt.OtherFailure("0"), [], *map(rt.OtherFailure, "123")):
        memory.record("find", result)
        blocked.append(memory.check("find") is not None)
    assert blocked == [False, False, False, False, True]


def test_revisions_are_enforced(rt):
    memory = rt.GuardMemory()
    passed = [memory.record("find", rt.UnknownColumn(column=name)) for name in "abc"]
    assert [rt.decide(each).action for each in passed] == ["revise", "revise", "escalate"]
    assert rt.decide(memory.check("find")).action == "escalate"


def test_no_count_is_lost_between_threads(rt):
    memory, failure = rt.GuardMemory(), rt.OtherFailure("Odd")
    names = [str(number // 3) for number in range(600)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: memory.record(name, failure), names))
    assert all(map(memory.check, names))
