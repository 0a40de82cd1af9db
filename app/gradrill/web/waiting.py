"""The `wait` parameter, which holds a response until slow work is done."""

from typing import Annotated

from fastapi import Query
from pydantic import AfterValidator

MAX_WAIT_SECONDS = 300

Wait = Annotated[
    float,
    Query(ge=0, description=f"Seconds to wait for it. Over {MAX_WAIT_SECONDS} is cut short."),
    AfterValidator(lambda seconds: min(seconds, MAX_WAIT_SECONDS)),
]
