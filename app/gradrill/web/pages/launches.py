"""The way in from a platform.

Gradrill's own pages are never framed, and its session is never a third party's cookie. So a launch
in a frame offers a new window before it begins. Only the choice of a link goes on in the frame.
"""

from collections.abc import Callable, Mapping
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Cookie, Request, Response
from fastapi.responses import RedirectResponse

from gradrill.base.digests import digest_of
from gradrill.base.errors import Forbidden, Invalid, Refusal, Unauthenticated
from gradrill.base.fields import time_zones, validated
from gradrill.catalogue.versions import by_topic
from gradrill.lms import arriving, choosing, keys, launches
from gradrill.lms.schemas import ConnectionIn
from gradrill.web.browsers import is_over_tls, start_session
from gradrill.web.dependencies import App, Box, Posted, Site, Visitor, filled
from gradrill.web.framing import framed, is_framed, turned_away
from gradrill.web.lanes import Lane
from gradrill.web.rendering import redirect, render

router = APIRouter(prefix="/lti")

_LAUNCHES = Lane("launches", 4, patience=1)
_TICKET = "gradrill_launch"
_LOGIN = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
_QUESTIONS = {
    arriving.WhichAccount: "lti/account.html",
    arriving.WhichCourse: "lti/course.html",
    arriving.WhichTarget: "lti/relink.html",
}

Ticket = Annotated[str, Cookie(alias=_TICKET)]


@router.get("/jwks")
def public_keys(app: App) -> dict[str, list[dict[str, str]]]:
    return {"keys": keys.published(app.database)}


@router.get("/login")
def begin_by_link(request: Request, site: Site, app: App) -> Response:
    return _begin(request, site, app, request.query_params)


@router.post("/login")
def begin_by_form(request: Request, site: Site, app: App, form: Posted) -> Response:
    return _begin(request, site, app, {name: str(text) for name, text in form.items()})


@router.post("/launch")
async def launch(
    request: Request, app: App, state: Box = "", id_token: Box = "", error: Box = ""
) -> Response:
    def go_on(origins: list[str]) -> Response:
        _require_unkeyed(request)
        if error:  # whose words are not shown, since anyone can post them
            raise Forbidden(f"The platform no longer knows of this launch. {launches.AGAIN}")
        secret = request.cookies.get(_cookie_for(state), "")
        ticket, message = launches.launch(app.database, state, id_token, secret)
        if message.is_choosing:
            response = _choices(request, app, origins, ticket)
        elif is_framed(request):
            response = framed(request, origins, "lti/window.html", ticket=ticket)
        else:
            response = _carrying(request, app, ticket)
        _keep(request, app, response, state, "")
        return response

    return await _LAUNCHES.run(_for_platform, request, app, state, go_on)


@router.post("/choose")
def choose_link(
    request: Request, site: Site, app: App, ticket: Box = "", opens: Box = ""
) -> Response:
    def go_on(origins: list[str]) -> Response:
        if not opens:
            return _choices(request, app, origins, ticket)
        reply = choosing.choose(site, app.database, ticket, opens)
        return framed(request, origins, "lti/reply.html", reply=reply)

    return _for_platform(request, app, ticket, go_on)


@router.post("/enter")
def leave_frame(request: Request, app: App, ticket: Box = "") -> Response:
    try:
        with app.database.reading() as session:
            launches.arrival(session, ticket)
    except Refusal as refusal:
        return turned_away(request, [], refusal)
    return _carrying(request, app, ticket)


@router.get("/launches/{id}")
async def arrive(request: Request, app: App, visitor: Visitor, ticket: Ticket = "") -> Response:
    return await _LAUNCHES.run(_arrive, request, app, visitor, ticket)


@router.post("/launches/{id}")
def answer_question(
    request: Request, app: App, visitor: Visitor, form: Posted, ticket: Ticket = ""
) -> Response:
    given = filled(form)
    try:
        if choice := given.get("account"):
            if choice != "new" and not (visitor and visitor.id == choice):
                raise Unauthenticated("You are no longer logged in to that account.")
            arriving.choose_account(app.database, ticket, None if choice == "new" else visitor)
        elif "opens" in given:
            arriving.relink(app.database, ticket, given["opens"])
        elif "later" in given:
            return _arrive(request, app, visitor, ticket, may_relink=False)
        else:
            arriving.connect(app.database, ticket, validated(ConnectionIn, given))
    except Refusal as refusal:
        return _arrive(request, app, visitor, ticket, refusal)
    return redirect(request.url.path)


def _begin(request: Request, site: str, app: App, asked: Mapping[str, str]) -> Response:
    issuer, client, hint, message_hint, target = (asked.get(name, "") for name in _LOGIN)
    origins = []
    try:
        _require_unkeyed(request)
        with app.database.reading() as session:
            registration = launches.registration_for(session, issuer, client)
        origins = registration.origins
        login = launches.log_in(site, registration, hint, message_hint)
    except Refusal as refusal:
        return turned_away(request, origins, refusal)
    if is_framed(request) and not target.partition("?")[0].endswith("/lti/choose"):
        again = urlencode({name: asked[name] for name in _LOGIN if name in asked})
        return framed(request, origins, "lti/window.html", again=f"/lti/login?{again}")
    response = RedirectResponse(login.url, 303)
    _keep(request, app, response, login.state, login.secret)
    return response


def _require_unkeyed(request: Request) -> None:
    """The reply to a form with a key is kept, and another site could have it sent to anyone."""
    if (sent := getattr(request.state, "sent", None)) and sent.key:
        raise Invalid(f"That is not a launch. {launches.AGAIN}")


def _cookie_for(state: str) -> str:
    """One for each launch, since a page may have several."""
    return f"gradrill_lti_{digest_of(state)[:16]}"


def _keep(request: Request, app: App, response: Response, state: str, secret: str) -> None:
    """With no secret, forgets it. A browser that blocks third parties keeps a partitioned one."""
    seconds = int(launches.LOGIN.total_seconds()) if secret else 0
    cookie = f"{_cookie_for(state)}={secret}; Max-Age={seconds}; Path=/lti/launch; HttpOnly"
    if is_over_tls(request, app) or is_framed(request):
        cookie += "; Secure; SameSite=None; Partitioned"
    response.headers.append("Set-Cookie", cookie)


def _for_platform(
    request: Request, app: App, state_or_ticket: str, respond: Callable[[list[str]], Response]
) -> Response:
    with app.database.reading() as session:
        registration = launches.registration_in(session, state_or_ticket)
    origins = registration.origins if registration else []
    try:
        return respond(origins)
    except Refusal as refusal:
        return turned_away(request, origins, refusal)


def _choices(request: Request, app: App, origins: list[str], ticket: str) -> Response:
    choices = choosing.choices(app.database, ticket)
    return framed(
        request, origins, "lti/choose.html", choices=choices, ticket=ticket, by_topic=by_topic
    )


def _carrying(request: Request, app: App, ticket: str) -> Response:
    """On to a page that gets the session's cookie, which a post from another site does not."""
    response = redirect(path := f"/lti/launches/{digest_of(ticket)[:16]}")
    seconds = int(launches.LIFETIME.total_seconds())
    secure = is_over_tls(request, app)
    response.set_cookie(_TICKET, ticket, seconds, path=path, secure=secure, httponly=True)
    return response


def _arrive(
    request: Request,
    app: App,
    visitor: Visitor,
    ticket: str,
    refusal: Refusal | None = None,
    *,
    may_relink: bool = True,
) -> Response:
    try:
        outcome = arriving.arrive(app.database, ticket, visitor, may_relink=may_relink)
    except Refusal as reason:
        return turned_away(request, [], reason)
    if not isinstance(outcome, arriving.Arrived):
        values = {"question": outcome, "zones": time_zones(), "by_topic": by_topic}
        return render(request, _QUESTIONS[type(outcome)], refusal, **values)
    response = start_session(request, app, outcome.account, outcome.path)
    response.delete_cookie(_TICKET, path=request.url.path)
    return response
