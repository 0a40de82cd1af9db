"""Leaving for a provider, and coming back."""

import logging

from fastapi import APIRouter, Request, Response

from gradrill.accounts import openid, sign_on
from gradrill.accounts.models import Account
from gradrill.accounts.openid import Trip
from gradrill.base.errors import Invalid, Refusal, Unauthenticated
from gradrill.web.browsers import address, door, is_over_tls, local, start_session
from gradrill.web.dependencies import App, Box, Site, User, Visitor
from gradrill.web.lanes import LOGGING_IN, Lane
from gradrill.web.pages.accounts import account_page
from gradrill.web.rendering import redirect, render
from gradrill.web.visits import Visiting

router = APIRouter()

# A provider that is slow to answer holds none of the threads that save drafts.
_ARRIVALS = Lane("arrivals", 16)
_COOKIE_PATH = "/sso"

log = logging.getLogger(__name__)


@router.get("/sso/{provider}/login")
def log_in_with(
    request: Request, app: App, site: Site, _: Visitor, provider: str, next: str = "/"
) -> Response:
    try:
        departure = sign_on.depart(app, provider, site, local(next), address(request))
    except Refusal as refusal:
        return _failure(request, app, refusal, local(next))
    return _with_cookie(redirect(departure.url), request, app, departure.trip)


@router.get("/sso/{provider}/confirm")
def confirm_with(
    request: Request, app: App, site: Site, account: User, provider: str, next: str = "/account"
) -> Response:
    back, where = local(next), address(request)
    departure = sign_on.depart(app, provider, site, back, where, "confirm", account)
    return _with_cookie(redirect(departure.url), request, app, departure.trip)


@router.post("/account/identities")
def connect(visit: Visiting, site: Site, provider: Box = "", current: Box = "") -> Response:
    """A page sends them on, since a browser will not let our forms lead to another site."""
    try:
        proof = visit.proof(current)
        departure = sign_on.depart_to_connect(visit.app, visit.account, proof, provider, site)
    except Refusal as refusal:
        return account_page(visit.showing(refusal))
    page = visit.render("sso/leaving.html", departure=departure)
    return _with_cookie(page, visit.request, visit.app, departure.trip)


@router.post("/account/identities/delete")
def disconnect(visit: Visiting, identity: Box = "", current: Box = "") -> Response:
    try:
        sign_on.disconnect(visit.app, visit.account, visit.proof(current), identity)
    except Refusal as refusal:
        return account_page(visit.showing(refusal))
    return redirect("/account")


@router.get(openid.CALLBACK)
async def come_back(
    request: Request, app: App, site: Site, account: Visitor, state: str = ""
) -> Response:
    return await _ARRIVALS.run(_arrive, request, app, _trip(request, site, state), account)


def _arrive(request: Request, app: App, trip: Trip, account: Account | None) -> Response:
    next = "/"
    try:
        sign_in = sign_on.spend(app, trip)
        next = sign_in.next
        arrival = sign_on.arrive(app, trip, sign_in, request.query_params, account)
    except Refusal as refusal:
        log.warning("Single sign-on was refused: %s", refusal)
        return _failure(request, app, refusal, next)
    if not arrival:
        response = redirect(f"/sso/choose?state={trip.state}")
        return _with_cookie(response, request, app, trip)
    return _let_in(request, app, trip, arrival)


@router.get("/sso/choose")
def choice_page(request: Request, app: App, site: Site, _: Visitor, state: str = "") -> Response:
    return _choice(request, app, _trip(request, site, state))


@router.post("/sso/choose")
async def choose(
    request: Request, app: App, site: Site, state: Box = "", password: Box = "", new: Box = ""
) -> Response:
    trip = _trip(request, site, state)

    def act() -> Response:
        try:
            if new:
                arrival = sign_on.choose_new(app, trip)
            else:
                arrival = sign_on.choose_existing(app, trip, password, address(request))
        except Unauthenticated:
            return _choice(request, app, trip, Invalid("That is not that account's password."))
        except Refusal as refusal:
            return _choice(request, app, trip, refusal)
        return _let_in(request, app, trip, arrival)

    return await LOGGING_IN.run(act)


def _choice(request: Request, app: App, trip: Trip, refusal: Refusal | None = None) -> Response:
    try:
        choice = sign_on.choice(app, trip)
    except Refusal as gone:
        return _failure(request, app, gone, "/")
    return render(request, "sso/choose.html", refusal, choice=choice, state=trip.state)


def _failure(request: Request, app: App, refusal: Refusal, next: str) -> Response:
    request.state.sent = None  # there is no form to fill in again
    return door(request, app, "sso/failed.html", refusal, next=next)


def _let_in(request: Request, app: App, trip: Trip, arrival: sign_on.Arrival) -> Response:
    response = start_session(
        request, app, arrival.account, arrival.next, is_remembered=arrival.is_remembered
    )
    response.delete_cookie(_cookie(trip.state), _COOKIE_PATH)
    return response


def _cookie(state: str) -> str:
    """One for each trip, so that two tabs can log in at once."""
    return f"gradrill_sso_{state}"


def _trip(request: Request, site: str, state: str) -> Trip:
    return Trip(request.cookies.get(_cookie(state), ""), site)


def _with_cookie(response: Response, request: Request, app: App, trip: Trip) -> Response:
    response.set_cookie(
        _cookie(trip.state),
        trip.secret,
        max_age=sign_on.LIFETIME.seconds,
        path=_COOKIE_PATH,
        secure=is_over_tls(request, app),
        httponly=True,
        samesite="lax",
    )
    return response
