"""What `parse_json` and `parse_result` need."""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from .wire_form import _invalid


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a finite number")
    return number


def _loads(text: str | bytes) -> Any:
    """JSON text as data. A lone surrogate, which pydantic cannot hold, becomes U+FFFD."""
    try:
        data = json.loads(text, parse_float=_finite, parse_constant=_finite)
        if isinstance(text, str) and not re.search(r"\\u[dD]|[\ud800-\udfff]", text):
            return data
        return json.loads(
            re.sub(r"[\ud800-\udfff]", "\ufffd", json.dumps(data, ensure_ascii=False))
        )
    except (ValueError, RecursionError) as error:
        raise _invalid("JSON", (), text, str(error)) from None


def _text_at(data: Any, key: str) -> str | None:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, str) else None


def _with_known_category(
    data: Any, key: str, known: Callable[[str], object], fallback: str, detail_key: str | None
) -> Any:
    """Data with an unknown category read as the fallback, and its name kept as the detail."""
    name = _text_at(data, key)
    if name is None:
        return data
    try:
        known(name)
    except ValueError:
        detail = _text_at(data, detail_key) if detail_key is not None else None
        named = {} if detail_key is None else {detail_key: f"{name}: {detail}" if detail else name}
        return {**data, key: fallback, **named}
    return data
