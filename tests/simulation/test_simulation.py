"""The promises hold in a small run, and the run notices when they do not."""

import compileall
from contextlib import closing

import pytest

from simulation import judge, released, runs
from simulation.contracts import CONTRACTS
from simulation.mutants import RULES, without
from simulation.scenarios import ADAPTERS, scenario, walk

SEEDS = range(60)
QUICK_ADAPTERS = ("claude", "mcp")
MAX_SEARCH = 5_000


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulation")
    found = {contract: runs.generate(folder, contract) for contract in CONTRACTS}
    compileall.compile_dir(folder, quiet=1)  # Or each mutant would compile the whole package.
    return found


def witness(rule, seed):
    return scenario(seed, rule.contract, QUICK_ADAPTERS)


def first_broken(out, language, scenarios, promises):
    with closing(runs.broken(out, language, scenarios)) as found:
        return next(((each, why) for each, why in found if why in promises), None)


@pytest.mark.parametrize("contract", CONTRACTS)
@pytest.mark.parametrize("language", runs.LANGUAGES)
def test_the_promises_hold(outputs, language, contract):
    scenarios = [scenario(seed, contract) for seed in SEEDS]
    scenarios += [witness(rule, rule.seed) for rule in RULES if rule.contract == contract]
    if found := first_broken(outputs[contract], language, scenarios, judge.PROMISES):
        pytest.fail(f"{found[1]}: {runs.shrunk(outputs[contract], language, *found)}")


def test_without_async_context_the_rules_on_writes_and_guards_work_but_not_the_budget(outputs):
    scenarios = (witness(rule, rule.seed) for rule in RULES if rule.contract == "orders")
    # There a checkpoint does nothing.
    usable = [each for each in scenarios if "checkpointed" not in str(each)]
    promises = (judge.WRITTEN_TWICE, judge.WRONGLY_REFUSED, judge.WRONGLY_RUN)
    assert not first_broken(outputs["orders"], runs.WEB, usable, promises)
    assert first_broken(outputs["orders"], runs.WEB, usable, [judge.STEP_OVER_BUDGET])


def test_a_branch_that_runs_on_after_its_timeout_spends_no_budget(outputs):
    late = scenario(53452, "strict")
    ((_, log),) = runs.logs(outputs["strict"], "typescript", [late])
    assert not judge.violations(late, log)
    unexplained = [event for event in log if event[0] != "timed out"]
    assert judge.violations(late, unexplained) == {judge.CALL_OVER_BUDGET}


def test_the_small_run_goes_through_every_adapter():
    scenarios = [scenario(seed, contract) for seed in SEEDS for contract in CONTRACTS]
    assert {step.get("adapter") for step in walk(scenarios)} == {None, *ADAPTERS}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
@pytest.mark.parametrize("language", runs.LANGUAGES)
def test_a_promise_breaks_without_any_one_rule(outputs, language, rule, tmp_path):
    mutant = without(rule, outputs[rule.contract], language, tmp_path)
    scenarios = (witness(rule, seed) for seed in range(rule.seed, rule.seed + MAX_SEARCH))
    found = first_broken(mutant, language, scenarios, [rule.promise])
    assert found, f"The simulation does not notice that {rule.promise}"
    print("Found at seed", found[0]["seed"])
    if found[0]["seed"] != rule.seed:  # That one is in the small run.
        assert not first_broken(outputs[rule.contract], language, found[:1], judge.PROMISES)


@pytest.mark.parametrize("language", runs.LANGUAGES)
def test_the_first_release_breaks_all_three_promises(language, tmp_path):
    out = released.unpack(tmp_path)
    if language == "typescript":
        runs.compile_typescript(out)
    found = list(runs.broken(out, language, released.scenarios(range(100))))
    promises = {judge.WRITTEN_TWICE, judge.STEP_OVER_BUDGET, judge.WRONGLY_REFUSED}
    assert promises <= {why for _, why in found}


def test_shrinking_leaves_only_what_breaks_the_promise(outputs, tmp_path):
    (rule,) = (each for each in RULES if each.name == "a 503 may have arrived")
    mutant = without(rule, outputs[rule.contract], "python", tmp_path)
    small = runs.shrunk(mutant, "python", witness(rule, rule.seed), rule.promise)
    steps = [step.get("kind", step["do"]) for step in walk(small) if step["do"] != "call"]
    assert steps == ["write", "http_503"]
