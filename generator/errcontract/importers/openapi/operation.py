"""One operation of a document, with the differences between OpenAPI's versions evened out."""

import re
from typing import NamedTuple

from errcontract.importers.references import Node


class Operation(NamedTuple):
    """A method on a path. `item` is the path's own object, which may hold parameters too."""

    method: str
    path: str
    item: Node
    node: Node

    def __str__(self) -> str:
        return f"{self.method.upper()} {self.path}"

    def parameters(self) -> list[Node]:
        """The path's parameters and the operation's, which replace those of the same name."""
        listed = [*self.item.get("parameters").items(), *self.node.get("parameters").items()]
        found = [each.followed() for each in listed]
        return list({repr((p.get("in").value, p.get("name").value)): p for p in found}.values())


class Body(NamedTuple):
    """A request or a response in one media type. Each example has its body under `value`."""

    media_type: str
    schema: Node
    examples: list[Node]


def bodies(message: Node) -> list[Body]:
    """The bodies that a request or a response may have, those in JSON first."""
    if message.get("content").value is None:  # OpenAPI 2.0
        given = message.get("examples").members()
        examples = [each.of({"value": each.value}) for kind, each in given if is_json(kind)]
        schema = message.get("schema")
        return [Body("application/json", schema, examples)] if schema.value or examples else []
    found = []
    for media_type, media in message.get("content").members():
        examples = [each for _, each in media.get("examples").members()]
        examples.append(media.of({"value": media.get("example").value}))
        found.append(Body(media_type, media.get("schema"), examples))
    return sorted(found, key=lambda body: not is_json(body.media_type))


def is_json(media_type: str) -> bool:
    """Whether a body of this type is JSON, or may be."""
    return bool(re.match(r"\*/\*|.*[/+]json\s*(;|$)", media_type.lower()))


def loose(name: str) -> str:
    """A name without case and separators."""
    return re.sub(r"[\W_]", "", name.lower())
