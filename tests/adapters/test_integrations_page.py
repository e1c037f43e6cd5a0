"""Runs the examples of the integrations page, and checks its versions."""

import ast
import asyncio
import json
import os
import re
import shutil
import sys
from importlib.metadata import version

import pytest

from adapters import frameworks, hook
from adapters.shop import REFUND, Shop
from support import MCP1_PYTHON, ROOT, run

PAGE = (ROOT / "docs" / "integrations.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


@pytest.fixture
def example(orders):
    """Runs the one Python block that holds some words, and gives the names that it defined."""

    def execute(words, **given):
        (source,) = (each for each in blocks("python") if words in each)
        source = source.replace("orders_errors", orders.runtime.__name__)
        names = {"tools": Shop(PermissionError()).tools, **given}
        code = compile(source, "integrations.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if pending := eval(code, names):
            asyncio.run(pending)
        return names

    return execute


def test_no_example_goes_untested():
    assert (len(blocks("python")), len(blocks("sh"))) == (8, 2)


@pytest.mark.parametrize("words", ['MCPServer("orders")', 'FastMCP("orders"'])
def test_servers_and_the_client(example, words):
    server = example(words)["server"]
    client = example("call_tool(", server=getattr(server, "_mcp_server", server))
    assert client["decision"].reason.startswith("A refused refund goes to a person")


def test_the_agent_sdk(example):
    names = example("ClaudeAgentOptions(")
    result = asyncio.run(names["process_refund"].handler(REFUND[1]))
    assert result["is_error"] is True
    for event in (hook.failed(result["content"][0]["text"]), hook.before()):
        (matcher,) = names["options"].hooks[event["hook_event_name"]]
        answer = asyncio.run(matcher.hooks[0](event, "1", {}))
    assert "is blocked" in hook.reason(answer)


def test_langchain_and_lifting_a_block(example):
    model = frameworks.LangChainModel(messages=iter(frameworks.langchain_turns([REFUND])))
    state = example("create_agent(", model=model)["agent"].invoke({"messages": [("user", "go")]})
    assert "REFUND_FORBIDDEN" in state["messages"][-2].text
    names = example("GuardMemory()")
    assert names["middleware"].memory is names["memory"]


def test_pydantic_ai(example):
    seen = []
    agent = example("capabilities=", model=frameworks.pydantic_ai_model([REFUND], seen))["agent"]
    asyncio.run(agent.run("go"))
    assert "REFUND_FORBIDDEN" in seen[0].content


def test_openai_agents(example):
    agent = example("function_tool(", model=None)["agent"]
    (text,) = frameworks.outputs(asyncio.run(frameworks.run_agent(agent, [REFUND])))
    assert "REFUND_FORBIDDEN" in text


def test_the_shell_examples(tmp_path):
    skipped = shutil.ignore_patterns("generated")
    shutil.copytree(ROOT / "examples/orders", tmp_path / "examples/orders", ignore=skipped)
    env = os.environ | {
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
        "PYTHONPATH": "examples/orders/generated/python",
        "ERRCONTRACT_STATE_DIR": str(tmp_path),
    }
    _, printed = (run("sh", "-ec", each, input="", cwd=tmp_path, env=env) for each in blocks("sh"))
    assert (tmp_path / "orders.db").exists()
    assert "PostToolUseFailure" in json.JSONDecoder().raw_decode(printed)[0]["hooks"]


def test_the_versions_are_those_that_are_tested():
    named = dict(reversed(re.findall(r"(?:\||,) ([a-z-]+) (\d+\.\d+\.\d+)", PAGE)))
    assert named and named == {name: version(name) for name in named}
    older = run(MCP1_PYTHON, "-c", "import importlib.metadata as m; print(m.version('mcp'))")
    assert f"mcp {older.strip()} " in PAGE
    node = json.loads((ROOT / "package.json").read_text())["devDependencies"]
    assert all(node[f"@modelcontextprotocol/{each}"] in PAGE for each in ("sdk", "client"))
