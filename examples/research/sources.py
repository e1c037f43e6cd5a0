"""The subagents' tools. Their data is made up, and each fails in a way of its own."""

import asyncio
from itertools import count
from typing import Any

from research_errors import NotLicensed, RateLimited

_news_requests = count(1)


def search_news(query: str) -> list[str]:
    """Is busy the first time."""
    if next(_news_requests) == 1:
        raise RateLimited()
    return ["Heat pump sales rose by a tenth"]


def get_market_report(subject: str) -> str:
    """Is never allowed."""
    raise NotLicensed(subject=subject)


async def read_patents(page: int) -> dict[str, Any]:
    """Hangs after the first page."""
    if page > 1:
        await asyncio.Event().wait()
    return {"patents": ["A quieter compressor", "Defrosting without a heater"], "next_page": 2}


TOOLS = {each.__name__: each for each in (search_news, get_market_report, read_patents)}
