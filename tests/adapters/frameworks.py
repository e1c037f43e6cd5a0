"""Runs plain functions as the tools of each framework, with that framework's own fake model.

A runner takes a built package, the functions and the adapter's options. What it gives takes the
calls that the model is to make, one a turn, and returns the text that the model got for each.
With None for the package, it runs without the adapter.
"""

import asyncio
import json
from importlib.metadata import version
from itertools import count

import agents
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langchain.messages import AIMessage, ToolMessage
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from openai.types import responses
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

_ids = (f"call_{number}" for number in count())
newest_only = pytest.mark.skipif(version("mcp").startswith("1."), reason="it needs the newest SDKs")


class LangChainModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def langchain_turns(calls):
    asked = ([{"name": name, "args": args, "id": next(_ids)}] for name, args in calls)
    return [*(AIMessage("", tool_calls=each) for each in asked), AIMessage("done")]


def langchain(built, tools, *, is_async=False, **options):
    middleware = [built.module("adapters.langchain").ContractMiddleware(**options)] if built else []

    def converse(*calls, conversation=None):
        model = LangChainModel(messages=iter(langchain_turns(calls)))
        agent = create_agent(model, tools, middleware=middleware)
        config = {"configurable": {"thread_id": conversation}} if conversation else None
        given = ({"messages": [("user", "go")]}, config)
        state = asyncio.run(agent.ainvoke(*given)) if is_async else agent.invoke(*given)
        assert state.keys() == {"messages"} and state["messages"][-1].text == "done"
        answers = [each for each in state["messages"] if isinstance(each, ToolMessage)]
        for each in answers if built else ():
            reading = built.runtime.read(each.text, tool=each.name)
            assert (each.status == "error") == (reading.kind == "error")
        return [each.text for each in answers]

    return converse


def langchain_async(built, tools, **options):
    return langchain(built, tools, is_async=True, **options)


def pydantic_ai_model(calls, seen):
    turns = iter([*(ToolCallPart(name, args) for name, args in calls), TextPart("done")])

    def respond(messages, info):
        seen.extend(part for part in messages[-1].parts if part.part_kind == "tool-return")
        return ModelResponse([next(turns)])

    return FunctionModel(respond)


def pydantic(built, tools, *, toolsets=None, **options):
    added = [built.module("adapters.pydantic_ai").ContractCapability(**options)] if built else []
    agent = pydantic_ai.Agent(tools=tools, toolsets=toolsets, capabilities=added)

    def converse(*calls, conversation=None):
        seen = []
        model = pydantic_ai_model(calls, seen)
        result = asyncio.run(agent.run("go", model=model, conversation_id=conversation))
        assert result.output == "done"
        for part in seen if built else ():
            reading = built.runtime.read(part.content, tool=part.tool_name)
            assert (part.outcome == "failed") == (reading.kind == "error")
        return [part.model_response_str() for part in seen]

    return converse


class AgentsModel(agents.Model):
    """Asks for one call a turn. Older versions of the SDK have no scripted model."""

    def __init__(self, calls):
        self._calls = iter(calls)

    async def get_response(self, *args, **kwargs):
        name, arguments = next(self._calls, (None, None))
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        if name:
            item = responses.ResponseFunctionToolCall(
                type="function_call", name=name, arguments=text, call_id=next(_ids)
            )
        else:
            done = responses.ResponseOutputText(type="output_text", text="done", annotations=[])
            item = responses.ResponseOutputMessage(
                type="message", id="1", role="assistant", status="completed", content=[done]
            )
        return agents.ModelResponse([item], agents.Usage(), None)

    def stream_response(self, *args, **kwargs):
        raise NotImplementedError


async def run_agent(agent, calls, conversation=None):
    model = AgentsModel(calls)
    config = agents.RunConfig(model=model, group_id=conversation, tracing_disabled=True)
    return await agents.Runner.run(agent, "go", run_config=config, max_turns=20)


def outputs(result):
    assert result.final_output == "done"
    items = result.to_input_list()
    sent = [each["output"] for each in items if each.get("type") == "function_call_output"]
    return [each if isinstance(each, str) else json.dumps(each) for each in sent]


def openai(built, tools, **options):
    tools = [t if isinstance(t, agents.FunctionTool) else agents.function_tool(t) for t in tools]
    agent = agents.Agent(name="Support", tools=tools)
    if built:
        built.module("adapters.openai_agents").install(agent, **options)

    def converse(*calls, conversation=None):
        return outputs(asyncio.run(run_agent(agent, calls, conversation)))

    return converse
