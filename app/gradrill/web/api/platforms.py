from fastapi import APIRouter, Depends

from gradrill.lms import platforms, registering
from gradrill.lms.schemas import (
    PlatformIn,
    PlatformOut,
    RegistrationIn,
    RegistrationLink,
)
from gradrill.web.dependencies import App, Paged, Site, User, administrator

router = APIRouter(
    prefix="/admin/platforms", tags=["Learning platforms"], dependencies=[Depends(administrator)]
)


@router.get("")
def list_platforms(app: App, account: User, page: Paged) -> list[PlatformOut]:
    with app.database.reading() as session:
        return list(map(PlatformOut.model_validate, page.among(platforms.listed(session, account))))


@router.post("", status_code=201)
def create_platform(app: App, account: User, body: PlatformIn) -> PlatformOut:
    """Nothing can be launched from it until it has a registration."""
    return _described(app, account, platforms.add(app.database, account, body))


@router.put("/{id}")
def replace_platform(app: App, account: User, id: str, body: PlatformIn) -> PlatformOut:
    platforms.change(app.database, account, id, body)
    return _described(app, account, id)


@router.delete("/{id}", status_code=204)
def delete_platform(app: App, account: User, id: str) -> None:
    """Only one to which no course is connected."""
    platforms.remove(app.database, account, id)


@router.post("/{id}/registrations")
def register_by_hand(app: App, account: User, id: str, body: RegistrationIn) -> PlatformOut:
    """The details of a client id that it has already are replaced."""
    platforms.register(app.database, account, id, body)
    return _described(app, account, id)


@router.delete("/{id}/registrations/{registration}", status_code=204)
def delete_registration(app: App, account: User, id: str, registration: str) -> None:
    platforms.unregister(app.database, account, id, registration)


@router.post("/{id}/link")
def make_registration_link(site: Site, app: App, account: User, id: str) -> RegistrationLink:
    return RegistrationLink(url=registering.invite(site, app.database, account, id))


def _described(app: App, account: User, id: str) -> PlatformOut:
    with app.database.reading() as session:
        return PlatformOut.model_validate(platforms.platform_for(session, account, id))
