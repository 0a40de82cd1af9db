"""A grade for the terminal, or for a program."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from textwrap import indent

import click

from gradrill_graders.reports import CaseResult, Grade, PartGrade
from gradrill_graders.verdicts import MARKED, percent

_COLOURS = {"correct": "green", "partial": "yellow", "incorrect": "red"}
# Whatever could steer a terminal, or be a file name's undecodable byte.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Result:
    file: str
    problem: str
    seed: int
    grade: Grade


def as_json(result: Result) -> str:
    grade = result.grade
    return json.dumps(
        {
            "file": result.file,
            "problem": result.problem,
            "seed": result.seed,
            "verdict": grade.verdict,
            "score": grade.score,
            "message": grade.message or "\n".join(p.message for p in grade.parts if p.message),
            "mistakes": [asdict(mistake) for mistake in grade.mistakes],
            "notices": [notice for part in grade.parts for notice in part.notices],
            "printed": "".join(part.printed for part in grade.parts),
            "tests": [asdict(test) for part in grade.parts for test in part.tests],
        }
    )


def as_text(result: Result) -> str:
    grade = result.grade
    mark = f", {percent(grade.score)}" if grade.verdict in MARKED else ""
    verdict = click.style(grade.verdict + mark, fg=_COLOURS.get(grade.verdict), bold=True)
    lines = [grade.message] if grade.message else [x for p in grade.parts for x in _describe(p)]
    heading = f"{printable(result.file)}: {verdict} ({result.problem}, seed {result.seed})"
    return f"{heading}\n{indent(printable(chr(10).join(lines)), '  ')}\n"


def _describe(part: PartGrade) -> Iterator[str]:
    yield from (f"Mistake ({mistake.id}): {mistake.message}" for mistake in part.mistakes)
    yield from (f"Note: {notice}" for notice in part.notices)
    for group in part.groups:
        status = "ok  " if group.passed == group.cases else "FAIL"
        yield f"{status}  {group.name} ({group.passed} of {group.cases} passed)"
    failure = next((test for test in part.tests if test.detail), None)
    if failure:
        yield from _smallest(failure)
    elif part.message:
        yield part.message
    if part.printed:
        yield _block("Printed while loading", part.printed)


def _smallest(test: CaseResult) -> Iterator[str]:
    assert test.detail
    yield f"\nSmallest failing test: {test.name}\n{test.message}"
    if test.detail.astray:
        yield test.detail.astray
    for title, text in (
        ("Input", test.detail.call),
        ("Expected", test.detail.expected),
        ("Yours", test.detail.actual),
        ("Traceback", test.detail.traceback),
        ("Printed", test.detail.printed),
    ):
        if text:
            yield _block(title, text)


def _block(title: str, text: str) -> str:
    return f"{title}:\n{indent(text.rstrip(), '  | ', lambda _: True)}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)
