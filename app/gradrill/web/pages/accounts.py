from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from limits import parse

from gradrill.accounts import service
from gradrill.accounts.login import log_in
from gradrill.accounts.models import Account
from gradrill.accounts.resets import email_reset
from gradrill.base.errors import Forbidden, Invalid, Refusal, Unauthenticated
from gradrill.reports.erasing import erase
from gradrill.web.browsers import address, local, new_password, start_session
from gradrill.web.callers import SESSION_COOKIE, Instructor, User, Visitor
from gradrill.web.context import App, Context
from gradrill.web.lanes import LOGGING_IN
from gradrill.web.rendering import redirect, render

router = APIRouter()

Field = Annotated[str, Form()]
_RESETS_BY_ACCOUNT = parse("5 per 10 minutes")
_RESETS_BY_ADDRESS = parse("300 per 10 minutes")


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
        if not app.settings.open_signup:
            raise Forbidden(
                "Sign-up is closed here. Ask your instructor for a link to your course."
            )
        password_hash = new_password(request, app, password)
        with app.database.writing() as session:
            account = service.create(session, email, "student", password_hash)
    except Refusal as refusal:
        return render(request, "signup.html", refusal, email=email, next=local(next))
    return start_session(request, app, account, next)


@router.get("/password")
def password_form(request: Request, token: str = "") -> Response:
    return render(request, "password.html", token=token)


@router.post("/password")
def set_password(request: Request, app: App, token: Field = "", password: Field = "") -> Response:
    try:
        password_hash = new_password(request, app, password)
        with app.database.writing() as session:
            account = service.set_password(session, token, password_hash)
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
        app.throttle.count(_RESETS_BY_ADDRESS, "password resets", address(request))
        app.throttle.count(_RESETS_BY_ACCOUNT, "password resets", service.normal_email(email))
    except Refusal as refusal:
        return render(request, "forgot.html", refusal, email=email)
    if app.settings.smtp_url:
        afterwards.add_task(email_reset, app.database, app.settings, email)
    return render(request, "forgot.html", sent=True)


@router.post("/logout")
def logout(request: Request, app: App) -> Response:
    with app.database.writing() as session:
        service.end_session(session, request.cookies.get(SESSION_COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/account")
def account_page(request: Request, app: App, account: User) -> Response:
    return _account_page(request, app, account)


@router.post("/account/tokens")
def create_token(request: Request, app: App, account: User, label: Field = "") -> Response:
    with app.database.writing() as session:
        _, secret = service.issue(session, account, "api", label[:100])
    return _account_page(request, app, account, secret=secret)


@router.post("/account/tokens/{id}/revoke")
def revoke_token(app: App, account: User, id: str) -> Response:
    with app.database.writing() as session:
        service.revoke(session, account, id)
    return redirect("/account")


@router.post("/account/instructors")
def make_instructor(request: Request, app: App, account: Instructor, email: Field = "") -> Response:
    try:
        with app.database.writing() as session:
            promoted = service.make_instructor(session, email)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    return _account_page(request, app, account, promoted=promoted.email)


@router.post("/account/password")
def change_password(
    request: Request, app: App, account: User, current: Field = "", password: Field = ""
) -> Response:
    try:
        _confirm(request, app, account, current)
        password_hash = new_password(request, app, password)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    with app.database.writing() as session:
        service.replace_password(session, session.get_one(Account, account.id), password_hash)
    return start_session(request, app, account, "/account/changed")


@router.get("/account/changed")
def password_changed(request: Request, app: App, account: User) -> Response:
    return _account_page(request, app, account, news="Your password is changed.")


@router.post("/account/delete")
def delete_account(request: Request, app: App, account: User, current: Field = "") -> Response:
    try:
        _confirm(request, app, account, current)
        with app.database.writing() as session:
            erase(session, account)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _confirm(request: Request, app: Context, account: Account, password: str) -> None:
    """Someone at an unattended browser must not be able to take the account, or destroy it."""
    try:
        log_in(app.database, app.throttle, account.email, password, address(request))
    except Unauthenticated:
        raise Invalid("That is not your current password.") from None


def _account_page(
    request: Request, app: Context, account: Account, refusal: Refusal | None = None, **news: str
) -> Response:
    with app.database.reading() as session:
        tokens = service.api_tokens(session, account)
    return render(request, "account.html", refusal, tokens=tokens, **news)
