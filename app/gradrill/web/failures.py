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
from gradrill.web.rendering import redirect, render
from gradrill_graders.jobs import ProblemError
from gradrill_graders.sandbox import SandboxError

MEDIA_TYPE = "application/problem+json"
NOT_UNICODE = "The text has half of a surrogate pair, which is no character. Remove it."

_DISK_FULL = "53100"  # PostgreSQL's SQLSTATE

log = logging.getLogger(__name__)


class ProblemDetails(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def refuse(request: Request, refusal: Refusal) -> Response:
    path = request.url.path
    if path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        status = refusal.status
        details = ProblemDetails(title=status.phrase, status=status, detail=str(refusal))
        return JSONResponse(
            details.model_dump() | jsonable_encoder(refusal.details),
            status,
            refusal.headers,
            MEDIA_TYPE,
        )
    if isinstance(refusal, Unauthenticated):
        return redirect(f"/login?{urlencode({'next': path if request.method == 'GET' else '/'})}")
    return render(request, "error.html", refusal, title=refusal.status.phrase)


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
        app.add_exception_handler(kind, lambda request, error: refuse(request, _refusal(error)))


def _refusal(error: Exception) -> Refusal:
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
            message = (
                "There is nothing at this address." if error.status_code == 404 else error.detail
            )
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
