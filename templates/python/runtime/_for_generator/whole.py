"""The parts that work from a contract's tables."""

from .._base.json_values import encode
from .._envelope.redact import redact
from .._envelope.roles import unchecked_by_role
from .._envelope.success import _check
from .._envelope.unwrap import unwrap
from .._envelope.validate import rule_for, validate
from .._results.read import _is_empty, read


class Runtime:
    """One contract's runtime."""

    read = staticmethod(read)
    is_empty = staticmethod(_is_empty)
    validate = staticmethod(validate)
    rule_for = staticmethod(rule_for)
    check_success = staticmethod(_check)
    unwrap = staticmethod(unwrap)
    unchecked_by_role = staticmethod(unchecked_by_role)
    redact = staticmethod(redact)
    encode = staticmethod(encode)
