from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from gradrill.accounts import people, providers
from gradrill.accounts.people import PersonOut
from gradrill.accounts.permissions import Role
from gradrill.accounts.providers import ProviderChange, ProviderIn
from gradrill.base.fields import Out
from gradrill.reports import health
from gradrill.web.dependencies import Administrator, App, Paged

router = APIRouter(prefix="/admin", tags=["Administration"])


class RoleIn(BaseModel):
    role: Role


class ProviderOut(Out):
    id: str
    name: str
    issuer: str
    client_id: str
    domain: str


@router.get("/health")
def get_site_health(app: App, account: Administrator) -> health.Health:
    """Whether grading, mail and the sending of marks are working."""
    return health.of_the_site(app, account)


@router.get("/people")
def list_people(
    app: App,
    account: Administrator,
    page: Paged,
    search: Annotated[str, Query(max_length=300)] = "",
    role: Role | None = None,
) -> list[PersonOut]:
    with app.database.reading() as session:
        return people.described(session, page.of(session, people.matching(account, search, role)))


@router.patch("/people/{id}")
def set_site_role(app: App, account: Administrator, id: str, body: RoleIn) -> PersonOut:
    """The last administrator must stay one."""
    return people.set_role(app.database, account, id, body.role)


@router.delete("/people/{id}/tokens", status_code=204)
def log_out_everywhere(app: App, account: Administrator, id: str) -> None:
    """Ends all their sessions, and revokes their API tokens."""
    people.log_out(app.database, account, id)


@router.get("/providers")
def list_providers(app: App, _: Administrator) -> list[ProviderOut]:
    with app.database.reading() as session:
        return list(map(ProviderOut.model_validate, providers.registered(session)))


@router.post("/providers", status_code=201)
def register_provider(app: App, account: Administrator, body: ProviderIn) -> ProviderOut:
    """An OpenID Connect provider, at which the redirect address is this site's `/sso/callback`."""
    return ProviderOut.model_validate(providers.register(app.database, account, body))


@router.put("/providers/{id}")
def change_provider(app: App, account: Administrator, id: str, body: ProviderChange) -> ProviderOut:
    return ProviderOut.model_validate(providers.change(app.database, account, id, body))


@router.delete("/providers/{id}", status_code=204)
def remove_provider(app: App, account: Administrator, id: str) -> None:
    providers.remove(app.database, account, id)
