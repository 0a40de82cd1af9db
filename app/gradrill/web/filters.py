"""How a request narrows a list of a course's students."""

from typing import Annotated

from fastapi import Query

InSection = Annotated[str, Query(max_length=200, description="Only this section, by id or name.")]
Search = Annotated[
    str, Query(max_length=200, description="Only those with these words in a name, address or ID.")
]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]
