"""Are a variant's typed answers marked as their author means?"""

from collections.abc import Iterator

import numpy as np

from gradrill_graders.answers import Answer, Choice, Matrix, Mistake, Number, Prose, Working
from gradrill_graders.answers.placing import only_cites
from gradrill_graders.authoring import Part, Question
from gradrill_graders.checking import derived
from gradrill_graders.flaws import Doubt, Flaw
from gradrill_graders.marking import TypedAnswers
from gradrill_graders.reports import PartGrade, Variant


def flaws(question: Question, variant: Variant, seed: int) -> Iterator[Flaw]:
    """Parts are answered in order, each after the keys of those before it, as a student's are."""
    keys = TypedAnswers(question)
    for id, part in question.parts.items():
        answer, key = question.answer(id, variant.dealt), variant.keys[id]
        if not isinstance(answer, Answer) or isinstance(answer, Prose):
            continue
        if isinstance(answer, Working):
            yield from derived.flaws(id, part, answer, seed)
            continue
        if part.carry and (flaw := _unfit_carry(id, part, key, keys)):
            yield flaw
        # Drawing the variant has already shown that each mistake is itself when it stands alone.
        for mistake in part.mistakes if part.uses else ():
            grade = keys.copy().mark(id, part, answer, answer.wrong_text(mistake))
            yield from _unrecognised(mistake, grade)
        yield from _for_nothing(id, part, answer)
        yield from _cites_in_pool(part, answer)
        grade = keys.mark(id, part, answer, key)
        if grade.score < 1:
            cause = " ".join([grade.message, *(found.message for found in grade.mistakes)])
            message = f"The key of part {id}, {key[:100]}, is marked {grade.verdict}. {cause}"
            yield Flaw("key", message.strip(), part.line)


def _unfit_carry(id: str, part: Part, key: str, keys: TypedAnswers) -> Flaw | None:
    """Marking passes over whatever `carry` raises. On the keys themselves, it should not."""
    assert part.carry
    follows: object = part.carry(*map(keys.value, part.uses))
    if follows is None:
        return None
    if not isinstance(follows, Answer):
        message = (
            f"`carry` must return an answer such as Number(...), not a {type(follows).__name__}."
        )
        return Flaw("key", message, part.line)
    if follows.check(key).score < 1:
        message = f"Given the earlier keys, `carry` gives {follows.key_text[:100]} for part {id}"
        return Flaw("key", f"{message}, but its key is {key[:100]}.", part.line)
    return None


def _unrecognised(mistake: Mistake, grade: PartGrade) -> Iterator[Flaw]:
    if grade.score or mistake.id not in [found.id for found in grade.mistakes]:
        outcome = "earns marks" if grade.score else "is not recognised"
        message = f"The mistake {mistake.id} {outcome} when the earlier parts are right."
        yield Flaw("mistake", f"{message} Look at `carry` and `joint`.", mistake.line)


def _cites_in_pool(part: Part, answer: Answer) -> Iterator[Flaw]:
    if isinstance(answer, Choice) and answer.is_pool:
        for text in filter(only_cites, (option.text for option in answer.options.values())):
            message = f"“{text}” names options that may not be dealt. Leave out `show`."
            yield Flaw(
                "text", f"{message} If they are symbols, write them as maths.", part.line, text
            )


def _for_nothing(id: str, part: Part, answer: Answer) -> Iterator[Flaw]:
    if answer.check("").score:
        yield Flaw("empty", f"An empty answer to part {id} earns marks.", part.line)
    if isinstance(answer, Number | Matrix) and not answer.trivial:
        shape = np.shape(answer.key)
        junk = np.random.default_rng(0).uniform(1e4, 1e5, shape)
        zero, *others = (_earns(answer, guess) for guess in (np.zeros(shape), junk, -junk))
        if all(others):
            message = f"Numbers picked at random earn the marks of part {id}."
            yield Flaw("empty", message, part.line)
        elif zero:
            message = f"Zero earns the marks of part {id}, though the key is not zero."
            yield Doubt("empty", message, part.line)


def _earns(answer: Answer, guess: np.ndarray) -> bool:
    return answer.check(str(guess.round(1).tolist())).score > 0
