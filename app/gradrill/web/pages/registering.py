"""The page that a platform opens to register itself."""

from fastapi import APIRouter, Request, Response

from gradrill.base.errors import Invalid, Refusal
from gradrill.lms import registering
from gradrill.web.dependencies import App, Box, Site
from gradrill.web.framing import framed, turned_away

router = APIRouter()


@router.get("/lti/register/{code}")
def registration_page(
    request: Request,
    app: App,
    code: str,
    openid_configuration: str = "",
    registration_token: str = "",
) -> Response:
    origins = []
    try:
        with app.database.reading() as session:
            origins = (platform := registering.invited_by(session, code)).addresses
        if not openid_configuration:
            raise Invalid(
                "Paste this link into your platform's dynamic registration, which opens it."
            )
    except Refusal as refusal:
        return turned_away(request, origins, refusal)
    values = {"platform": platform, "url": openid_configuration, "token": registration_token}
    return framed(request, origins, "lti/register.html", **values)


@router.post("/lti/register/{code}")
def register_dynamically(
    request: Request, site: Site, app: App, code: str, url: Box = "", token: Box = ""
) -> Response:
    origins = []
    try:
        with app.database.reading() as session:
            origins = (platform := registering.invited_by(session, code)).addresses
        registering.register(site, app.database, code, url, token)
    except Refusal as refusal:
        return turned_away(request, origins, refusal)
    return framed(request, origins, "lti/register.html", platform=platform, is_done=True)
