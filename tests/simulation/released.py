"""The runtime of errcontract 0.1, as that release wrote it for the orders spec."""

import tarfile
from types import SimpleNamespace

from simulation.scenarios import scenario, walk
from support import FORMAT_1

FOLDER = "released"
# It has no checkpoints, hears of no question or cancellation, and its servers enforce no guards.
_NEWER = ("ask", "checkpointed", "abandoned")
_ADAPTERS = ("claude", "langchain", "pydantic_ai")


def unpack(folder):
    with tarfile.open(FORMAT_1 / "orders-output.tar.xz") as archive:
        archive.extractall(folder / FOLDER, filter="data")
    return folder / FOLDER


def scenarios(seeds):
    """The scenarios that need nothing newer. Their callers obey `decide`, and repeat nothing."""
    for seed in seeds:
        made = scenario(seed, "orders", _ADAPTERS)
        if not any(step["do"] in _NEWER or step.get("kind") in _NEWER for step in walk(made)):
            requests = [each | {"moves": []} for each in made["requests"]]
            yield made | {"requests": requests}


def with_todays_signatures(runtime):
    """Its Python package, which now ignores the keywords that it did not have."""

    class GuardMemory(runtime.GuardMemory):
        def check(self, tool, *, conversation, **_):
            return super().check(tool, conversation=conversation)

        def record(self, tool, result, *, conversation, **_):
            return super().record(tool, result, conversation=conversation)

    names = {name: getattr(runtime, name) for name in ("__name__", *runtime.__all__)}
    names["GuardMemory"] = GuardMemory
    names["decide"] = lambda result, tool=None, **_: runtime.decide(result, tool=tool)
    names["read"] = lambda result, **_: runtime.read(result)
    return SimpleNamespace(**names)
