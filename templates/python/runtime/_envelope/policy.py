"""The policy of this contract."""

from .._base.policy import Policy
from .._tables.contract import CATEGORIES, GUARDS, POLICY

policy = Policy(CATEGORIES, GUARDS, POLICY)
