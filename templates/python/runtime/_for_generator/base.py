"""The parts that need no contract."""

from .._base import checks, policy, secret_names


class Base:
    """Checks values and decides on failures, from tables that the caller gives."""

    checker = staticmethod(checks.checker)
    repeat_is_safe = staticmethod(policy.repeat_is_safe)
    Policy = policy.Policy
    SecretNames = secret_names.SecretNames
