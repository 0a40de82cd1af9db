from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form, Request, Response
from fastapi.concurrency import run_in_threadpool

from gradrill.accounts import directory, resets, tokens
from gradrill.accounts.login import log_in
from gradrill.accounts.models import Account
from gradrill.accounts.resets import email_reset
from gradrill.base.errors import Refusal
from gradrill.reports import erasing
from gradrill.web.browsers import address, local, start_session
from gradrill.web.callers import SESSION_COOKIE, User, Visitor
from gradrill.web.context import App
from gradrill.web.lanes import LOGGING_IN
from gradrill.web.rendering import redirect, render

router = APIRouter()

Field = Annotated[str, Form()]


@router.get("/login")
def login_form(request: Request, account: Visitor, next: str = "/") -> Response:
    return redirect(local(next)) if account else render(request, "login.html", next=local(next))


@router.post("/login")
async def login(
    request: Request, app: App, email: Field = "", password: Field = "", next: Field = "/"
) -> Response:
    try:
        account = await LOGGING_IN.run(
            log_in, app.database, app.throttle, email, password, address(request)
        )
    except Refusal as refusal:
        return render(request, "login.html", refusal, email=email, next=local(next))
    return await run_in_threadpool(start_session, request, app, account, next)


@router.get("/signup")
def signup_form(request: Request, account: Visitor, next: str = "/") -> Response:
    return redirect(local(next)) if account else render(request, "signup.html", next=next)


@router.post("/signup")
def signup(
    request: Request, app: App, email: Field = "", password: Field = "", next: Field = "/"
) -> Response:
    try:
        account = directory.sign_up(app, email, password, address(request))
    except Refusal as refusal:
        return render(request, "signup.html", refusal, email=email, next=local(next))
    return start_session(request, app, account, next)


@router.get("/password")
def password_form(request: Request, token: str = "") -> Response:
    return render(request, "password.html", token=token)


@router.post("/password")
def set_password(request: Request, app: App, token: Field = "", password: Field = "") -> Response:
    try:
        account = resets.set_password(app, token, password, address(request))
    except Refusal as refusal:
        return render(request, "password.html", refusal, token=token)
    return start_session(request, app, account, "/")


@router.get("/forgot")
def forgot_form(request: Request, _: Visitor) -> Response:
    return render(request, "forgot.html")


@router.post("/forgot")
def ask_for_reset(
    request: Request, app: App, afterwards: BackgroundTasks, email: Field = ""
) -> Response:
    """Answers the same, and as quickly, whether or not there is such an account."""
    try:
        resets.count_request(app.throttle, email, address(request))
    except Refusal as refusal:
        return render(request, "forgot.html", refusal, email=email)
    if app.settings.smtp_url:
        afterwards.add_task(email_reset, app.database, app.settings, email)
    return render(request, "forgot.html", sent=True)


@router.post("/logout")
def logout(request: Request, app: App) -> Response:
    tokens.log_out(app.database, request.cookies.get(SESSION_COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/account")
def account_page(request: Request, app: App, account: User) -> Response:
    return _account_page(request, app, account)


@router.post("/account/tokens")
def create_token(request: Request, app: App, account: User, label: Field = "") -> Response:
    _, secret = tokens.create(app.database, account, "api", label[:100])
    return _account_page(request, app, account, secret=secret)


@router.post("/account/tokens/{id}/revoke")
def revoke_token(app: App, account: User, id: str) -> Response:
    tokens.revoke(app.database, account, id)
    return redirect("/account")


@router.post("/account/instructors")
def make_instructor(request: Request, app: App, account: User, email: Field = "") -> Response:
    try:
        promoted = directory.appoint_instructor(app.database, account, email)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    return _account_page(request, app, account, promoted=promoted.email)


@router.post("/account/password")
def change_password(
    request: Request, app: App, account: User, current: Field = "", password: Field = ""
) -> Response:
    try:
        resets.change_password(app, account, current, password, address(request))
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    return start_session(request, app, account, "/account/changed")


@router.get("/account/changed")
def password_changed(request: Request, app: App, account: User) -> Response:
    return _account_page(request, app, account, news="Your password is changed.")


@router.post("/account/delete")
def delete_account(request: Request, app: App, account: User, current: Field = "") -> Response:
    try:
        erasing.delete_account(app, account, current, address(request))
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _account_page(
    request: Request, app: App, account: Account, refusal: Refusal | None = None, **news: str
) -> Response:
    with app.database.reading() as session:
        own = tokens.api_tokens(session, account)
    return render(request, "account.html", refusal, tokens=own, **news)
