"""A FastAPI service that fails in every way. It listens on the socket that it is handed.

A request with the header `X-Plain` goes to the same app without the adapter.
"""

import asyncio
import logging
import socket
import sys
from typing import Annotated

import orders_errors as errors
import uvicorn
from fastapi import APIRouter, BackgroundTasks, Depends, FastAPI, HTTPException, Request, WebSocket
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse
from orders_errors import testing
from orders_errors.adapters.fastapi import install, responses
from pydantic import BaseModel, Field, field_validator

SECRET = "dummy-pw-91731"
CRASHES = {
    "bug": KeyError,
    "timeout": TimeoutError,
    "file": PermissionError,
    "missing": FileNotFoundError,
    "group": lambda text: ExceptionGroup("", [errors.RefundForbidden(), ConnectionError(text)]),
}
SIGN_IN = HTTPException(401, "Sign in", {"WWW-Authenticate": 'Bearer realm="shop"'})
seen = {"events": [], "log": [], "work": []}
injections = []


class Refund(BaseModel):
    amount_cents: Annotated[int, Field(ge=1)]
    password: str = ""

    @field_validator("password")
    @classmethod
    def is_long(cls, value):
        raise ValueError(f"{value} is too short")


@errors.recover(idempotent=False)
def charge():
    seen["work"].append("charge")


@errors.recover(idempotent=True)
def look_up():
    raise ConnectionError("internal-host refused")


def sign_in():
    raise SIGN_IN


router = APIRouter()


@router.post("/refunds", responses=responses("REFUND_OVER_CAP", "RATE_LIMITED", "UPSTREAM_TIMEOUT"))
def process_refund(refund: Refund):
    if refund.amount_cents > 500:
        raise errors.RefundOverCap(amount_cents=refund.amount_cents, cap_cents=500, card_holder="Z")
    if refund.amount_cents == 13:
        raise PermissionError("internal-host says no")
    seen["work"].append("refund")
    return {"refunded": refund.amount_cents}


@router.get("/orders", responses=responses("UNKNOWN_COLUMN"))
async def search_orders(sort_by: str = "id", limit: int = 1):
    raise errors.UnknownColumn(column=sort_by)


@router.get("/limited")
def limited(service: str):
    raise errors.RateLimited(service=service, retry_after_ms=1500)


@router.api_route("/crash/{kind}", methods=["GET", "POST", "PUT"], include_in_schema=False)
def crash(kind: str):
    seen["work"].append("write")
    raise CRASHES[kind](f"internal-host said password={SECRET}")


@router.api_route("/busy", methods=["GET", "POST"], include_in_schema=False)
def busy():
    raise errors.TransientFailure("Busy")


@router.get("/charge-then-limit")
def charge_then_limit():
    charge()
    raise errors.RateLimited(service="mail")


@router.get("/nested")
def nested():
    look_up()


@router.get("/wrong-answer", response_model=int)
def wrong_answer():
    return "internal-host"


@router.get("/private", dependencies=[Depends(sign_in)])
def private():
    return "never"


@router.get("/private-recovered")
@errors.recover
def private_recovered():
    sign_in()


@router.get("/status/{status}")
def status(status: int, wait: str = ""):
    headers = {"Location": "/ok", "ETag": '"1"'} | ({"retry-after": wait} if wait else {})
    raise HTTPException(status, headers=headers)


@router.get("/detail/{kind}")
def detail(kind: str):
    details = {
        "failure": errors.RefundForbidden(),
        "envelope": errors.RefundForbidden().envelope,
        "object": {"reason": "expired", "api_key": SECRET},
    }
    raise HTTPException(401, details[kind], {"WWW-Authenticate": "Bearer", "Content-Length": "1"})


@router.get("/ok")
def ok():
    return errors.RateLimited(service="a stored failure").envelope


@router.get("/empty")
def empty():
    return Response(status_code=204)


@router.get("/own-error")
def own_error():
    return PlainTextResponse("As written", 418)


@router.get("/redirect")
def redirect():
    return RedirectResponse("/ok")


@router.get("/stream")
def stream(breaks: bool = False):
    async def parts():
        yield "first,"
        await asyncio.sleep(0.01)
        if breaks:
            raise KeyError("mid-stream")
        yield "second"

    return StreamingResponse(parts())


@router.get("/later")
def later(tasks: BackgroundTasks):
    tasks.add_task(look_up)
    return "accepted"


@router.websocket("/socket")
async def echo(websocket: WebSocket, refused: bool = False):
    if refused:
        raise HTTPException(403, "No")
    await websocket.accept()
    await websocket.send_text(await websocket.receive_text())
    await websocket.close()


async def watch(request: Request, call_next):
    if request.url.path == "/gate":
        raise errors.RefundForbidden()
    try:
        response = await call_next(request)
    except Exception:
        seen["work"].append("rollback")
        raise
    response.headers["X-Watched"] = "yes"
    return response


def make(prepare):
    app, covered, plain = FastAPI(), FastAPI(), FastAPI()
    prepare(app)
    app.add_middleware(CORSMiddleware, allow_origins=["https://shop.example"])
    app.middleware("http")(watch)
    for each in (app, covered, plain):
        each.include_router(router)
    prepare(covered)
    app.mount("/covered", covered)
    app.mount("/plain", plain)
    return app


class Log(logging.Handler):
    def emit(self, record):
        if getattr(record, "final", False):
            seen["log"].append(self.format(record))


control = FastAPI()


@control.get("/control/seen")
async def take_seen():
    taken = dict(seen)
    seen.update({key: [] for key in seen})
    return taken


@control.post("/control/inject")
async def inject(tool: str, what: str):
    injections.append(testing.inject(tool, what))
    injections[-1].__enter__()


with_adapter, without = make(install), make(lambda app: None)


async def dispatch(scope, receive, send):
    app = without if b"x-plain" in dict(scope["headers"]) else with_adapter
    await (control if scope["path"].startswith("/control/") else app)(scope, receive, send)


def note(event):
    if event.final:
        seen["events"].append([event.tool, event.decision.action, event.envelope])


errors.on_failure(note)
logging.getLogger("orders_errors").addHandler(Log())
config = uvicorn.Config(dispatch, lifespan="off", log_level="critical", date_header=False)
with errors.no_waiting():
    uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
