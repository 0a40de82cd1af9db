from fastapi import APIRouter

from gradrill.base.errors import NotFound
from gradrill.lms import oversight
from gradrill.lms.schemas import ConnectionOut, Resending
from gradrill.web.dependencies import App, User

router = APIRouter(prefix="/courses/{id}/platform", tags=["Learning platforms"])


@router.get("")
def get_connection(app: App, account: User, id: str) -> ConnectionOut:
    """Which marks have not arrived at the platform, and why."""
    with app.database.reading() as session:
        if not (connection := oversight.described(session, account, id)):
            raise NotFound("This course is not connected to a platform.")
        return connection


@router.delete("", status_code=204)
def disconnect_course(app: App, account: User, id: str) -> None:
    oversight.disconnect(app.database, account, id)


@router.post("/roster", status_code=204)
def read_platform_roster(app: App, account: User, id: str) -> None:
    """It is read within a few seconds."""
    oversight.read_again(app.database, account, id)


@router.post("/columns/{column}/resend", status_code=204)
def resend_marks(app: App, account: User, id: str, column: str, body: Resending) -> None:
    oversight.send_again(app.database, account, id, column, everything=body.everything)
