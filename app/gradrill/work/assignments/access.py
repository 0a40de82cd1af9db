"""An exam's access code, which is given out in the room so that it can be started only there."""

import secrets
import unicodedata
from dataclasses import dataclass
from typing import Annotated

from limits import parse
from pydantic import AfterValidator, Field

from gradrill.base.digests import digest_of
from gradrill.base.errors import Forbidden
from gradrill.base.throttle import Throttle
from gradrill.work.models.assignments import Assignment

MAX_LENGTH = 100
_MIN_LENGTH = 4
_GUESSES = parse("10 per 10 minutes")
_UNMISTAKABLE = "ACDEFHJKMNPRTWXY3479"


def _plain(code: str) -> str:
    """Without case, spaces or dashes, none of which can be heard."""
    text = unicodedata.normalize("NFKC", code).casefold()
    return "".join(c for c in text if not c.isspace() and unicodedata.category(c) != "Pd")


def _long_enough(code: str) -> str:
    if len(_plain(code)) < _MIN_LENGTH:
        raise ValueError(f"give at least {_MIN_LENGTH} characters besides spaces and hyphens")
    return " ".join(code.split())


AccessCode = Annotated[str, Field(max_length=MAX_LENGTH), AfterValidator(_long_enough)]


@dataclass(frozen=True)
class Guess:
    """What a student typed, and what limits how often they may."""

    typed: str
    throttle: Throttle


def new_code() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(3)) for _ in range(2))


def admit(assignment: Assignment, account_id: str, guess: Guess | None) -> None:
    if not assignment.access_code:
        return
    if not guess or not _plain(guess.typed):
        raise Forbidden("This exam needs its access code, which your invigilator will give you.")
    # Counted first, so that guesses which arrive together are all counted.
    who = "tries at an access code", account_id, assignment.id
    guess.throttle.count(_GUESSES, *who)
    given, right = (
        digest_of(ascii(_plain(code))) for code in (guess.typed, assignment.access_code)
    )
    if not secrets.compare_digest(given, right):
        raise Forbidden("That is not this exam's access code. Check it, and try again.")
    guess.throttle.forget(_GUESSES, *who)
