"""What a student could do without help. It guides their revision, and is never for credit.

Each part's first answer counts, less what hints cost. A part whose solution was seen first counts
as zero. One that has not been reached, or is still to be marked, does not count at all.
"""

from dataclasses import dataclass

from gradrill.work.marks.tally import PartStanding, Tally
from gradrill.work.models.attempts import Attempt, Helped

HINT_COST = 0.25  # of the part's mark, or for one of the question's own hints, of every part's


@dataclass(frozen=True)
class Unaided:
    reached: float  # the share of the question's marks that the next two are about
    first: float  # from 0 to 1
    mark: float  # the same, less what hints cost
    self_marked: bool


def unaided(attempt: Attempt, found: Tally) -> Unaided | None:
    """None until a part that carries marks has been reached."""
    standings = found.parts
    reached = first = mark = 0.0
    for part in attempt.variant.parts:
        helped = attempt.help(part.id)
        score = _first_score(attempt, helped, standings.get(part.id))
        if score is not None:
            reached += part.marks
            first += part.marks * score
            mark += part.marks * score * max(1 - HINT_COST * (attempt.hints_seen + helped.hints), 0)
    if not reached:
        return None
    share = reached / sum((part.marks for part in attempt.variant.parts), 0.0)
    self_marked = any(standing.self_marked for standing in standings.values())
    return Unaided(share, first / reached, mark / reached, self_marked)


def _first_score(attempt: Attempt, helped: Helped, standing: PartStanding | None) -> float | None:
    gave_up_at = helped.gave_up_at or attempt.gave_up_at
    if gave_up_at and not (standing and standing.at < gave_up_at):
        return 0
    return standing.first if standing else None
