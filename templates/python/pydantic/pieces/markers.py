"""Values that say something about a field."""

from typing import Any

_FIXED: Any = ...  # The default of a field with one value: required on the wire, not in Python.
_NULLABLE = object()  # Marks an optional field for which null is a value, and not "absent".
