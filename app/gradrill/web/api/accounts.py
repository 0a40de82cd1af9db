from datetime import datetime

from fastapi import APIRouter, Response
from limits import parse
from pydantic import BaseModel, Field

from gradrill.accounts import service
from gradrill.accounts.models import Role
from gradrill.reports import personal_data as personal
from gradrill.web.callers import Instructor, User
from gradrill.web.context import App

router = APIRouter(tags=["Accounts"])


class AccountOut(BaseModel, from_attributes=True):
    email: str
    role: Role


class TokenIn(BaseModel):
    label: str = Field("", max_length=100)


class TokenOut(BaseModel, from_attributes=True):
    id: str
    label: str
    created_at: datetime


class NewToken(TokenOut):
    token: str = Field(description="Shown only this once.")


class InstructorIn(BaseModel):
    email: str = Field(max_length=254)


@router.get("/me")
def get_own_account(account: User) -> AccountOut:
    return AccountOut.model_validate(account)


@router.get("/me/data")
def download_own_data(app: App, account: User, response: Response) -> personal.PersonalData:
    """Everything that you have written, and every mark that you have been given."""
    app.throttle.count(parse("20 per 10 minutes"), "downloads", account.id)
    response.headers["Content-Disposition"] = 'attachment; filename="gradrill.json"'
    with app.database.reading() as session:
        return personal.gather(session, account)


@router.get("/tokens")
def list_tokens(app: App, account: User) -> list[TokenOut]:
    with app.database.reading() as session:
        return [TokenOut.model_validate(token) for token in service.api_tokens(session, account)]


@router.post("/tokens", status_code=201)
def create_token(app: App, account: User, body: TokenIn) -> NewToken:
    with app.database.writing() as session:
        token, secret = service.issue(session, account, "api", body.label)
    return NewToken(id=token.id, label=token.label, created_at=token.created_at, token=secret)


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(app: App, account: User, id: str) -> None:
    with app.database.writing() as session:
        service.revoke(session, account, id)


@router.post("/instructors")
def make_instructor(app: App, _: Instructor, body: InstructorIn) -> AccountOut:
    """Give an existing account the instructor role. Be sure whose it is: nobody checks emails."""
    with app.database.writing() as session:
        return AccountOut.model_validate(service.make_instructor(session, body.email))
