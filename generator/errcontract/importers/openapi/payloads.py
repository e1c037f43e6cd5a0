"""An operation's parameters and bodies as a tool's input and output."""

import re
from collections.abc import Callable

from errcontract.contract import Json
from errcontract.importers import loading
from errcontract.importers.openapi.operation import Operation, bodies, is_json, loose
from errcontract.importers.references import Node, UnusableError
from errcontract.importers.schemas import Converter, Schema
from errcontract.knowledge.json_schema import KEYWORDS
from errcontract.knowledge.openapi import CLIENT_HEADERS, IDEMPOTENCY_HEADERS
from errcontract.knowledge.providers import ANTHROPIC
from errcontract.views import subschemas
from errcontract.views.payloads import merging
from errcontract.views.payloads.naming import unused

_PREFIX = "#/schemas/"
_MOST_SCHEMAS_IN_OUTPUT = 100
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_PLAIN_OBJECT = {"type", "properties", "required", "additionalProperties"}


class _Arguments:
    """The properties of a tool's input."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.properties: dict[str, Schema] = {}
        self.required: list[str] = []
        self._note = note

    def add(self, wanted: str, rule: Schema, *, required: bool) -> str:
        """Adds an argument under a name that providers take, and gives that name."""
        name = wanted
        if not re.fullmatch(str(ANTHROPIC.argument_name), name):
            name = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_")[:60] or "argument"
        name = unused(name, self.properties, "_")
        if name != wanted:
            self._note(f"the argument {wanted!r} is named {name!r}, to be valid and unique")
            rule = rule | {"x-name": wanted}
        self.properties[name] = rule
        if required:
            self.required.append(name)
        return name


class Payloads:
    """Converts the payloads of one document, which share its schemas."""

    def __init__(self, root: Node, note: Callable[[str], None]) -> None:
        self._note, self._converter = note, Converter(_PREFIX, note)
        schemes = root.get("components").get("securitySchemes").members()
        schemes += root.get("securityDefinitions").members()
        self._credentials = [(each.get("in").value, each.get("name").value) for _, each in schemes]

    def input(self, operation: Operation) -> tuple[Schema, str | None]:
        """The schema of the arguments, and the one that is an idempotency key, if any."""
        arguments, key = _Arguments(self._note), None
        body = operation.node.get("requestBody").followed()
        for parameter in operation.parameters():
            place, name = parameter.get("in").value, parameter.get("name").value
            if place == "body":
                body = parameter
            elif name is None:
                raise UnusableError("a parameter has no name")
            elif self._is_the_clients(place, str(name)):
                self._note(f"left out the {place} parameter {name!r}, which the client sends")
            else:
                required = place == "path" or parameter.get("required").value is True
                added = arguments.add(str(name), self._parameter(parameter), required=required)
                if place == "header" and re.fullmatch(IDEMPOTENCY_HEADERS, loose(str(name))):
                    key = key or added
        self._add_body(arguments, body)
        schema: Schema = {"type": "object", "properties": arguments.properties}
        return schema | ({"required": arguments.required} if arguments.required else {}), key

    def output(self, operation: Operation) -> Schema | None:
        """The schema of a success, if each that the operation has is JSON with a schema."""
        schemas: list[Schema] = []
        for status, response in operation.node.get("responses").members():
            if not status.startswith("2"):
                continue
            try:
                found = bodies(response.followed())
            except UnusableError as error:
                self._note(f"left out the output of {operation}: {error}")
                return None
            if not (found and is_json(found[0].media_type) and found[0].schema.value):
                return None
            if (schema := self._converter.convert(found[0].schema)) not in schemas:
                schemas.append(schema)
        if len(self._converter.needed_by(schemas)) > _MOST_SCHEMAS_IN_OUTPUT:
            most = _MOST_SCHEMAS_IN_OUTPUT
            self._note(f"left out the output of {operation}: it needs over {most} schemas")
            return None
        return {"anyOf": schemas} if len(schemas) > 1 else next(iter(schemas), None)

    def shared_schemas(self, payloads: list[Json]) -> dict[str, Schema]:
        """The schemas that some payloads refer to."""
        if ignored := sorted(self._converter.ignored):
            self._note(f"left out what is not JSON Schema: {', '.join(ignored)}")
        shared = self._converter.needed_by(payloads)
        for schema in (*payloads, *shared.values()):
            for each in subschemas.walk(schema):
                _free_one_way_keys(each)
        return shared

    def _is_the_clients(self, place: Json, name: str) -> bool:
        is_standard = place == "header" and loose(name) in CLIENT_HEADERS
        return is_standard or place == "cookie" or (place, name) in self._credentials

    def _parameter(self, parameter: Node) -> Schema:
        if found := bodies(parameter):
            written = found[0].schema.of(found[0].schema.value or {})
        else:  # OpenAPI 2.0 has the rules in the parameter itself.
            kept = (KEYWORDS.keys() | {"default"}) - {"required"}
            written = parameter.of({k: v.value for k, v in parameter.members() if k in kept})
        return self._converter.convert(written) | _described(parameter)

    def _add_body(self, arguments: _Arguments, body: Node) -> None:
        """A body's keys become arguments. One that has none of its own is the argument `body`."""
        found = bodies(body)
        usable = [
            each
            for each in found
            if is_json(each.media_type) or each.media_type.startswith((*_FORMS, "text/"))
        ]
        if found and not usable:
            raise UnusableError(f"its body is {found[0].media_type}, which a model cannot write")
        if not usable:
            return
        schema = self._converter.convert(usable[0].schema.of(usable[0].schema.value or {}))
        whole = merging.merge(schema, self._converter.definitions).schema
        keys = {k: subschemas.as_object(v) for k, v in whole.get("properties", {}).items()}
        is_plain = whole.keys() & subschemas.ASSERTIONS <= _PLAIN_OBJECT
        is_open = isinstance(whole.get("additionalProperties"), dict)
        if keys and is_plain and not is_open and keys.keys().isdisjoint(arguments.properties):
            for name, rule in keys.items():
                if not merging.merge(rule, self._converter.definitions).schema.get("readOnly"):
                    arguments.add(name, rule, required=name in whole.get("required", ()))
        else:
            required = body.get("required").value is True
            arguments.add("body", schema | _described(body), required=required)


def _described(node: Node) -> Schema:
    description = loading.text(node.get("description").value)
    return {"description": description} if description else {}


def _free_one_way_keys(schema: Schema) -> None:
    """OpenAPI requires a `readOnly` key only in responses, and a `writeOnly` one in requests."""
    rules = {k: subschemas.as_object(v) for k, v in schema.get("properties", {}).items()}
    one_way = {k for k, rule in rules.items() if rule.get("readOnly") or rule.get("writeOnly")}
    if "required" in schema:
        schema["required"] = [each for each in schema["required"] if each not in one_way]
