"""Kinds of value that several requests and responses share."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Self, TypeVar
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


@dataclass(frozen=True)
class Shown:
    """How a form shows a field: its name, and how many of the field's units make one of its own."""

    name: str
    scale: float = 1
    unit: str = ""


_PLAINLY = {
    "missing": "{name} is needed",
    "extra_forbidden": "{name} is not something that can be set here",
    "greater_than": "{name} must be more than {limit}",
    "greater_than_equal": "{name} must be at least {limit}",
    "less_than": "{name} must be less than {limit}",
    "less_than_equal": "{name} must be at most {limit}",
    "string_too_short": "{name} needs at least {limit} characters",
    "string_too_long": "{name} can have at most {limit} characters",
    "too_short": "{name}: give at least {limit}",
    "too_long": "{name}: give at most {limit}",
    "int_parsing": "{name} must be a whole number",
    "int_from_float": "{name} must be a whole number",
    "float_parsing": "{name} must be a number",
    "finite_number": "{name} must be a number",
}
_LIMITS = ("gt", "ge", "lt", "le", "min_length", "max_length")


def validated(
    model: type[Model], given: Mapping[str, object], shown: Mapping[str, Shown] | None = None
) -> Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[-1]  # of a union, the last choice says most
        names = [str(name) for name in fault["loc"]]
        known = [shown[name] for name in names if shown and name in shown]
        field = known[-1] if known else Shown(names[0] if names else "")
        raise Invalid(plainly(fault, field)) from None


def plainly(fault: Mapping[str, Any], field: Shown) -> str:
    """One of pydantic's errors, as a sentence."""
    name, context = field.name.replace("_", " ")[:100], fault.get("ctx", {})
    limit = next((context[key] for key in _LIMITS if key in context), "")
    if isinstance(limit, int | float):
        limit = f"{limit / field.scale:,.10g}{field.unit}"
    kind = "missing" if fault["type"] == "string_too_short" and limit == "1" else fault["type"]
    if name and kind in _PLAINLY:
        message = _PLAINLY[kind].format(name=name, limit=limit)
    else:
        message = f"{name}: " * bool(name) + fault["msg"].removeprefix("Value error, ")
    return f"{message[0].upper()}{message[1:]}."
