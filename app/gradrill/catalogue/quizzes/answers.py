"""Makes a quiz's answers fit to be marked, whichever format they came in, or says why they are not.

Real quizzes have spare empty options, options that are given twice, and no right answer at all.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.omissions import LeftOut
from gradrill.catalogue.quizzes.scanning import plain
from gradrill.catalogue.quizzes.text import Texts
from gradrill_graders.answers.text import MAX_CHARACTERS

_MAX_MARKS = 1000
_MAX_OPTIONS = 100
_FAR = 10**4  # the check tries numbers beyond this, of either sign
_NONE_RIGHT = "None of its answers is marked as right."
_ANY_RIGHT = "Any answer to it is marked as right."

Kept = TypeVar("Kept")


def marks(given: float) -> float:
    return min(round(given, 4), _MAX_MARKS) if given >= 0.0001 else 1


def choice(
    options: Iterable[o.Option], *, many: bool = False, shuffle: bool = True, weighted: bool = True
) -> o.Choice:
    """Where many are ticked and they are `weighted`, their credits are kept."""
    by_text: dict[str, o.Option] = {}
    for option in options:
        if text := plain(option.text):
            twin = by_text.get(text, option)
            best = max(twin, option, key=lambda each: each.credit)
            by_text[text] = replace(
                best, feedback=best.feedback or twin.feedback or option.feedback
            )
    kept = _within_limit(list(by_text.values()))
    right = [option.credit for option in kept if option.credit > 0]
    if not right:
        raise LeftOut(_NONE_RIGHT)
    whole = sum(right) if many else max(right)
    if len(kept) < 2 or (not many and all(option.credit == whole for option in kept)):
        raise LeftOut("It has no wrong option.")
    least = -1 if many else 0
    scaled = [replace(x, credit=max(_share(x.credit / whole), least)) for x in kept]
    is_even = len(set(right)) == 1 and all(option.credit >= 0 for option in kept)
    return o.Choice(scaled, many, shuffle, weighted and many and not is_even)


def number(values: Iterable[o.Value], otherwise: str = "") -> o.Number:
    """The best come first, so that a wide range with part marks cannot hide the right answer."""
    kept = _within_limit(sorted(dict.fromkeys(values), key=lambda value: -value.credit))
    if not kept or kept[0].credit <= 0:
        raise LeftOut(_NONE_RIGHT)
    if any(value.credit > 0 and _is_boundless(value) for value in kept):
        raise LeftOut(_ANY_RIGHT)
    scaled = [replace(v, credit=max(_share(v.credit / kept[0].credit), 0)) for v in kept]
    return o.Number([value for value in scaled if value.credit or value.feedback], otherwise)


def between(low: float, high: float, credit: float = 1, feedback: str = "") -> o.Value:
    low, high = sorted((low, high))
    if low == high:
        return o.Value(low, 0, credit=credit, feedback=feedback)
    return o.Value(low, credit=credit, feedback=feedback, up_to=high)


def text(wordings: Iterable[o.Wording], *, case: bool = False, wildcards: bool = False) -> o.Text:
    by_text: dict[str, o.Wording] = {}
    otherwise = ""
    for wording in wordings:
        typed = plain(wording.text)
        twin = by_text.get(key := typed if case else typed.casefold())
        if len(typed) > MAX_CHARACTERS:
            raise LeftOut(f"One of its short answers has over {MAX_CHARACTERS:,} characters.")
        if wildcards and set(typed) == {"*"}:
            otherwise = any_other(wording.credit, wording.feedback)
        elif typed and (not twin or wording.credit > twin.credit):
            by_text[key] = replace(wording, text=typed)
    best = max((wording.credit for wording in by_text.values()), default=0)
    if best <= 0:
        raise LeftOut(_NONE_RIGHT)
    kept = [replace(w, credit=max(_share(w.credit / best), 0)) for w in by_text.values()]
    has_star = wildcards and any("*" in wording.text for wording in kept)
    return o.Text(_within_limit(kept), otherwise, case, has_star)


def any_other(credit: float, feedback: str) -> str:
    """The feedback of Moodle's `*`, which matches every answer."""
    if credit >= 1:
        raise LeftOut(_ANY_RIGHT)
    return feedback


def matching(pairs: Iterable[o.Pair], distractors: Iterable[str] = ()) -> o.Matching:
    """A pair with no item is a distractor."""
    by_item: dict[str, o.Pair] = {}
    spare = list(distractors)
    for pair in pairs:
        if not pair.item:
            spare.append(pair.answer)
        elif not pair.answer:
            raise LeftOut(f"Nothing is marked as the match for “{plain(pair.item)[:40]}”.")
        elif by_item.setdefault(plain(pair.item), pair).answer != pair.answer:
            raise LeftOut(f"It has “{plain(pair.item)[:40]}” twice, with different matches.")
        elif pair.feedback:
            by_item[plain(pair.item)] = pair
    answers = {plain(pair.answer) for pair in by_item.values()}
    others = {plain(text): text for text in spare if text and plain(text) not in answers}
    if not by_item or len(answers) + len(others) < 2:
        raise LeftOut("It has too little to match.")
    return o.Matching(_within_limit(list(by_item.values())), _within_limit([*others.values()]))


def order(steps: Sequence[str]) -> o.Order:
    kept = _within_limit([step for step in steps if step])
    if len(kept) < 2 or len(set(map(plain, kept))) < len(kept):
        raise LeftOut("It needs two or more steps to put in order, all of them different.")
    return o.Order(kept)


def essay(model: str, worth: float, texts: Texts) -> o.Prose:
    texts.note(
        "It is marked by hand, and has one point that carries all its marks. Write a scheme"
        f"{'' if model else ' and a model answer'} for it."
    )
    point = o.Point("Answers the question fully and correctly.", worth)
    return o.Prose(model or "This question has no model answer.", [point])


def solution(general: str, right: str = "", partly: str = "", wrong: str = "") -> str:
    """Feedback on the question as a whole may give the answer away, so it goes with that."""
    cases = {"right": right, "partly right": partly, "wrong": wrong}
    if len(set(filter(None, cases.values()))) == 1 and right and wrong:
        return "\n\n".join(dict.fromkeys(filter(None, [general, right])))
    labelled = [f"**If you were {case}**\n\n{text}" for case, text in cases.items() if text]
    return "\n\n".join(filter(None, [general, *labelled]))


def _is_boundless(value: o.Value) -> bool:
    if isinstance(value.number, o.Drawn) or isinstance(value.absolute, o.Drawn):
        return False
    margin, high = value.absolute or 0, value.number if value.up_to is None else value.up_to
    return value.number - margin <= -_FAR and high + margin >= _FAR


def _share(credit: float) -> float:
    """Rounded up, so that thirds add up to the whole."""
    return math.ceil(round(credit * 10**4, 4)) / 10**4


def _within_limit(answers: list[Kept]) -> list[Kept]:
    if len(answers) > _MAX_OPTIONS:
        raise LeftOut(f"It has over {_MAX_OPTIONS} answers.")
    return answers
