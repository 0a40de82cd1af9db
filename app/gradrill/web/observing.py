"""Counts and logs each request by its route's template, since an address may hold a secret."""

import logging
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gradrill.base.metrics import REQUEST_SECONDS, REQUESTS

API_PREFIX = "/api/v1"

_METHODS = frozenset(HTTPMethod)
_ROUTINE = ("/healthz", "/livez", "/readyz", "/static")  # logged only when they fail

log = logging.getLogger("gradrill.requests")


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noting_status)
        finally:
            _record(scope, status, time.perf_counter() - began)


def _record(scope: Scope, status: int, seconds: float) -> None:
    method, route = scope["method"] if scope["method"] in _METHODS else "other", _template(scope)
    REQUESTS.labels(method, route, status).inc()
    REQUEST_SECONDS.labels(method, route).observe(seconds)
    if route not in _ROUTINE or status >= 400:
        fields = {"method": method, "route": route, "status": status, "ms": round(1e3 * seconds, 1)}
        log.info("request", extra={"fields": fields})


def _template(scope: Scope) -> str:
    if scope["path"].startswith("/static/"):
        return "/static"
    if not (route := scope.get("route")):
        return "none"
    # A route does not know the prefix under which it was included.
    return f"{API_PREFIX if scope['path'].startswith(API_PREFIX) else ''}{route.path}"
