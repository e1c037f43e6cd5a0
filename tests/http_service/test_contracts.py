"""The `openapi` and `fastapi` targets, for contracts of every form."""

import json

import pytest
from fastapi import FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.testclient import TestClient
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from support import CASES, GOLDEN_SPECS, Built, cli, edited, spec_data

MEDIA_TYPE = "application/problem+json"
PROBLEM = CASES / "specs/problem.yaml"
SPECS = {
    **GOLDEN_SPECS,
    "problem": PROBLEM,
    "strict_problem": edited(
        {f"envelope.fields.{name}.required": True for name in ("title", "status")},
        spec_data(PROBLEM),
    ),
    # Python's validators cannot read a pattern that names two groups alike.
    "awkward": edited(
        {"envelope.fields.cause.pattern": "^a$"}, spec_data(CASES / "specs/awkward.yaml")
    ),
}


@pytest.fixture(scope="module", params=SPECS)
def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    return Built(folder, SPECS[request.param], ["openapi", "fastapi", "testing"])


only_orders = pytest.mark.parametrize("built", ["orders"], indirect=True)


def make_app(built):
    adapter, samples = built.module("adapters.fastapi"), built.module("testing").samples()
    app = FastAPI()
    adapter.install(app)

    @app.get("/codes", responses=adapter.responses(*samples))
    def fail(code: str):
        raise samples[code]

    @app.post("/crash")
    def crash(status: int = 0):
        raise HTTPException(status, "Refused") if status else TimeoutError("internal-host")

    return app, samples


def schema_in(document, schema):
    return Draft202012Validator({"components": document.get("components", {}), **schema})


def test_the_components_are_valid_and_their_examples_are_what_is_sent(built):
    document, errors = built.json("schema/openapi.json"), built.runtime
    validate(document)
    responses = document["components"]["responses"]
    assert len(responses) == len(document["components"]["schemas"]) - 1
    for response in responses.values():
        media = response["content"][MEDIA_TYPE]
        schema_in(document, media["schema"]).validate(media["example"])
        envelope = errors.classify_http(response["x-status"], {}, json.dumps(media["example"]))
        status, _, body = errors.to_http(envelope)
        assert (status, json.loads(body)) == (response["x-status"], media["example"])


def test_each_code_has_a_schema_that_fits_it_alone(built):
    document = built.json("schema/openapi.json")
    schemas = {each["title"]: each for each in document["components"]["schemas"].values()}
    samples = built.module("testing").samples().values()
    bodies = {type(each).__name__: json.loads(built.runtime.to_http(each)[2]) for each in samples}
    for name in bodies:
        schema = schema_in(document, schemas[name])
        assert [other for other, body in bodies.items() if schema.is_valid(body)] == [name]


def test_an_app_sends_what_its_document_says(built):
    app, samples = make_app(built)
    client, document = TestClient(app), app.openapi()
    validate(document)
    listed = document["paths"]["/codes"]["get"]["responses"]
    for media in (each["content"][MEDIA_TYPE] for status, each in listed.items() if status > "3"):
        for example in media["examples"].values():
            schema_in(document, media["schema"]).validate(example["value"])
    for code in (*samples, None):
        response = client.get("/codes", params={"code": code} if code else {})
        media = listed[str(response.status_code)]["content"][MEDIA_TYPE]
        schema_in(document, media["schema"]).validate(response.json())
        assert response.json()["status"] == response.status_code
        envelope = built.runtime.from_response(response)
        assert built.runtime.validate(envelope) == []
        assert code in (*envelope.values(), None)
    assert response.status_code == 422


def test_a_crash_is_safe_under_any_contract(built):
    client, errors = TestClient(make_app(built)[0]), built.runtime
    crashed, refused = client.post("/crash"), client.post("/crash?status=404")
    assert crashed.status_code >= 500 and "internal-host" not in crashed.text
    assert errors.decide(errors.from_response(crashed)).action == "escalate"
    assert crashed.json()["status"] == crashed.status_code
    assert refused.json()["status"] == refused.status_code == 404


@only_orders
def test_an_apps_document_imports_with_its_codes(built, tmp_path):
    app, samples = make_app(built)
    (tmp_path / "api.json").write_text(json.dumps(app.openapi()))
    cli("import", "openapi", "--out", tmp_path / "errors.yaml", tmp_path / "api.json")
    imported = {
        code: each["status"] for code, each in spec_data(tmp_path / "errors.yaml")["errors"].items()
    }
    for code, failure in samples.items():
        assert imported[code] == built.runtime.to_http(failure)[0]


@only_orders
def test_an_apps_own_handlers_stay(built):
    app = FastAPI()
    app.get("/own")(lambda amount: amount)
    for kind in (RequestValidationError, 404):
        app.add_exception_handler(kind, lambda request, error: PlainTextResponse("Own", 400))
    built.module("adapters.fastapi").install(app)
    assert [TestClient(app).get(path).text for path in ("/own", "/nowhere")] == ["Own", "Own"]
    assert "HTTPValidationError" in app.openapi()["components"]["schemas"]


@only_orders
def test_misuse_is_refused(built):
    adapter = built.module("adapters.fastapi")
    with pytest.raises(ValueError, match="the spec has no code 'REFUND_OVER_CUP'"):
        adapter.responses("REFUND_OVER_CUP")
    with pytest.raises(TypeError, match="takes a FastAPI app"):
        adapter.install(object())
    started = FastAPI()
    TestClient(started).get("/")
    with pytest.raises(RuntimeError, match="before the app has started"):
        adapter.install(started)
