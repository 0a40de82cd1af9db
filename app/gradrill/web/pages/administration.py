from dataclasses import asdict, dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Response

from gradrill.accounts import openid, people, providers
from gradrill.accounts.permissions import Role
from gradrill.accounts.providers import ProviderChange, ProviderIn
from gradrill.base.errors import Refusal
from gradrill.base.fields import validated
from gradrill.reports import health
from gradrill.web.dependencies import Posted, Site, administrator, filled
from gradrill.web.rendering import redirect
from gradrill.web.visits import Visiting

router = APIRouter(prefix="/admin", dependencies=[Depends(administrator)])

_LISTED = 50


@dataclass(frozen=True)
class View:
    """Which people are listed. Their forms come back to it."""

    search: Annotated[str, Query(max_length=300)] = ""
    only: Role | Literal[""] = ""
    page: Annotated[int, Query(ge=1, le=10**6)] = 1

    def query(self, **changes: object) -> str:
        return urlencode(asdict(self) | changes)


Viewing = Annotated[View, Depends()]


@router.get("")
def administration_page(visit: Visiting) -> Response:
    return visit.render("admin/health.html", health=health.of_the_site(visit.app, visit.account))


@router.get("/people")
def people_page(visit: Visiting, view: Viewing) -> Response:
    query = people.matching(visit.account, view.search, view.only or None)
    with visit.database.reading() as session:
        found = session.scalars(query.offset(_LISTED * (view.page - 1)).limit(_LISTED + 1)).all()
        listed = people.described(session, found[:_LISTED])
    return visit.render("admin/people.html", people=listed, has_more=found[_LISTED:], view=view)


@router.post("/people/{id}")
def set_role(visit: Visiting, view: Viewing, id: str, role: Annotated[Role, Form()]) -> Response:
    try:
        people.set_role(visit.database, visit.account, id, role)
    except Refusal as refusal:
        return people_page(visit.showing(refusal), view)
    if id == visit.account.id and role != "administrator":
        return redirect("/account")
    return redirect(f"/admin/people?{view.query(done='saved')}")


@router.post("/people/{id}/logout")
def log_out(visit: Visiting, view: Viewing, id: str) -> Response:
    people.log_out(visit.database, visit.account, id)
    return redirect(f"/admin/people?{view.query(done='logout')}")


@router.get("/providers")
def providers_page(visit: Visiting, site: Site) -> Response:
    with visit.database.reading() as session:
        registered = providers.registered(session)
    values = {"callback": site + openid.CALLBACK, "google": openid.GOOGLE}
    return visit.render("admin/providers.html", providers=registered, **values)


@router.post("/providers")
def register_provider(visit: Visiting, site: Site, form: Posted) -> Response:
    try:
        given = validated(ProviderIn, _typed(form))
        provider = providers.register(visit.database, visit.account, given)
    except Refusal as refusal:
        return providers_page(visit.showing(refusal), site)
    return redirect(f"/admin/providers?saved={provider.id}")


@router.post("/providers/{id}")
def change_provider(visit: Visiting, site: Site, id: str, form: Posted) -> Response:
    try:
        given = validated(ProviderChange, _typed(form))
        provider = providers.change(visit.database, visit.account, id, given)
    except Refusal as refusal:
        return providers_page(visit.showing(refusal, opened=id), site)
    return redirect(f"/admin/providers?saved={provider.id}")


@router.post("/providers/{id}/delete")
def remove_provider(visit: Visiting, site: Site, id: str) -> Response:
    try:
        providers.remove(visit.database, visit.account, id)
    except Refusal as refusal:
        return providers_page(visit.showing(refusal), site)
    return redirect("/admin/providers")


def _typed(form: Posted) -> dict[str, str]:
    """The secret's box is named as a password, so that no page shows it again."""
    typed = filled(form)
    return typed | {"client_secret": typed.get("client_password", "")}
