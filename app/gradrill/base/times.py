"""Times as a course's people give and read them."""

from datetime import UTC, date, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator

from gradrill.base.errors import Invalid


def _with_time_of_day(given: object) -> object:
    # A date alone would be read as the midnight that starts it, and a deadline come a day early.
    if not isinstance(given, datetime) and not (isinstance(given, str) and ":" in given):
        raise ValueError("give a date and a time of day, as in 2027-03-01T17:00")
    return given.strip() if isinstance(given, str) else given


def _in_our_era(moment: datetime) -> datetime:
    if not 2000 <= moment.year < 2200:
        raise ValueError("give a year from 2000 to 2199")
    return moment


# With no offset, it is in the course's zone.
Moment = Annotated[datetime, BeforeValidator(_with_time_of_day), AfterValidator(_in_our_era)]


def in_utc(moment: datetime, zone: ZoneInfo) -> datetime:
    if moment.tzinfo:
        return moment.astimezone(UTC)
    first, second = (moment.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first != second:
        how = "happens twice" if first < second else "does not happen"
        raise Invalid(
            f"{moment:%Y-%m-%d %H:%M} {how} in {zone.key}, because the clocks change. "
            "Pick another time."
        )
    return first


def days_later(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    """At the same time of day, even if the clocks change."""
    return (moment.astimezone(zone) + timedelta(days)).astimezone(UTC)


def time_on(moment: datetime | None, day: date, zone: ZoneInfo) -> str:
    """To the second, with its date only if that is not this day."""
    if not moment:
        return ""
    local = moment.astimezone(zone)
    return local.time().isoformat("seconds") if local.date() == day else f"{local:%-d %b, %H:%M}"


def with_zone(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"
