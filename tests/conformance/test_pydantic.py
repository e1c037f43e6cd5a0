import json

from pydantic import ValidationError

from conformance.suite import Conformance


def exact(value):
    """Equal for equal JSON: 1 is 1.0, but true is neither."""
    if isinstance(value, dict):
        return {key: exact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(exact, value))
    return str(value).encode() if isinstance(value, bool) else value


class TestPydantic(Conformance):
    """Whatever is accepted must also come back whole from a plain dump."""

    target = "pydantic"

    def verdicts(self, built, texts):
        parse_json = built.module("models").parse_json

        def verdict(text):
            try:
                model = parse_json(text)
            except ValidationError:
                return False
            assert exact(json.loads(model.model_dump_json())) == exact(json.loads(text))
            return True

        return list(map(verdict, texts))
