"""Kinds of value that several requests and responses share."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Self, TypeVar
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from gradrill.base.errors import Invalid

MAX_BODY_BYTES = 2**20

Slug = Annotated[str, Field(max_length=100)]


def _one_line(text: str) -> str:
    if not (line := " ".join(text.split())):
        raise ValueError("it cannot be blank")
    return line


Title = Annotated[str, Field(max_length=200), AfterValidator(_one_line)]


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _known_zone(name: str) -> str:
    if name not in time_zones():
        raise ValueError("give a time zone such as Europe/London")
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]


class Out(BaseModel, from_attributes=True):
    @classmethod
    def taking(cls, row: object, /, **given: object) -> Self:
        """Each field that is not given is the row's attribute of that name."""
        return cls(**{n: getattr(row, n) for n in cls.model_fields.keys() - given}, **given)


Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], given: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[-1]  # of a union, the last choice says most
        field = "".join(f"{name}: ".replace("_", " ") for name in fault["loc"][:1])
        message = f"{field[:100]}{fault['msg'].removeprefix('Value error, ')}."
        raise Invalid(message[0].upper() + message[1:]) from None
