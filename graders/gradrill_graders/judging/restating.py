"""Moves a variant that a student was set to another version of its problem."""

from gradrill_graders.answers import Answer, Prose
from gradrill_graders.answers.selection import Selection
from gradrill_graders.authoring.question import Question
from gradrill_graders.flaws import Flaw
from gradrill_graders.reports import Variant


def restate(question: Question, old: Variant) -> Variant:
    """The new version's variant for the same numbers and options. Raises if it has none."""
    if list(question.parts) != [part.id for part in old.parts]:
        raise Flaw("key", "The question has other parts now.")
    for shown in old.parts:
        answer = question.parts[shown.id].answer
        if answer.kind != shown.kind:
            raise Flaw("key", f"Part {shown.id} takes another kind of answer now.")
        if isinstance(answer, Selection) and set(old.dealt[shown.id]) - answer.options.keys():
            raise Flaw("key", f"An option that was shown in part {shown.id} has been changed.")
    new = question.variant(old.parameters, old.dealt)
    for before, after in zip(old.parts, new.parts, strict=True):
        if before.prompt != after.prompt and before.prompt in [part.prompt for part in new.parts]:
            raise Flaw("key", f"What part {after.id} asked is now asked by another part.")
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
