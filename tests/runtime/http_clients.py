"""A request to a URL through each of several real libraries, which raise if it fails."""

import asyncio
import urllib.request

import httpx
import pytest
import requests


def caught(call, *arguments):
    with pytest.raises(Exception) as raised:
        call(*arguments)
    return raised.value


def with_aiohttp(url):
    import aiohttp

    async def call():
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=0.4)) as session:
            (await session.get(url)).raise_for_status()

    asyncio.run(call())


def with_async_httpx(url):
    async def call():
        async with httpx.AsyncClient(timeout=0.4) as client:
            (await client.get(url)).raise_for_status()

    asyncio.run(call())


def with_openai(url):
    import openai

    openai.OpenAI(base_url=url, api_key="dummy", max_retries=0, timeout=0.4).models.list()


def with_anthropic(url):
    import anthropic

    anthropic.Anthropic(base_url=url, api_key="dummy", max_retries=0, timeout=0.4).models.list()


def with_botocore(url):
    import botocore.config
    import botocore.session

    config = botocore.config.Config(retries={"total_max_attempts": 1}, read_timeout=0.4)
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    session = botocore.session.get_session()
    session.create_client(
        "sqs", "eu-north-1", endpoint_url=url, config=config, **keys
    ).list_queues()


def with_google(url):
    import httplib2
    from googleapiclient.http import HttpRequest

    HttpRequest(httplib2.Http(timeout=0.4, proxy_info=None), lambda *parts: parts, url).execute()


def with_stripe(url):
    import stripe

    stripe.enable_telemetry = False
    client = stripe.StripeClient(
        "dummy",
        base_addresses={"api": url.rstrip("/")},
        max_network_retries=0,
        http_client=stripe.RequestsClient(timeout=0.4),
    )
    client.v1.customers.list()


def with_github(url):
    import github

    github.Github(base_url=url.rstrip("/"), retry=None, timeout=1).get_repo("a/b").name  # noqa: B018


def with_slack(url):
    import slack_sdk

    slack_sdk.WebClient("dummy", base_url=url, timeout=0.4, retry_handlers=[]).auth_test()


CLIENTS = {
    "httpx": lambda url: httpx.get(url, timeout=0.4).raise_for_status(),
    "async httpx": with_async_httpx,
    "requests": lambda url: requests.get(url, timeout=0.4).raise_for_status(),
    "urllib": lambda url: urllib.request.urlopen(url, timeout=0.4),
    "aiohttp": with_aiohttp,
    "openai": with_openai,
    "anthropic": with_anthropic,
    "botocore": with_botocore,
    "googleapiclient": with_google,
    "stripe": with_stripe,
    "PyGithub": with_github,
    "slack_sdk": with_slack,
}
