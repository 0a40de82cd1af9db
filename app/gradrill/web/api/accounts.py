from collections.abc import AsyncIterator, Iterator
from datetime import datetime

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from gradrill.accounts import tokens
from gradrill.accounts.directory import appoint_instructor
from gradrill.accounts.permissions import Role
from gradrill.base.fields import Out
from gradrill.reports.personal_data import PersonalData, gather
from gradrill.web.dependencies import App, User
from gradrill.web.lanes import Lane

router = APIRouter(tags=["Accounts"])

# One at a time, so that many downloads need hardly more memory or processor than one.
_DOWNLOADS = Lane("downloads", 1, patience=0.2)
_TURN_BYTES = 2**19


class AccountOut(Out):
    email: str | None
    role: Role


class TokenIn(BaseModel):
    label: str = Field("", max_length=100)


class TokenOut(Out):
    id: str
    label: str
    created_at: datetime


class NewToken(TokenOut):
    token: str = Field(description="Shown only this once.")


class InstructorIn(BaseModel):
    email: str = Field("", max_length=254)
    id: str = Field("", max_length=100, description="From the top of their account page.")


@router.get("/me")
def get_own_account(account: User) -> AccountOut:
    return AccountOut.model_validate(account)


@router.get("/me/data", response_model=PersonalData)
def download_own_data(app: App, account: User) -> Response:
    """Everything that you have written, and every mark that you have been given."""
    headers = {"Content-Disposition": 'attachment; filename="gradrill.json"'}
    return StreamingResponse(_in_turns(gather(app, account)), 200, headers, "application/json")


async def _in_turns(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    def some() -> bytes:
        taken = bytearray()
        while len(taken) < _TURN_BYTES and (piece := next(pieces, None)) is not None:
            taken += piece
        return bytes(taken)

    while chunk := await _DOWNLOADS.run(some):
        yield chunk


@router.get("/tokens")
def list_tokens(app: App, account: User) -> list[TokenOut]:
    with app.database.reading() as session:
        return [TokenOut.model_validate(token) for token in tokens.api_tokens(session, account)]


@router.post("/tokens", status_code=201)
def create_token(app: App, account: User, body: TokenIn) -> NewToken:
    token, secret = tokens.create(app.database, account, "api", body.label)
    return NewToken.taking(token, token=secret)


@router.delete("/tokens/{id}", status_code=204)
def revoke_token(app: App, account: User, id: str) -> None:
    tokens.revoke(app.database, account, id)


@router.post("/instructors")
def make_instructor(app: App, account: User, body: InstructorIn) -> AccountOut:
    """Give an existing account the instructor role. One that signed up needs its `id`."""
    return AccountOut.model_validate(appoint_instructor(app.database, account, body.email, body.id))
