"""Runs the examples of the manual's page on HTTP."""

import json
import os
import shutil
import sys
from doctest import ELLIPSIS, OutputChecker

import pytest
import yaml
from openapi_spec_validator import validate

from support import ORDERS, Built, blocks, prints_what_it_says, run

PAGE = "docs/http.md"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built(tmp_path_factory.mktemp("page"), ORDERS, ["fastapi", "openapi"])


def test_fastapi_and_flask(built, tmp_path):
    prints_what_it_says(PAGE, built.package.parent, tmp_path)


def test_the_response(built):
    failure = built.runtime.RateLimited(service="The stock service", retry_after_ms=1500)
    assert json.loads(built.runtime.to_http(failure)[2]) == json.loads(*blocks(PAGE, "json"))


def test_a_document_refers_to_the_components(built):
    validate(yaml.safe_load(*blocks(PAGE, "yaml")), base_uri=(built.out / "api.yaml").as_uri())


def test_a_refund_whose_answer_is_lost_is_made_once(tmp_path):
    skipped = shutil.ignore_patterns("generated")
    shutil.copytree(ORDERS.parent, tmp_path / "examples/orders", ignore=skipped)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    printed = run("sh", "-ec", *blocks(PAGE, "sh"), cwd=tmp_path, env=os.environ | {"PATH": path})
    expected = "... written, 0 removed.\n" + blocks(PAGE, "text")[0]
    assert OutputChecker().check_output(expected, printed, ELLIPSIS), printed
