"""Moves a variant that a student was set to another version of its problem."""

from gradrill_graders.answers import Answer, Prose
from gradrill_graders.authoring.question import Question
from gradrill_graders.flaws import Flaw
from gradrill_graders.reports import ShownPart, Variant


def restate(question: Question, old: Variant) -> Variant:
    """The new version's variant for the same numbers and options. Raises if it has none."""
    if list(question.parts) != [part.id for part in old.parts]:
        raise Flaw("key", "The question has other parts now.")
    for shown in old.parts:
        answer = question.undealt(shown.id)
        if answer.kind != shown.kind:
            raise Flaw("key", f"Part {shown.id} takes another kind of answer now.")
        if isinstance(answer, Answer) and set(shown.dealt) - answer.offered:
            raise Flaw("key", f"An option that was shown in part {shown.id} has been changed.")
    new = question.variant(old.parameters, old.dealt)
    for before, after in zip(old.parts, new.parts, strict=True):
        if before.prompt != after.prompt and before.prompt in [part.prompt for part in new.parts]:
            raise Flaw("key", f"What part {after.id} asked is now asked by another part.")
        if _gaps_differ(before, after):
            raise Flaw("key", f"Part {after.id} has other blanks or items now, or another order.")
        if lost := {s.text for s in before.symbols} - {s.text for s in after.symbols}:
            raise Flaw("key", f"Part {after.id} no longer has the symbol {min(lost)}.")
        answer = question.answer(after.id, old.dealt)
        unanswerable = (
            isinstance(answer, Answer)
            and not isinstance(answer, Prose)  # which only a person can mark
            and answer.check(answer.key_text).score < 1
        )
        if before.find != after.find:
            raise Flaw("key", f"Part {after.id} asks for something else to be derived now.")
        if unanswerable or before.many != after.many:
            raise Flaw("key", f"Part {after.id} has no right answer as it was shown.")
    return new


def _gaps_differ(before: ShownPart, after: ShownPart) -> bool:
    """An answer knows its gaps by their numbers."""
    if [(gap.kind, gap.many) for gap in before.gaps] != [(g.kind, g.many) for g in after.gaps]:
        return True
    items = [gap.text for gap in after.gaps]
    pairs = zip(before.gaps, items, strict=True)
    return any(gap.text != item and gap.text in items for gap, item in pairs)
