"""Every failure is RFC 9457 problem details, or a page if a browser went to one."""

import logging
import sqlite3
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import DataError, IntegrityError, OperationalError
from starlette.exceptions import HTTPException

from gradrill.base.errors import Conflict, Invalid, Refusal, Unauthenticated, Unavailable
from gradrill.base.fields import Shown, plainly
from gradrill.web.rendering import ERROR_PAGE, came_from, redirect, render
from gradrill_graders.jobs import ProblemError
from gradrill_graders.sandbox import SandboxError

MEDIA_TYPE = "application/problem+json"
NOT_UNICODE = "The text has half of a surrogate pair, which is no character. Remove it."

_DISK_FULL = "53100"  # PostgreSQL's SQLSTATE
_PLAINLY = {
    404: "There is nothing at this address.",
    405: "This address cannot be used in that way. It may only take a form, or only show a page.",
}

log = logging.getLogger(__name__)


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def wants_page(request: Request) -> bool:
    is_for_api = request.url.path.startswith("/api/")
    return not is_for_api and "text/html" in request.headers.get("accept", "")


def refuse(request: Request, refusal: Refusal) -> Response:
    path = request.url.path
    if not wants_page(request):
        status = refusal.status
        details = ProblemDetails(title=status.phrase, status=status, detail=str(refusal))
        return JSONResponse(
            details.model_dump() | jsonable_encoder(refusal.details),
            status,
            refusal.headers,
            MEDIA_TYPE,
        )
    sent = getattr(request.state, "sent", None)
    if isinstance(refusal, Unauthenticated) and not (sent and sent.typed):
        then = path if request.method == "GET" else came_from(request) or "/"
        return redirect(f"/login?{urlencode({'next': then})}")
    if isinstance(refusal, Unauthenticated):
        refusal = Unauthenticated("Nothing was saved, but what you typed is below.")
    return render(request, ERROR_PAGE, refusal)


def handle_failures(app: FastAPI) -> None:
    for kind in (
        Refusal,
        RequestValidationError,
        HTTPException,
        SandboxError,
        ProblemError,
        IntegrityError,
        OperationalError,
        DataError,
        UnicodeEncodeError,
        Exception,
    ):
        app.add_exception_handler(kind, _handle)


def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError) and wants_page(request):
        fault = error.errors()[0]
        name = [name for name in fault["loc"] if isinstance(name, str)][-1]
        return refuse(request, Invalid(plainly(fault, Shown(name))))
    return refuse(request, refusal_for(error))


def refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case RequestValidationError():
            faults = (
                f"{'.'.join(map(str, e['loc']))[:100]}: {e['msg']}" for e in error.errors()[:5]
            )
            return Invalid("; ".join(faults).encode(errors="replace").decode())
        case IntegrityError():  # as when the account is deleted in another tab
            return Conflict("Something that this depends on has just changed. Please try again.")
        case OperationalError():
            return _database_trouble(error)
        case DataError():
            return Invalid("A value is out of the range that can be stored.")
        case UnicodeEncodeError():
            return Invalid(NOT_UNICODE)
        case SandboxError():
            return Unavailable(f"Grading is not working. {error}", {"Retry-After": "5"})
        case HTTPException() if isinstance(error.__cause__, Refusal):  # raised as the body was read
            return error.__cause__
        case HTTPException():
            message = _PLAINLY.get(error.status_code, error.detail)
            refusal = Refusal(message, dict(error.headers or {}))
            refusal.status = HTTPStatus(error.status_code)
            return refusal
        case ProblemError():
            log.error("A problem failed: %s", error)
    refusal = Refusal("Something went wrong on our side. Please try again.")
    refusal.status = HTTPStatus.INTERNAL_SERVER_ERROR
    return refusal


def _database_trouble(error: OperationalError) -> Refusal:
    code = getattr(error.orig, "sqlite_errorcode", None) or getattr(error.orig, "sqlstate", None)
    log.error("The database failed, with code %s", code, exc_info=error)
    # SQLite reports a quota, or no room for its shared memory, as a failed write.
    no_room = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
    if code in (*no_room, _DISK_FULL):
        message = "The server's disk is full, so this was not saved. Please try again later."
        return Unavailable(message, {"Retry-After": "30"})
    return Unavailable("The database is not answering. Please try again.", {"Retry-After": "2"})
