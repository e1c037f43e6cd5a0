import json

from conformance.suite import Conformance


class TestRuntime(Conformance):
    target = "runtime"

    def verdicts(self, built, texts):
        validate = built.runtime.validate
        return [not validate(json.loads(text)) for text in texts]
