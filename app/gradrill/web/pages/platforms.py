from fastapi import APIRouter, Depends, Response

from gradrill.base.errors import Refusal
from gradrill.base.fields import Shown, validated
from gradrill.lms import platforms, registering
from gradrill.lms.schemas import PlatformIn, RegistrationIn
from gradrill.web.dependencies import Posted, Site, administrator, filled
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting

router = APIRouter(prefix="/admin/platforms", dependencies=[Depends(administrator)])

_FIELDS = {
    "client_id": Shown("client ID"),
    "authorisation_url": Shown("authorisation URL"),
    "token_url": Shown("access token URL"),
    "keys_url": Shown("key set URL"),
}


@router.get("")
def platforms_page(visit: Visiting) -> Response:
    with visit.database.reading() as session:
        return visit.render(
            "lti/platforms.html", platforms=platforms.listed(session, visit.account)
        )


@router.post("")
def add_platform(visit: Visiting, form: Posted) -> Response:
    try:
        id = platforms.add(visit.database, visit.account, validated(PlatformIn, filled(form)))
    except Refusal as refusal:
        return platforms_page(visit.showing(refusal))
    return redirect(f"/admin/platforms/{id}")


@router.get("/{id}")
def platform_page(visit: Visiting, site: Site, id: str) -> Response:
    with visit.database.reading() as session:
        platform = platforms.platform_for(session, visit.account, id)
        return visit.render("lti/platform.html", platform=platform, site=site)


@router.post("/{id}")
def change_platform(visit: Visiting, site: Site, id: str, form: Posted) -> Response:
    database, account, given = visit.database, visit.account, filled(form)
    registration = given.pop("registration", "")
    try:
        match given.pop("do", ""):
            case "invite":
                link = registering.invite(site, database, account, id)
                return platform_page(visit.showing(link=link), site, id)
            case "register":
                platforms.register(database, account, id, validated(RegistrationIn, given, _FIELDS))
            case "unregister":
                platforms.unregister(database, account, id, registration)
            case "remove":
                platforms.remove(database, account, id)
                return redirect("/admin/platforms")
            case _:
                platforms.change(database, account, id, validated(PlatformIn, given))
    except Refusal as refusal:
        return platform_page(visit.showing(refusal), site, id)
    return platform_page(visit.showing(saved=True), site, id)
