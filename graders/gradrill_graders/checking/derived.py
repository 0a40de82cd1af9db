"""Does a model working earn its marks, and would a slip in it be found?"""

from collections.abc import Iterator

from gradrill_graders.answers import Working
from gradrill_graders.answers.working import spoiling
from gradrill_graders.authoring import Part
from gradrill_graders.flaws import Doubt, Flaw

SLIP_SEEDS = 5  # the first few, as each slip is a whole working to check


def flaws(id: str, part: Part, working: Working, seed: int) -> Iterator[Flaw]:
    if not working.model:
        yield Flaw("key", f"Part {id} needs a `model` working, to be its solution.", part.line)
        return
    check = working.check(working.model)
    for line in check.lines:
        if line.status not in ("true", "words", "read", "follows"):
            where = f"Line {line.number} of the model working of part {id} is {line.status}."
            kind = Doubt if line.status == "unchecked" and check.score == 1 else Flaw
            yield kind("key", f"{where} {line.message}", part.line, line.text)
    if check.score < 1:
        message = f"The model working of part {id} is marked {check.verdict}. {check.message}"
        yield Flaw("key", message, part.line)
        return

    reached, free = working.reached(working.model), working.reached(working.bare)
    for milestone in working.milestones:
        way = milestone.ways[0]
        if milestone in free:
            message = f"The bare answer to part {id} earns the marks of the milestone {way}."
            yield Flaw("empty", message, part.line, way)
        elif milestone not in reached:
            message = f"The model working of part {id} does not reach the milestone {way}."
            yield Flaw("key", message, part.line, way)

    for place, spoilt in spoiling.slipped(working.model, working.task) if seed < SLIP_SEEDS else ():
        if not any(working.check(text).first_false == place.number for text in spoilt):
            message = (
                f"A slip in line {place.number} of the model working of part {id} is not found."
            )
            yield Flaw("mutant", message, part.line, place.typed)
