from fastapi import APIRouter, Response

from gradrill.base.errors import Refusal
from gradrill.courses import members
from gradrill.lms import oversight
from gradrill.web.dependencies import Box, Tick
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting

router = APIRouter(prefix="/courses/{id}/platform")


@router.get("")
def connection_page(visit: Visiting, id: str) -> Response:
    with visit.database.reading() as session:
        viewer = members.place_in(session, visit.account, id, "mark")
        connection = oversight.described(session, visit.account, id)
        return visit.render(
            "lti/connection.html", viewer=viewer, course=viewer.course, connection=connection
        )


@router.post("")
def change_connection(
    visit: Visiting, id: str, column: Box = "", everything: Tick = False, disconnect: Tick = False
) -> Response:
    try:
        if disconnect:
            oversight.disconnect(visit.database, visit.account, id)
        elif column:
            oversight.send_again(visit.database, visit.account, id, column, everything=everything)
        else:
            oversight.read_again(visit.database, visit.account, id)
    except Refusal as refusal:
        return connection_page(visit.showing(refusal), id)
    return redirect(f"/courses/{id}/platform")
