"""The page behind a join link or an invitation. Opening it changes nothing, as mail scanners do."""

from fastapi import APIRouter, Request, Response

from gradrill.accounts import passwords
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.courses.schemas import JoinIn
from gradrill.web.browsers import address, door, start_session
from gradrill.web.dependencies import App, Posted, Visitor, filled
from gradrill.web.rendering import redirect
from gradrill.work.enrolment import joining

router = APIRouter(prefix="/join/{code}")


@router.get("")
def welcome_page(request: Request, app: App, _: Visitor, code: str) -> Response:
    return _welcome(request, app, code, {})


@router.post("")
def join_course(request: Request, app: App, account: Visitor, code: str, form: Posted) -> Response:
    typed = filled(form)
    try:
        name = validated(JoinIn, {"link": code, "name": typed.get("name")}).name or ""
        if account:
            return redirect(f"/courses/{joining.join(app.database, account, code, name)}")
        passwords.require_on(app.settings)
        credentials = typed.get("email", ""), str(form.get("password", "")), address(request)
        account, course_id = joining.sign_up_and_join(app, code, name, *credentials)
    except Refusal as refusal:
        return _welcome(request, app, code, typed, refusal)
    return start_session(request, app, account, f"/courses/{course_id}")


def _welcome(
    request: Request, app: App, code: str, typed: dict[str, str], refusal: Refusal | None = None
) -> Response:
    with app.database.reading() as session:
        welcome = joining.welcome(session, code)
        return door(request, app, "courses/join.html", refusal, welcome=welcome, typed=typed)
