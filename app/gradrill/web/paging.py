"""A list is a JSON array. If there is more, a `Link` header with `rel="next"` says where."""

from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request, Response
from sqlalchemy import Select
from sqlalchemy.orm import Session

Row = TypeVar("Row")


class Page:
    def __init__(
        self,
        request: Request,
        response: Response,
        limit: Annotated[int, Query(ge=1, le=500)] = 200,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> None:
        self._next = request.url.include_query_params(limit=limit, offset=offset + limit)
        self._response = response
        self._limit = limit
        self._offset = offset

    def of(self, session: Session, query: Select[Row]) -> list[Row]:
        rows = list(session.scalars(query.offset(self._offset).limit(self._limit + 1)).unique())
        if len(rows) > self._limit:
            self._response.headers["Link"] = f'<{self._next}>; rel="next"'
        return rows[: self._limit]


Paged = Annotated[Page, Depends()]
