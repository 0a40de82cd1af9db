"""The administrator's list of platforms, and their registrations."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from gradrill.accounts.models import Account
from gradrill.accounts.permissions import require
from gradrill.base.database import Database
from gradrill.base.errors import Conflict, NotFound
from gradrill.lms.models import Connection, Platform, Registration
from gradrill.lms.schemas import PlatformIn, RegistrationIn


def listed(session: Session, account: Account) -> Sequence[Platform]:
    require(account, "run the site")
    return session.scalars(select(Platform).order_by(Platform.name)).all()


def platform_for(session: Session, account: Account, id: str) -> Platform:
    require(account, "run the site")
    if not (platform := session.get(Platform, id)):
        raise NotFound("There is no platform with that id.")
    return platform


def add(database: Database, account: Account, given: PlatformIn) -> str:
    require(account, "run the site")
    with database.writing() as session:
        session.add(platform := Platform(**dict(given)))
        session.flush()
        return platform.id


def change(database: Database, account: Account, id: str, given: PlatformIn) -> None:
    with database.writing() as session:
        platform = platform_for(session, account, id)
        for name, value in given:
            setattr(platform, name, value)


def remove(database: Database, account: Account, id: str) -> None:
    with database.writing() as session:
        platform = platform_for(session, account, id)
        if connection := session.scalar(select(Connection).filter_by(platform_id=id).limit(1)):
            raise Conflict(
                f"“{connection.course.title}” is connected to it, and its students would lose "
                "their way in for good. To stop its launches, remove its registrations."
            )
        session.delete(platform)


def register(database: Database, account: Account, id: str, given: RegistrationIn) -> None:
    with database.writing() as session:
        keep(session, platform_for(session, account, id), given)


def keep(session: Session, platform: Platform, given: RegistrationIn) -> None:
    """The details of a client id that it has already are replaced."""
    same = select(Registration).filter_by(issuer=given.issuer, client_id=given.client_id)
    if (holder := session.scalar(same)) and holder.platform is not platform:
        raise Conflict(f"That client ID is registered already, for {holder.platform.name}.")
    known = {registration.client_id: registration for registration in platform.registrations}
    registration = known.pop(given.client_id, None) or Registration()
    # Two issuers may each have a subject 1, who are not the same person.
    if issuers := {other.issuer for other in known.values()} - {given.issuer}:
        raise Conflict(f"Its issuer is {min(issuers)}. Add another platform for any other.")
    for name, value in given:
        setattr(registration, name, value)
    registration.paused_until = None
    if not registration.id:
        platform.registrations.append(registration)


def unregister(database: Database, account: Account, id: str, registration_id: str) -> None:
    with database.writing() as session:
        platform = platform_for(session, account, id)
        registration = session.get(Registration, registration_id)
        if not registration or registration.platform is not platform:
            raise NotFound("This platform has no registration with that id.")
        platform.registrations.remove(registration)
