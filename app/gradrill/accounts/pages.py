import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from limits import parse

from gradrill.accounts import passwords, personal, service
from gradrill.accounts.callers import SESSION_COOKIE, Instructor, User, Visitor
from gradrill.accounts.login import log_in
from gradrill.accounts.models import Account
from gradrill.errors import Invalid, Refusal, Unauthenticated
from gradrill.web.context import App, Context
from gradrill.web.rendering import redirect, render

router = APIRouter()

Field = Annotated[str, Form()]
_NEW_PASSWORDS = parse("1000 per 10 minutes")  # a whole class can share one address


@router.get("/login")
def login_form(request: Request, account: Visitor, next: str = "/") -> Response:
    return redirect(_local(next)) if account else render(request, "login.html", next=next)


@router.post("/login")
def login(
    request: Request, app: App, email: Field = "", password: Field = "", next: Field = "/"
) -> Response:
    try:
        account = log_in(app.database, app.throttle, email, password, _address(request))
    except Refusal as refusal:
        return render(request, "login.html", refusal, email=email, next=next)
    return _start_session(request, app, account, next)


@router.get("/signup")
def signup_form(request: Request, account: Visitor, next: str = "/") -> Response:
    return redirect(_local(next)) if account else render(request, "signup.html", next=next)


@router.post("/signup")
def signup(
    request: Request, app: App, email: Field = "", password: Field = "", next: Field = "/"
) -> Response:
    try:
        password_hash = _new_password(request, app, password)
        with app.database.writing() as session:
            account = service.create(session, email, "student", password_hash)
    except Refusal as refusal:
        return render(request, "signup.html", refusal, email=email, next=next)
    return _start_session(request, app, account, next)


@router.get("/password")
def password_form(request: Request, token: str = "") -> Response:
    return render(request, "password.html", token=token)


@router.post("/password")
def set_password(request: Request, app: App, token: Field = "", password: Field = "") -> Response:
    try:
        password_hash = _new_password(request, app, password)
        with app.database.writing() as session:
            account = service.set_password(session, token, password_hash)
    except Refusal as refusal:
        return render(request, "password.html", refusal, token=token)
    return _start_session(request, app, account, "/")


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
        password_hash = _new_password(request, app, password)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    with app.database.writing() as session:
        service.replace_password(session, session.get_one(Account, account.id), password_hash)
    return _start_session(request, app, account, "/account/changed")


@router.get("/account/changed")
def password_changed(request: Request, app: App, account: User) -> Response:
    return _account_page(request, app, account, news="Your password is changed.")


@router.post("/account/delete")
def delete_account(request: Request, app: App, account: User, current: Field = "") -> Response:
    try:
        _confirm(request, app, account, current)
    except Refusal as refusal:
        return _account_page(request, app, account, refusal)
    with app.database.writing() as session:
        personal.erase(session, account)
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _confirm(request: Request, app: Context, account: Account, password: str) -> None:
    """Someone at an unattended browser must not be able to take the account, or destroy it."""
    try:
        log_in(app.database, app.throttle, account.email, password, _address(request))
    except Unauthenticated:
        raise Invalid("That is not your current password.") from None


def _account_page(
    request: Request, app: Context, account: Account, refusal: Refusal | None = None, **news: str
) -> Response:
    with app.database.reading() as session:
        tokens = service.api_tokens(session, account)
    return render(request, "account.html", refusal, tokens=tokens, **news)


def _new_password(request: Request, app: Context, password: str) -> str:
    app.throttle.count(_NEW_PASSWORDS, "sign-ups", _address(request))
    return passwords.hashed(password)


def _start_session(request: Request, app: Context, account: Account, next: str) -> Response:
    with app.database.writing() as session:
        _, secret = service.issue(session, account, "session")
    response = redirect(_local(next))
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(service.LIFETIMES["session"].total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="lax",
    )
    return response


def _local(path: str) -> str:
    """A link to our log-in page must not be able to send anyone to another site."""
    return path if re.fullmatch(r"(/[\w-]+)+", path) else "/"


def _address(request: Request) -> str:
    return request.client.host if request.client else ""
