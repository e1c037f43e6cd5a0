"""The policy of this contract."""

from .._base.policy import Policy
from .._tables.contract import CATEGORIES, GUARDS, POLICY
from .._tables.decisions import CHECK_FIRST, REASONS

policy = Policy(CATEGORIES, GUARDS, POLICY, REASONS, CHECK_FIRST)
