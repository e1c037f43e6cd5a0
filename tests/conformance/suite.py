import json

import jsonschema_rs
import pytest

from conformance.cases import public_suite, random_contract
from support import CASES, EDGES


def parse(text):
    """JSON text as data. NaN is not JSON."""

    def refuse(word):
        raise ValueError(word)

    return json.loads(text, parse_constant=refuse)


def judge(built, texts, schema="error"):
    """The verdicts of jsonschema-rs, which shares no code with any target."""
    schema = built.json(f"schema/{schema}.schema.json")
    validator = jsonschema_rs.validator_for(schema, validate_formats=True)

    def verdict(text):
        try:
            return validator.is_valid(parse(text))
        except ValueError:
            return False

    return [verdict(text) for text in texts]


class Conformance:
    """Subclass this as `TestX`, with the `target` to generate and a way to get its verdicts."""

    target: str

    def verdicts(self, built, texts):
        """For each JSON text, whether the generated code takes it as a valid envelope."""
        raise NotImplementedError

    def wrong(self, built, cases):
        given = self.verdicts(built, [text for text, _ in cases])
        return [case for case, verdict in zip(cases, given, strict=True) if verdict != case[1]]

    def test_edges(self, build):
        edges = json.loads((CASES / "edges.json").read_text("utf-8"))
        cases = [(each["text"], each["valid"]) for each in edges]
        assert self.wrong(build(EDGES, self.target, "jsonschema"), cases) == []

    def test_public_suite(self, build):
        spec, cases, _ = public_suite()
        assert self.wrong(build(spec, self.target, "jsonschema"), cases) == []

    @pytest.mark.parametrize("seed", range(12))
    def test_random_contracts(self, build, seed):
        spec, texts = random_contract(seed)
        built = build(spec, self.target, "jsonschema")
        expected = judge(built, texts)
        assert 10 < sum(expected) < len(texts) - 10
        assert self.wrong(built, list(zip(texts, expected, strict=True))) == []
