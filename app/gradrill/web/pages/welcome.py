"""The page behind a join link or an invitation. Opening it changes nothing, as mail scanners do."""

from fastapi import APIRouter, Request, Response

from gradrill.accounts import service as accounts
from gradrill.base.errors import Refusal
from gradrill.courses.rosters.schemas import JoinIn
from gradrill.web.browsers import new_password, start_session
from gradrill.web.callers import Visitor
from gradrill.web.context import App, Context
from gradrill.web.forms import Posted, filled, validated
from gradrill.web.rendering import redirect, render
from gradrill.work.enrolment import joining

router = APIRouter(prefix="/join/{code}")


@router.get("")
def welcome_page(request: Request, app: App, _: Visitor, code: str) -> Response:
    return _welcome(request, app, code, {})


@router.post("")
def join_from_page(
    request: Request, app: App, account: Visitor, code: str, form: Posted
) -> Response:
    """A link lets its holder make an account, even where sign-up is closed."""
    typed = filled(form)
    try:
        name = validated(JoinIn, {"link": code, "name": typed.get("name")}).name or ""
        password = None if account else new_password(request, app, str(form.get("password", "")))
        with app.database.writing() as session:
            joining.welcome(session, code)
            joiner = account or accounts.create(
                session, typed.get("email", ""), "student", password
            )
            path = f"/courses/{joining.join(session, joiner, code, name).course_id}"
    except Refusal as refusal:
        return _welcome(request, app, code, typed, refusal)
    return redirect(path) if account else start_session(request, app, joiner, path)


def _welcome(
    request: Request, app: Context, code: str, typed: dict[str, str], refusal: Refusal | None = None
) -> Response:
    with app.database.reading() as session:
        welcome = joining.welcome(session, code)
        return render(request, "courses/join.html", refusal, welcome=welcome, typed=typed)
