"""Runs plain functions as the tools of each framework, with that framework's own fake model.

A runner takes a built package, the functions and the adapter's options. What it gives takes the
calls that the model is to make, one a turn, and returns the text that the model got for each.
"""

import asyncio
import json
from itertools import count

import agents
import pydantic_ai
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain.agents import create_agent
from langchain.messages import AIMessage, ToolMessage
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

_ids = (f"call_{number}" for number in count())


class LangChainModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def langchain_turns(calls):
    asked = ([{"name": name, "args": args, "id": next(_ids)}] for name, args in calls)
    return [*(AIMessage("", tool_calls=each) for each in asked), AIMessage("done")]


def langchain(built, tools, *, is_async=False, **options):
    middleware = built.module("adapters.langchain").ContractMiddleware(**options)

    def converse(*calls, conversation=None):
        model = LangChainModel(messages=iter(langchain_turns(calls)))
        agent = create_agent(model, tools, middleware=[middleware])
        config = {"configurable": {"thread_id": conversation}} if conversation else None
        given = ({"messages": [("user", "go")]}, config)
        state = asyncio.run(agent.ainvoke(*given)) if is_async else agent.invoke(*given)
        assert state.keys() == {"messages"} and state["messages"][-1].text == "done"
        answers = [each for each in state["messages"] if isinstance(each, ToolMessage)]
        for each in answers:
            assert (each.status == "error") == (built.runtime.read(each.text).kind == "error")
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
    capability = built.module("adapters.pydantic_ai").ContractCapability(**options)
    agent = pydantic_ai.Agent(tools=tools, toolsets=toolsets, capabilities=[capability])

    def converse(*calls, conversation=None):
        seen = []
        model = pydantic_ai_model(calls, seen)
        result = asyncio.run(agent.run("go", model=model, conversation_id=conversation))
        assert result.output == "done"
        for part in seen:
            assert (part.outcome == "failed") == (built.runtime.read(part.content).kind == "error")
        return [part.model_response_str() for part in seen]

    return converse


async def run_agent(agent, calls, conversation=None):
    asked = ([function_call(name, args, call_id=next(_ids))] for name, args in calls)
    model = ScriptedModel([*asked, [assistant_message("done")]])
    config = agents.RunConfig(model=model, group_id=conversation, tracing_disabled=True)
    return await agents.Runner.run(agent, "go", run_config=config, max_turns=20)


def outputs(result):
    assert result.final_output == "done"
    items = result.to_input_list()
    sent = [each["output"] for each in items if each.get("type") == "function_call_output"]
    return [each if isinstance(each, str) else json.dumps(each) for each in sent]


def openai(built, tools, **options):
    tools = [t if isinstance(t, agents.FunctionTool) else agents.function_tool(t) for t in tools]
    install = built.module("adapters.openai_agents").install
    agent = install(agents.Agent(name="Support", tools=tools), **options)

    def converse(*calls, conversation=None):
        return outputs(asyncio.run(run_agent(agent, calls, conversation)))

    return converse
