"""A request for a page, from someone who has logged in.

A form that is refused shows its page again, by calling that page's own function:

    except Refusal as refusal:
        return settings_page(visit.showing(refusal), id)
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Self

from fastapi import Depends, Request, Response

from gradrill.accounts import login
from gradrill.accounts.models import Account
from gradrill.base.database import Database
from gradrill.base.errors import Refusal
from gradrill.web.browsers import address
from gradrill.web.dependencies import SESSION_COOKIE, User
from gradrill.web.rendering import render
from gradrill.work.context import WorkContext


@dataclass(frozen=True)
class Visit:
    request: Request
    app: WorkContext
    account: Account
    refusal: Refusal | None = None
    outcome: dict[str, object] = field(default_factory=dict)

    @property
    def database(self) -> Database:
        return self.app.database

    @property
    def ways_in(self) -> login.WaysIn:
        return login.ways_in(self.app, self.account, self.request.cookies.get(SESSION_COOKIE, ""))

    def proof(self, password: str) -> login.Proof:
        secret = self.request.cookies.get(SESSION_COOKIE, "")
        return login.Proof(password, secret, address(self.request))

    def showing(self, refusal: Refusal | None = None, /, **outcome: object) -> Self:
        """With what came of a form. The template gets `outcome` in place of the page's values."""
        return replace(self, refusal=refusal, outcome=outcome)

    def render(self, template: str, /, **values: object) -> Response:
        return render(self.request, template, self.refusal, **values | self.outcome)


async def _visit(request: Request, account: User) -> Visit:
    return Visit(request, request.app.state.context, account)


Visiting = Annotated[Visit, Depends(_visit)]
