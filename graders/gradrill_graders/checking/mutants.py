"""Programs that differ from a solution by one operator, axis, comparison, constant or reduction."""

from dataclasses import dataclass
from functools import lru_cache

from gradrill_graders.code.edits import BASIC, Edit, edits_of

MAX_MUTANTS = 200


@dataclass(frozen=True)
class Mutant:
    source: str
    before: str  # the line that was changed
    after: str


@lru_cache(maxsize=16)
def mutants(solution: str) -> list[Mutant]:
    edits = sorted(edits_of(solution, up_to=BASIC), key=lambda edit: edit.splices)
    return [_mutant(solution, edit) for edit in edits[:: len(edits) // MAX_MUTANTS + 1]]


def _mutant(solution: str, edit: Edit) -> Mutant:
    changed = edit.made_to(solution)
    assert changed
    before, after = (text.split("\n")[edit.lines[0] - 1].strip() for text in (solution, changed))
    return Mutant(changed, before, after)
