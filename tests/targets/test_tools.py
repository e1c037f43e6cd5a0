"""Each provider's dialect, checked offline: by its SDK, and by the rules that no SDK checks."""

import copy
import json

import jsonschema_rs
import pytest
from pydantic import TypeAdapter, ValidationError

from errcontract.views.subschemas import walk
from support import public, spec_data

PROVIDERS = ["anthropic", "openai-responses", "openai-chat", "gemini", "bedrock", "mcp"]
BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf", "not"}


@pytest.fixture(params=["starter", "orders", "renamed", "minimal"])
def built(request):
    return request.getfixturevalue(request.param)


def tools(built, provider):
    return built.json(f"tools/{provider}.json")


def with_input(build, schema):
    built = build(spec_data() | {"tools": {"act": {"input": schema}}}, "tools")
    return {name: tools(built, name)[1] for name in PROVIDERS}, "\n".join(built.warnings)


def test_anthropic(built):
    from anthropic import transform_schema
    from anthropic.types import ToolParam

    listed = tools(built, "anthropic")
    assert (listed[0]["name"], listed[0]["strict"]) == ("report_error", True)
    for tool in listed:
        assert TypeAdapter(ToolParam).validate_python(tool).keys() == tool.keys()
        assert tool["input_schema"]["type"] == "object"
        if tool["strict"]:
            for each in walk(tool["input_schema"]):
                each.pop("pattern", None)  # The API documents it, but the SDK makes it prose.
            transformed = transform_schema(tool["input_schema"])
            for each in walk(tool["input_schema"]):
                if "enum" in each:
                    del each["type"]  # The SDK drops it there, as the values imply it.
            assert transformed == tool["input_schema"]
            assert not any(BOUNDS & each.keys() for each in walk(tool["input_schema"]))


def test_openai(built):
    from agents.strict_schema import ensure_strict_json_schema
    from openai.types.chat import ChatCompletionFunctionTool
    from openai.types.responses import FunctionTool
    from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer

    for tool, chat in zip(
        tools(built, "openai-responses"), tools(built, "openai-chat"), strict=True
    ):
        schema = FunctionTool.model_validate(tool).parameters
        assert ChatCompletionFunctionTool.model_validate(chat).function.parameters == schema
        assert tool["strict"] is True
        assert ensure_strict_json_schema(copy.deepcopy(schema))["required"] == schema["required"]
        transformer = OpenAIJsonSchemaTransformer(schema)
        transformer.walk()
        assert transformer.is_strict_compatible
        for each in walk(schema):
            assert ("items" in each) == (each.get("type") == "array")
            if "properties" in each:
                assert (each["required"], each["additionalProperties"]) == (
                    [*each["properties"]],
                    False,
                )


def test_gemini(built):
    from google.genai.types import FunctionDeclaration

    for tool in tools(built, "gemini"):
        assert FunctionDeclaration.model_validate(tool).parameters.properties
        for each in walk(tool["parameters"]):
            assert isinstance(each["type"], str)
            assert not {"const", "$ref", "$defs", "$schema"} & each.keys()
            assert ("items" in each) == (each["type"] == "array")


def test_bedrock(orders):
    import botocore.session
    from botocore.validate import validate_parameters

    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    result = orders.runtime.tool_result(orders.runtime.RefundForbidden(), "bedrock", "1")
    request = {"modelId": "m", "messages": [{"role": "user", "content": [result]}]}
    request["toolConfig"] = {"tools": tools(orders, "bedrock")}
    validate_parameters(request, service.operation_model("Converse").input_shape)
    assert request["toolConfig"]["tools"][0]["toolSpec"]["name"] == "report_error"


def test_mcps_own_schema(built):
    schema = json.loads((public("mcp") / "schema.json").read_text("utf-8"))
    for tool in tools(built, "mcp"):
        jsonschema_rs.validate(schema | {"$ref": "#/$defs/Tool"}, tool)
    result = built.runtime.tool_result(built.runtime.classify(TimeoutError()), "mcp", "1")
    jsonschema_rs.validate(schema | {"$ref": "#/$defs/CallToolResult"}, result)


def test_mcp_hints_and_the_widened_output(renamed):
    from mcp.types import Tool

    _, track, ship = map(Tool.model_validate, tools(renamed, "mcp"))
    assert (track.annotations.idempotent_hint, ship.annotations.idempotent_hint) == (True, False)
    assert (track.output_schema["type"], ship.output_schema) == ("object", None)
    results = [{"place": "Oslo"}, renamed.runtime.DepotClosed().envelope, {"place": 1}]
    verdicts = [jsonschema_rs.is_valid(track.output_schema, each) for each in results]
    assert verdicts == [True, True, False]


def test_descriptions_say_what_to_do(orders, renamed):
    _, search, refund = (each["description"] for each in tools(orders, "mcp"))
    assert "On RATE_LIMITED, UPSTREAM_TIMEOUT: wait, then try again." in search
    assert "On UPSTREAM_TIMEOUT, REFUND_FORBIDDEN: stop and report it." in refund
    assert "reuse the same `idempotency_key`" in tools(renamed, "mcp")[2]["description"]


def test_the_prompt_follows_the_spec(renamed):
    prompt = renamed.text("tools/prompt.md")
    assert "`bad-input`: Correct the input. Correct the input, at most 1 times" in prompt
    assert "An empty result (`nothing` is true) is not an error" in prompt
    assert "Never invent partial results" in prompt


def test_bounds_leave_the_anthropic_form_and_stay_in_the_model(build):
    spec = spec_data()
    spec["envelope"]["fields"]["alternatives"]["minItems"] = 2
    built = build(spec, "tools", "pydantic")
    properties = tools(built, "anthropic")[0]["input_schema"]["properties"]
    assert "minItems" not in properties["alternatives"]
    assert "minimum" not in properties["retryAfterMs"]
    assert not {"attempts", "omitted"} & properties.keys()
    fields = {"error_category": "other", "is_retryable": False, "message": "m"}
    for wrong in ({"alternatives": ["One"]}, {"retry_after_ms": -1}):
        with pytest.raises(ValidationError):
            built.module("models").ToolError(**fields, **wrong)


@pytest.mark.parametrize(
    ("rule", "strict"),
    [
        ({"type": "string", "default": "a", "format": "color"}, "anthropic openai gemini"),
        ({"type": ["string", "null"], "enum": ["a", None]}, "anthropic openai gemini"),
        ({"$ref": "#/$defs/word", "description": "A word."}, "anthropic openai gemini"),
        ({"type": "integer", "minimum": 1}, "openai gemini"),
        ({"type": "string", "pattern": "^a{1,5}$"}, "anthropic openai gemini"),
        ({"type": "string", "pattern": "^a{1,500}$"}, "openai gemini"),
        ({"type": "string", "maxLength": 3}, "gemini"),
        ({"const": 1}, "anthropic openai"),
        ({"type": "array", "items": {"$ref": "#"}}, "openai"),
        ({"type": "object"}, ""),
        ({"type": "array"}, ""),
        ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, ""),
    ],
    ids=str,
)
def test_what_a_dialect_cannot_say_goes_whole_with_a_warning(build, rule, strict):
    schema = {"type": "object", "properties": {"x": rule}, "required": ["x"]}
    found, warnings = with_input(build, schema | {"$defs": {"word": {"type": "string"}}})
    whole = found["mcp"]["inputSchema"]
    forms = {
        "Anthropic": None if found["anthropic"]["strict"] else found["anthropic"]["input_schema"],
        "OpenAI": None
        if found["openai-responses"]["strict"]
        else found["openai-responses"]["parameters"],
        "Gemini": found["gemini"].get("parametersJsonSchema"),
    }
    for provider, lenient in forms.items():
        assert lenient == (None if provider.lower() in strict else whole)
        assert (f"not strict for {provider}" in warnings) == (lenient is not None)


def test_a_choice_at_the_root_becomes_a_plain_object(build):
    branches = [{"properties": {key: {"type": "string"}}, "required": [key]} for key in "ab"]
    found, warnings = with_input(build, {"anyOf": branches})
    schema = found["anthropic"]["input_schema"]
    assert (schema["type"], [*schema["properties"]], "anyOf" in schema) == (
        "object",
        ["a", "b"],
        False,
    )
    assert "has it in prose" in warnings


def test_anthropics_limits_hold_for_the_whole_request(build):
    built = build(spec_data() | {"tools": {f"tool{n}": {} for n in range(25)}}, "tools")
    assert sum(each["strict"] for each in tools(built, "anthropic")) == 20
    assert len(built.warnings) == 6
