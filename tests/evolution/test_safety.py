"""Changes that leave every payload valid, and still alter what a call does."""

import json

import pytest

from support import GONE, ORDERS, cli, edited, spec_data, write_spec

REFUND = "tools.process_refund."
KEY = {f"{REFUND}input.properties.key": {"type": "string"}}
DRY_RUN = f"{REFUND}input.properties.dry_run"
MATCHES = "errors.REFUND_FORBIDDEN.matches"
BY_CODE = {"guards.refund-permission": {"tool": "process_refund", "code": "REFUND_FORBIDDEN"}}
TOKEN = "errors.RATE_LIMITED.details.api_token"
THIRD_TOOL = {"tools.get_refund": {"idempotent": True}}


@pytest.fixture
def breaks(tmp_path):
    """The breaking rules from one version to another. Something must be reported."""

    def run(old, new):
        paths = [write_spec(tmp_path / side, each) for side, each in [("a", old), ("b", new)]]
        done = cli("diff", *paths, "--format", "json")
        findings = json.loads(done.stdout)["findings"]
        found = {each["id"] for each in findings if each["breaks"]}
        assert findings
        assert done.exit_code == bool(found)
        return " ".join(sorted(found))

    return run


@pytest.mark.parametrize(
    ("common", "edits", "forwards", "backwards"),
    [
        (KEY, {f"{REFUND}idempotency_key": "key"}, "repeat-allowed", "idempotency-dropped"),
        ({}, {"tools.search_orders.aliases": ["find"]}, "repeat-allowed", ""),
        ({}, {f"{REFUND}aliases": ["pay_back"]}, "", "guard-weakened"),
        ({"guards": GONE}, {f"{REFUND}aliases": ["pay_back"]}, "", "repeat-allowed"),
        ({}, {f"{REFUND}check_with": ["search_orders"]}, "", "repeat-allowed"),
        (
            THIRD_TOOL | {f"{REFUND}check_with": ["search_orders"]},
            {f"{REFUND}check_with": ["search_orders", "get_refund"]},
            "repeat-allowed",
            "",
        ),
        ({}, {"tools.search_orders.opaque": True}, "", "repeat-allowed"),
        ({}, {"policy.undeclared": "unsafe"}, "idempotency-dropped", "repeat-allowed"),
        (
            {TOKEN: {"type": "string"}},
            {f"{TOKEN}.sensitive": False},
            "sensitive-dropped",
            "",
        ),
        ({}, {"policy.pause_ms": 5}, "", ""),
        ({}, {"errors.RATE_LIMITED.status": 429}, "status-changed", "status-changed"),
        ({}, {"categories.business.status": 402}, "status-changed", "status-changed"),
        (
            {DRY_RUN: {"type": "boolean", "default": True}},
            {f"{DRY_RUN}.default": False},
            "default-changed",
            "default-changed",
        ),
        ({DRY_RUN: {"default": None}}, {DRY_RUN: {}}, "", ""),
        (
            {DRY_RUN: {"oneOf": [{"type": "boolean", "default": True}, {"type": "string"}]}},
            {DRY_RUN: {"oneOf": [{"type": "boolean", "default": False}, {"type": "string"}]}},
            "schema-changed",
            "schema-changed",
        ),
        ({DRY_RUN: {"default": 1}}, {f"{DRY_RUN}.default": True}, "default-changed", None),
        ({DRY_RUN: {"type": "boolean"}}, {f"{DRY_RUN}.default": False}, "", "default-changed"),
        (BY_CODE, {MATCHES: []}, "guard-weakened", ""),
        ({MATCHES: [{"exception": "bank.Refused"}]}, {MATCHES: []}, "guard-weakened", ""),
        ({MATCHES: [{"http": 451}]}, {MATCHES: []}, "guard-weakened", ""),
        ({MATCHES: [{"http": 403}]}, {MATCHES: []}, "", ""),
        (
            {"errors.BUSY": {"category": "transient"}},
            {"errors.BUSY.matches": [{"http": 409}]},
            "newly-retried",
            "",
        ),
        (
            {"errors.ODD": {"category": "other"}},
            {"errors.ODD.matches": [{"http": 403}]},
            "guard-weakened",
            "",
        ),
    ],
)
def test_both_directions(breaks, common, edits, forwards, backwards):
    old = edited(common, spec_data(ORDERS))
    new = edited(edits, old)
    assert breaks(old, new) == forwards
    assert breaks(new, old) == (forwards if backwards is None else backwards)
