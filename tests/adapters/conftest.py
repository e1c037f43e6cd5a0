import pytest


@pytest.fixture
def no_waiting(orders):
    with orders.runtime.no_waiting():
        yield


@pytest.fixture(params=["langchain", "langchain_async", "pydantic", "openai"])
def agent(request):
    """Each runner of frameworks.py in turn."""
    from adapters import frameworks  # Slow to import, and the tests of MCP do without it.

    return getattr(frameworks, request.param)
