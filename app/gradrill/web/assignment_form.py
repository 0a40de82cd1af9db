"""An assignment as its form holds it: local times, minutes and percentages."""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal, DecimalException
from zoneinfo import ZoneInfo

from starlette.datastructures import FormData

from gradrill.base.errors import Invalid
from gradrill.base.fields import Shown, validated
from gradrill.web.dependencies import filled
from gradrill.work.assignments.schemas import TIMES, AssignmentIn

# The form's field, the assignment's, and how many of the second's units make one of the first's.
_SCALED = [
    ("minutes", "time_limit_seconds", Decimal(60)),
    ("retry_percent", "retry_penalty", Decimal("0.01")),
    ("late_percent", "late_credit", Decimal("0.01")),
]
_AS_THEY_ARE = (
    "kind",
    "title",
    "instructions",
    "access_code",
    "tries",
    "show_marks",
    "show_solutions",
    "point_to_lines",
)
_SHOWN = {
    "opens_at": Shown("the opening time"),
    "closes_at": Shown("the closing time"),
    "late_until": Shown("the end of late work"),
    "time_limit_seconds": Shown("the time limit", 60, " minutes"),
    "retry_penalty": Shown("what each later try loses", 0.01, "%"),
    "late_credit": Shown("what late work is worth", 0.01, "%"),
    "access_code": Shown("the access code"),
    "marks": Shown("a question's marks"),
    "problems": Shown("the problems in a pool"),
}


@dataclass
class TypedPool:
    marks: str = ""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Typed:
    fields: dict[str, str]
    pools: list[TypedPool]

    @classmethod
    def posted(cls, form: FormData) -> "Typed":
        """Each question's `marks` comes first, and then its problems."""
        pools: list[TypedPool] = []
        for name, value in form.multi_items():
            if name == "marks":
                pools.append(TypedPool(str(value).strip()))
            elif name == "problem":
                pools = pools or [TypedPool()]
                pools[-1].problems.append(str(value))
        return cls(filled(form), pools)

    @classmethod
    def showing(cls, given: AssignmentIn, zone: ZoneInfo) -> "Typed":
        values = {name: value for name, value in given if value is not None}
        fields = {name: str(values[name]) for name in _AS_THEY_ARE if name in values}
        fields |= {name: _local(values[name], zone) for name in TIMES if name in values}
        for own in given.section_dates:
            times = ((name, moment) for name in TIMES if (moment := getattr(own, name)))
            fields |= {f"{name}.{own.section}": _local(moment, zone) for name, moment in times}
        for shown, name, unit in _SCALED:
            fields[shown] = f"{values[name] / float(unit):.10g}" if name in values else ""
        return cls(fields, [TypedPool(str(pool.marks), pool.problems) for pool in given.pools])

    def as_given(self) -> AssignmentIn:
        for place, pool in enumerate(self.pools, 1):
            if pool.marks and not any(pool.problems):
                raise Invalid(
                    f"Question {place} has marks but no problem. Choose one, or clear its marks "
                    "to leave it out."
                )
        if not (pools := [pool for pool in self.pools if any(pool.problems)]):
            raise Invalid("Pick a problem for at least one question.")
        given: dict[str, object] = {
            name: self.fields[name] for name in (*_AS_THEY_ARE, *TIMES) if name in self.fields
        }
        for shown, name, unit in _SCALED:
            if shown in self.fields:
                given[name] = _scaled(self.fields[shown], unit)
        if isinstance(seconds := given.get("time_limit_seconds"), float):
            if seconds < 1:
                raise Invalid("The time limit must be more than 0 minutes.")
            given["time_limit_seconds"] = round(seconds, 0)
        given["questions"] = [
            {"problems": [*filter(None, p.problems)], "marks": p.marks or None} for p in pools
        ]
        return validated(AssignmentIn, given | {"section_dates": self._section_dates()}, _SHOWN)

    def _section_dates(self) -> list[dict[str, str]]:
        """A section's boxes are named as the assignment's are, with a dot and its id."""
        found: dict[str, dict[str, str]] = {}
        for box, text in self.fields.items():
            name, _, section = box.partition(".")
            if section and name in TIMES:
                found.setdefault(section, {"section": section})[name] = text
        if any("closes_at" not in own for own in found.values()):
            raise Invalid("A section that has any time of its own needs its own closing time.")
        return list(found.values())


def _local(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%dT%H:%M:%S}".removesuffix(":00")


def _scaled(typed: str, unit: Decimal) -> float:
    try:
        return round(float(Decimal(typed) * unit), 6)
    except (DecimalException, ValueError):
        raise Invalid(f"“{typed[:20]}” is not a number.") from None
