from fastapi import APIRouter, BackgroundTasks, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts import directory, providers, resets, tokens
from gradrill.accounts.login import log_in
from gradrill.base.errors import Refusal
from gradrill.reports import erasing
from gradrill.web.browsers import address, door, end_session, local, start_session
from gradrill.web.dependencies import SESSION_COOKIE, App, Box, User, Visitor
from gradrill.web.lanes import LOGGING_IN
from gradrill.web.rendering import redirect, render
from gradrill.web.visits import Visiting

router = APIRouter()


@router.get("/login")
def login_form(request: Request, app: App, account: Visitor, next: str = "/") -> Response:
    return redirect(local(next)) if account else door(request, app, "login.html", next=local(next))


@router.post("/login")
async def login(
    request: Request, app: App, email: Box = "", password: Box = "", next: Box = "/"
) -> Response:
    try:
        account = await LOGGING_IN.run(log_in, app, email, password, address(request))
    except Refusal as refusal:
        typed = {"email": email, "next": local(next)}
        return await run_in_threadpool(door, request, app, "login.html", refusal, **typed)
    return await run_in_threadpool(start_session, request, app, account, next)


@router.get("/signup")
def signup_form(request: Request, app: App, account: Visitor, next: str = "/") -> Response:
    page = "signup.html" if app.settings.passwords else "login.html"
    return redirect(local(next)) if account else door(request, app, page, next=local(next))


@router.post("/signup")
def signup(
    request: Request, app: App, email: Box = "", password: Box = "", next: Box = "/"
) -> Response:
    try:
        account = directory.sign_up(app, email, password, address(request))
    except Refusal as refusal:
        return door(request, app, "signup.html", refusal, email=email, next=local(next))
    return start_session(request, app, account, next)


@router.get("/password")
def password_form(request: Request, token: str = "") -> Response:
    return render(request, "password.html", token=token)


@router.post("/password")
def set_password(request: Request, app: App, token: Box = "", password: Box = "") -> Response:
    try:
        account = resets.set_password(app, token, password, address(request))
    except Refusal as refusal:
        return render(request, "password.html", refusal, token=token)
    return start_session(request, app, account, "/" if app.settings.passwords else "/account")


@router.get("/forgot")
def forgot_form(request: Request, _: Visitor) -> Response:
    return render(request, "forgot.html")


@router.post("/forgot")
def ask_for_reset(
    request: Request, app: App, afterwards: BackgroundTasks, email: Box = ""
) -> Response:
    """Answers the same, and as quickly, whether or not there is such an account."""
    try:
        resets.count_request(app.throttle, email, address(request))
    except Refusal as refusal:
        return render(request, "forgot.html", refusal, email=email)
    if app.settings.smtp_url:
        afterwards.add_task(resets.email_reset, app.database, app.settings, email)
    return render(request, "forgot.html", sent=True)


@router.post("/logout")
def logout(request: Request, app: App) -> Response:
    tokens.log_out(app.database, request.cookies.get(SESSION_COOKIE, ""))
    return end_session()


@router.get("/account")
def account_page(visit: Visiting) -> Response:
    with visit.database.reading() as session:
        own, offered = tokens.api_tokens(session, visit.account), providers.registered(session)
    return visit.render("account.html", tokens=own, providers=offered, ways_in=visit.ways_in)


@router.post("/account/tokens")
def create_token(visit: Visiting, label: Box = "") -> Response:
    _, secret = tokens.create(visit.database, visit.account, "api", label[:100])
    return account_page(visit.showing(secret=secret))


@router.post("/account/tokens/{id}/revoke")
def revoke_token(app: App, account: User, id: str) -> Response:
    tokens.revoke(app.database, account, id)
    return redirect("/account")


@router.post("/account/instructors")
def make_instructor(visit: Visiting, email: Box = "", id: Box = "") -> Response:
    try:
        promoted = directory.appoint_instructor(visit.database, visit.account, email, id.strip())
    except Refusal as refusal:
        return account_page(visit.showing(refusal))
    return account_page(visit.showing(promoted=promoted.label))


@router.post("/account/password")
def change_password(visit: Visiting, current: Box = "", password: Box = "") -> Response:
    try:
        resets.change_password(visit.app, visit.account, visit.proof(current), password)
    except Refusal as refusal:
        return account_page(visit.showing(refusal))
    return start_session(visit.request, visit.app, visit.account, "/account/changed")


@router.get("/account/changed")
def password_changed(visit: Visiting) -> Response:
    news = "Your password is changed. Your other log-ins and your API tokens no longer work."
    return account_page(visit.showing(news=news))


@router.post("/account/delete")
def delete_account(visit: Visiting, current: Box = "") -> Response:
    try:
        erasing.delete_account(visit.app, visit.account, visit.proof(current))
    except Refusal as refusal:
        return account_page(visit.showing(refusal))
    return end_session()
