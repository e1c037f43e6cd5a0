"""Follows `$ref` within a document, and to the files beside it. Nothing is ever fetched."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from referencing import Registry, Resource, Specification
from referencing.exceptions import Unresolvable, Unretrievable
from referencing.jsonschema import DRAFT202012

from errcontract.contract import Json
from errcontract.diagnostics import Error
from errcontract.importers import loading

if TYPE_CHECKING:
    from referencing._core import Resolver


class UnusableError(Exception):
    """A part of a document cannot be imported. The text says why."""


class Node(NamedTuple):
    """A value of a document, with the means to follow the references in it."""

    value: Json
    resolver: "Resolver[Json]"

    def of(self, value: Json) -> "Node":
        """Another value from the same place."""
        return Node(value, self.resolver)

    def get(self, key: str) -> "Node":
        """A member, whose value is None if there is none."""
        return self.of(loading.mapping(self.value).get(key))

    def members(self) -> list[tuple[str, "Node"]]:
        """The members, if this is an object."""
        return [(key, self.of(each)) for key, each in loading.mapping(self.value).items()]

    def items(self) -> list["Node"]:
        """The items, if this is an array."""
        return list(map(self.of, loading.sequence(self.value)))

    @property
    def reference(self) -> str | None:
        """The text of this object's `$ref`."""
        written = self.get("$ref").value
        return written if isinstance(written, str) else None

    def target(self) -> "Node":
        """What this object's `$ref` points at. Raises UnusableError."""
        reference = self.reference or ""
        try:
            found = self.resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError, AttributeError) as error:
            raise UnusableError(f"{reference!r} {_why(reference, error)}") from None
        return Node(found.contents, found.resolver)

    def followed(self) -> "Node":
        """This value, or the one at the end of its references. Raises UnusableError."""
        node, seen = self, set()
        while node.reference is not None:
            if id(node.value) in seen:
                raise UnusableError(f"{self.reference!r} goes round in a circle")
            seen.add(id(node.value))
            node = node.target()
        return node


def schema_root(schema: Json) -> Node:
    """A schema that stands alone. It may come from any server, so it cannot refer to a file."""
    registry: Registry[Json] = Registry()
    return Node(schema, registry.with_resource("", DRAFT202012.create_resource(schema)).resolver())


def file_root(path: Path, note: Callable[[str], None]) -> Node:
    """The document in a file."""
    data, address = loading.load(path, note), path.absolute().as_uri()
    registry: Registry[Json] = Registry(retrieve=cache(_local_file))  # type: ignore[call-arg]
    root = Specification.OPAQUE.create_resource(data)
    return Node(data, registry.with_resource(address, root).resolver(address))


def _local_file(address: str) -> Resource[Json]:
    parts = urlsplit(address)
    path = Path(url2pathname(parts.path))
    if parts.scheme != "file" or parts.netloc or not path.is_file():
        raise LookupError(address)
    return Specification.OPAQUE.create_resource(loading.load(path))


def _why(reference: str, error: Exception) -> str:
    if "://" in reference or reference.startswith("//"):
        return "is remote, and nothing is fetched"
    cause = error.__cause__
    if isinstance(cause, Unretrievable) and isinstance(cause.__cause__, Error):
        return f"is in a file that cannot be read: {str(cause.__cause__).splitlines()[0]}"
    return "points at nothing"
