"""Pages from templates, and the other things that a browser is sent."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from gradrill.base.errors import AlreadySent, Declined, Outdated, Refusal, Unconfirmed
from gradrill.base.times import with_zone
from gradrill.web import gaps
from gradrill.web.markup import line_in, manual, markdown, python, written
from gradrill.web.refilling import Sent, is_local, refilled, with_keys
from gradrill.web.svg import data_url
from gradrill_graders.verdicts import percent
from gradrill_problems import TOPICS

STATIC = Path(__file__).parents[1] / "static"
KINDS = {"concept": "Concept", "derive": "Derive", "by-hand": "By hand", "code": "Code"}
ERROR_PAGE = "error.html"

_TITLES = {
    401: "You have been logged out",
    403: "You cannot do that here",
    404: "There is nothing here",
    405: "There is nothing to show here",
    413: "That is too large",
    422: "Something in that needs correcting",
    429: "Please wait a little",
    503: "Gradrill cannot do that just now",
}


def points(marks: float) -> str:
    return f"{round(marks, 2):g}"


_TEMPLATES = Environment(
    loader=PackageLoader("gradrill.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(
    markdown=markdown,
    manual=manual,
    python=python,
    line_in=line_in,
    written=written,
    percent=percent,
    data_url=data_url,
    with_zone=with_zone,
    points=points,
)
_TEMPLATES.globals.update(gaps=gaps, topic_names=TOPICS, kind_names=KINDS)


def render(
    request: Request, template: str, refusal: Refusal | None = None, /, **values: object
) -> HTMLResponse:
    """If a form was refused, the page has what was typed in it."""
    seen = getattr(request.state, "seen", None)
    if not refusal:
        return HTMLResponse(with_keys(_html(request, template, None, values), seen))
    sent: Sent | None = getattr(request.state, "sent", None)
    # It is still the same form: as old as it was, and not to be acted on if it has been already.
    key = sent.key if sent else ""
    if isinstance(refusal, Outdated):
        key, seen = "", refusal.details["seen"]
    if isinstance(refusal, Declined) and template == ERROR_PAGE:
        return HTMLResponse("", 303, {"Location": came_from(request) or "/"})
    if isinstance(refusal, Unconfirmed):
        values = refusal.details | {"sent": sent or Sent([]), "back": came_from(request)}
        html = _html(request, "confirm.html", refusal, values)
    elif template == ERROR_PAGE:
        html = _error_page(request, refusal, sent)
    else:
        html = _html(request, template, refusal, values)
        if sent and sent.typed:  # the page may no longer have that form
            html = refilled(html, request.url.path, sent) or _error_page(request, refusal, sent)
    return HTMLResponse(with_keys(html, seen, key), refusal.status, refusal.headers)


def _html(
    request: Request, template: str, refusal: Refusal | None, values: Mapping[str, object]
) -> str:
    account = getattr(request.state, "account", None)
    return _TEMPLATES.get_template(template).render(
        request=request, account=account, error=refusal and str(refusal), **values
    )


def _error_page(request: Request, refusal: Refusal, sent: Sent | None) -> str:
    status, is_done = refusal.status, isinstance(refusal, AlreadySent)
    may_pass = status in (401, 413, 429) or status >= 500 or isinstance(refusal, Outdated)
    usual = "That could not be done" if status < 500 else "Something went wrong on our side"
    values = {
        "title": "That is already done" if is_done else _TITLES.get(status, usual),
        "sent": sent if sent and (sent.typed or may_pass) and not is_done else None,
        "is_logged_out": status == 401,
        "back": came_from(request),
    }
    return _html(request, ERROR_PAGE, refusal, values)


def came_from(request: Request) -> str:
    """The page of ours that they came from, if the browser says."""
    sent: Sent | None = getattr(request.state, "sent", None)
    if sent and sent.back:
        return sent.back
    path = request.headers.get("referer", "").removeprefix(str(request.base_url).rstrip("/"))
    return path if is_local(path) and path != request.url.path else ""


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, status_code=303)
