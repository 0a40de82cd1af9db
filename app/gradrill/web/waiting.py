"""When a request arrived, and the `wait` that holds its response until slow work is done."""

from datetime import datetime
from typing import Annotated

from fastapi import Depends, Query
from pydantic import AfterValidator

from gradrill.base.database import now

MAX_WAIT_SECONDS = 300

Wait = Annotated[
    float,
    Query(ge=0, description=f"Seconds to wait for it. Over {MAX_WAIT_SECONDS} is cut short."),
    AfterValidator(lambda seconds: min(seconds, MAX_WAIT_SECONDS)),
]


async def _now() -> datetime:
    return now()


# Declare it first: it is then taken once the body has arrived, before any wait for a thread.
Received = Annotated[datetime, Depends(_now)]
