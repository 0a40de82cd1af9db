"""Answers to a variant's parts, as they are sent."""

from gradrill.base.errors import Invalid
from gradrill_graders.reports import Variant

Answers = dict[str, str]


def check_parts(variant: Variant, answers: Answers) -> None:
    parts = [part.id for part in variant.parts]
    if unknown := answers.keys() - parts:
        raise Invalid(f"There is no part {min(unknown)!r}. The parts are: {', '.join(parts)}.")
