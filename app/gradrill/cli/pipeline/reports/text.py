"""Results for people."""

from collections.abc import Iterator, Sequence
from textwrap import indent

import click

from gradrill.base.printable import printable
from gradrill.cli.pipeline.marking import Result, overall
from gradrill_graders.reports import CaseResult, PartGrade
from gradrill_graders.verdicts import TAKEN, percent, verdict_of

_COLOURS = {"correct": "green", "partial": "yellow", "incorrect": "red"}
_IN_WORDS = {"awaiting": "not marked", "unanswered": "not answered"}
_SIGNS = {"true": "ok  ", "false": "FAIL", "unreadable": "??  ", "follows": "... "}


def as_text(results: Sequence[Result]) -> str:
    blocks = [as_block(result, colour=False) for result in results]
    return "\n".join(blocks + [f"{total(results)}\n"] * is_assignment(results))


def as_block(result: Result, *, colour: bool) -> str:
    style = _COLOURS.get(result.grade.verdict)
    verdict = click.style(standing(result), style, bold=True) if colour else standing(result)
    heading = f"{one_line(result.file)}: {verdict} ({one_line(provenance(result))})"
    return f"{heading}\n{indent(feedback(result), '  ')}\n"


def is_assignment(results: Sequence[Result]) -> bool:
    return len({result.problem for result in results}) > 1 or results[0].marks != 1


def total(results: Sequence[Result]) -> str:
    earned, out_of = sum(r.earned for r in results), sum(r.out_of for r in results)
    left_out = round(sum(r.marks - r.out_of for r in results), 2)
    if not out_of:
        return f"Total: not marked ({left_out:g} marks)"
    share = f"{round(earned, 2):g} of {round(out_of, 2):g} marks ({percent(overall(results))})"
    return f"Total: {share}" + f", with {left_out:g} more not marked" * bool(left_out)


def standing(result: Result) -> str:
    if result.grade.verdict not in TAKEN:
        return result.grade.verdict
    if not result.out_of:
        return "not marked"
    if result.left_out:
        share = overall([result])
        return f"{verdict_of(share)}, {percent(share)}, with written parts not marked"
    return f"{result.grade.verdict}, {percent(result.grade.score)}"


def provenance(result: Result) -> str:
    """What it takes to repeat the run."""
    seed = f", seed {result.seed}" * (result.seed is not None)
    variant = f", variant {result.variant}" * (result.variant not in (None, result.seed))
    return result.problem + seed + variant


def feedback(result: Result) -> str:
    if result.grade.message:
        return printable("\n".join([result.grade.message, *as_notes(result.notices)]))
    lines = as_notes(result.notes)
    for part in result.grade.parts:
        if len(result.grade.parts) > 1 or not part.tests:
            lines.append(f"Part {part.id}: {in_words(part)}")
            lines += (indent(told, "  ") for told in describe(part))
        else:
            lines += describe(part)
    return printable("\n".join(lines))


def in_words(part: PartGrade) -> str:
    return _IN_WORDS.get(part.verdict, part.verdict)


def as_notes(notices: Sequence[str]) -> list[str]:
    return [f"Note: {one_line(notice)}" for notice in notices]


def one_line(text: str) -> str:
    return printable(" ".join(text.split("\n")))


def describe(part: PartGrade) -> Iterator[str]:
    yield from (f"Mistake ({mistake.id}): {mistake.message}" for mistake in part.mistakes)
    yield from (f"Look at {pointer.place}: {pointer.message}" for pointer in part.pointers)
    if part.pattern:
        yield part.pattern
    yield from as_notes(part.notices)
    for line in part.lines:
        why = f"  ({line.message})" * bool(line.message)
        yield f"{_SIGNS.get(line.status, '    ')}  {line.number:>2} | {line.text}{why}"
    for group in part.groups:
        status = "ok  " if group.passed == group.cases else "FAIL"
        yield f"{status}  {group.name} ({group.passed} of {group.cases} passed)"
    failure = next((test for test in part.tests if test.detail), None)
    if failure:
        yield from smallest(failure)
    elif part.message:
        yield part.message
    if part.printed:
        yield _block("Printed while loading", part.printed)


def smallest(test: CaseResult) -> Iterator[str]:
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
