"""What is wrong with a roster, row by row."""

from dataclasses import asdict, dataclass

from gradrill.base.errors import Invalid

MAX_LISTED = 20


@dataclass(frozen=True)
class BadRow:
    row: int
    message: str


def refusal(faults: list[BadRow]) -> Invalid:
    message = f"Row {faults[0].row}: {faults[0].message}"
    if len(faults) > 1:
        message += f" In all, {len(faults):,} rows need fixing."
    return Invalid(message, rows=[asdict(f) for f in faults[:MAX_LISTED]], faults=len(faults))
