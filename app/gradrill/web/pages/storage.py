from typing import Annotated

from fastapi import APIRouter, Form, Response

from gradrill.accounts import quota
from gradrill.base.errors import Refusal
from gradrill.base.sizes import MB
from gradrill.catalogue import files as problem_files
from gradrill.reports import erasing
from gradrill.web.dependencies import Box
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting
from gradrill.work.attempts import uploads

router = APIRouter()

Days = Annotated[int, Form(ge=0, le=36_500)]


@router.get("/account/storage")
def storage_page(visit: Visiting) -> Response:
    with visit.database.reading() as session:
        text, files = (kind.used(session, visit.account.id) for kind in (quota, uploads))
        in_problems = problem_files.used(session, visit.account.id)
    stores = [
        ("Questions, answers and feedback", text / MB, quota.MAX_BYTES // MB),
        ("Attachments", files / MB, uploads.MAX_ACCOUNT_BYTES // MB),
    ]
    if in_problems:
        stores.append(("Your problems' files", in_problems / MB, quota.MAX_FILE_BYTES // MB))
    return visit.render("storage.html", stores=stores, ways_in=visit.ways_in)


@router.post("/account/storage")
def make_room(visit: Visiting, days: Days = 365, current: Box = "") -> Response:
    try:
        erasing.make_room(visit.app, visit.account, days, visit.proof(current))
    except Refusal as refusal:
        return storage_page(visit.showing(refusal))
    return redirect("/account/storage")
