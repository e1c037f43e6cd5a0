from collections import Counter

from conformance.cases import public_suite
from conformance.suite import Conformance, judge


class TestSchema(Conformance):
    """The schema is what the judge reads, so only labelled cases can find fault with it."""

    target = "jsonschema"
    test_random_contracts = None

    def verdicts(self, built, texts):
        return judge(built, texts)


def test_how_much_of_the_public_suite_a_field_can_express():
    spec, cases, left_out = public_suite()
    assert (len(spec["envelope"]["fields"]) - 2, len(cases)) == (54, 269)
    assert Counter(left_out) == {
        "patternProperties is not a word of the spec language": 6,
        "Unicode properties are refused in patterns": 3,
        "an empty enum is refused": 1,
    }
