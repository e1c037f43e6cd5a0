"""Tests with langchain-mcp-adapters. It needs mcp 1.x, so test_oldest_versions.py runs them."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from langchain_mcp_adapters.client import MultiServerMCPClient

from adapters.frameworks import langchain_async

pytestmark = pytest.mark.usefixtures("no_waiting")


@pytest.fixture
def converse(orders, tmp_path):
    arguments = [str(Path(__file__).with_name("plain_server.py")), str(tmp_path / "runs")]
    server = {"transport": "stdio", "command": sys.executable, "args": arguments}
    tools = asyncio.run(MultiServerMCPClient({"shop": server}, tool_name_prefix=True).get_tools())
    return lambda *calls: (
        langchain_async(orders, tools)(*calls),
        (tmp_path / "runs").read_text().split(),
    )


def test_a_prefixed_write_is_not_repeated_and_is_guarded(converse):
    given = ({}, {"forbidden": True}, {"text": "paid"})
    texts, runs = converse(*(("shop_process_refund", each) for each in given))
    assert runs == ["process_refund"] * 2 and "is blocked" in texts[-1]


def test_hints_decide_and_prose_is_classified(converse):
    prose = {"flagged": "HTTP 429 Too Many Requests"}
    (_, limited), runs = converse(("shop_destroy", {}), ("shop_look", prose))
    assert runs == ["destroy", "look", "look", "look"]
    assert json.loads(limited)["errorCategory"] == "transient"
