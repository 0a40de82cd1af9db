"""Moodle's gaps within a text, such as {2:NUMERICAL:=5:0.5~%50%4#Close}."""

import re

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import answers
from gradrill.catalogue.quizzes.omissions import LeftOut, number_in
from gradrill.catalogue.quizzes.scanning import words_of
from gradrill.catalogue.quizzes.sources import Fetch
from gradrill.catalogue.quizzes.text import Format, Texts

START = re.compile(r"\{\s*(\d*(?:\.\d+)?):([A-Z_]+):")
# Moodle wants a brace within a gap to be escaped, but a pair of LaTeX's can only mean one thing.
_GAP = re.compile(
    rf"{START.pattern}((?:\\.|\{{(?:[^{{}}\\]|\\[^}}])*+\}}|(?!\{{\d*:[A-Z])[^}}\\])*+)\}}", re.S
)
_ALTERNATIVE = re.compile(r"\s*(?:(=)|%(-?[\d.,]+)%)?(.*?)(?:(?<![\\&])(?<!&amp;)#(.*))?", re.S)
_LONG_NAMES = {"NUMERICAL": "NM", "SHORTANSWER": "SA", "MULTICHOICE": "MC", "MULTIRESPONSE": "MR"}


def read(text: str, format: Format, texts: Texts, fetch: Fetch | None = None) -> o.Blanks:
    def lifted(found: re.Match[str]) -> str:
        weight = number_in(found[1] or "1")
        answer = _answer(found[2], found[3], texts, fetch)
        return texts.lift(o.Gap(answer, answers.marks(weight)))

    text, count = _GAP.subn(lifted, text)
    if not count or START.search(text):
        raise LeftOut("One of its gaps is not closed." if START.search(text) else "It has no gaps.")
    return texts.blanks(texts.markdown(text, format, fetch))


def weight_of(blanks: o.Blanks) -> float:
    return answers.marks(sum(gap.weight for gap in blanks.pieces if isinstance(gap, o.Gap)))


def _answer(
    kind: str, listed: str, texts: Texts, fetch: Fetch | None
) -> o.Text | o.Number | o.Choice:
    name, _, options = kind.partition("_")
    short = _LONG_NAMES.get(name, name) + options
    found: list[tuple[str, float, str]] = []
    for alternative in re.split(r"(?<![\\&])(?<!&amp;)~", listed):
        parts = _ALTERNATIVE.fullmatch(alternative)
        assert parts
        text, feedback = (re.sub(r"\\([}#~/\"])", r"\1", part or "") for part in parts.group(3, 4))
        credit = 1 if parts[1] else number_in(parts[2] or "0") / 100
        if text.strip():
            found.append((text, credit, texts.markdown(feedback, "html", fetch)))
    if short == "NM":
        return _number(found)
    if re.fullmatch("(SA|MW)C?", short):
        wordings = (o.Wording(words_of(text), credit, why) for text, credit, why in found)
        return answers.text(wordings, case=short.endswith("C"), wildcards=True)
    if re.fullmatch("M[CR][VH]?S?", short):
        choices = (
            o.Option(texts.markdown(text, "html", fetch), credit, why)
            for text, credit, why in found
        )
        return answers.choice(choices, many=short[1] == "R", shuffle=short.endswith("S"))
    raise LeftOut(f"Gradrill has no gap of the kind {kind[:40]}.")


def _number(found: list[tuple[str, float, str]]) -> o.Number:
    values, otherwise = [], ""
    for text, credit, feedback in found:
        key, _, tolerance = words_of(text).partition(":")
        if key == "*":
            otherwise = answers.any_other(credit, feedback)
        else:
            within = abs(number_in(tolerance or "0"))
            values.append(o.Value(number_in(key), within, credit=credit, feedback=feedback))
    return answers.number(values, otherwise)
