"""Results as JSON: our own lines, and Gradescope's `results.json`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from gradrill.base.printable import printable
from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.reports.text import as_text, describe, feedback, in_words
from gradrill_graders.reports import PartGrade
from gradrill_graders.verdicts import TAKEN

Test = dict[str, object]


def as_json_lines(results: Sequence[Result]) -> str:
    return "".join(_dumped(_line(result)) for result in results)


def as_gradescope(results: Sequence[Result]) -> str:
    return _dumped(
        {
            "score": round(sum(result.earned for result in results), 6),
            "output": as_text(results),
            "output_format": "text",
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "extra_data": {
                "seed": str(results[0].seed),
                "verdicts": [r.grade.verdict for r in results],
            },
            "tests": [
                test | {"number": f"{number}.{place}"}
                for number, result in enumerate(results, 1)
                for place, test in enumerate(_tests(result), 1)
            ],
        }
    )


def _line(result: Result) -> dict[str, object]:
    grade = result.grade
    return {
        "file": result.file,
        "problem": result.problem,
        "seed": result.seed,
        "variant": result.variant,
        "verdict": grade.verdict,
        "score": grade.score,
        "marks": result.marks,
        "not_marked": round(result.marks - result.out_of, 6),
        "message": grade.message or "\n".join(p.message for p in grade.parts if p.message),
        "mistakes": [asdict(mistake) for mistake in grade.mistakes],
        "lines": grade.pointed_lines,
        "pointers": [asdict(pointer) for part in grade.parts for pointer in part.pointers],
        "pattern": " ".join(part.pattern for part in grade.parts if part.pattern),
        "notices": result.notices,
        "printed": "".join(part.printed for part in grade.parts),
        "parts": [
            {
                "id": p.id,
                "verdict": p.verdict,
                "score": None if p.verdict == "awaiting" else p.score,
            }
            for p in grade.parts
        ],
        "tests": [asdict(test) for part in grade.parts for test in part.tests],
    }


def _tests(result: Result) -> Iterator[Test]:
    """One for each typed part, and for each group of cases."""
    if result.grade.verdict not in TAKEN:
        yield _test(result.problem, 0, result.marks, feedback(result))
        return
    if not result.grade.parts:
        yield _unscored(result.problem, feedback(result))
        return
    share = result.marks / sum(part.marks for part in result.parts)
    for part, shown in zip(result.grade.parts, result.parts, strict=True):
        name, marks = f"{result.problem} {shown.label}".strip(), share * shown.marks
        if part.id in result.left_out:
            yield _unscored(name, f"This written part is {in_words(part)}.")
        elif not part.groups:
            yield _test(name, part.score, marks, "\n".join(describe(part)) or in_words(part))
        for group in part.groups:
            score, cases = group.passed == group.cases, _cases(part, group.name)
            yield _test(f"{name}: {group.name}", score, marks * group.share, cases)


def _cases(part: PartGrade, group: str) -> str:
    tests = (test for test in part.tests if test.group == group)
    return "\n".join(f"{test.name}: {test.status}. {test.message}".strip() for test in tests)


def _test(name: str, score: float, marks: float, output: str) -> Test:
    return {
        "name": printable(name),
        "score": round(score * marks, 6),
        "max_score": round(marks, 6),
        "status": "passed" if score == 1 else "failed",
        "output": printable(output),
    }


def _unscored(name: str, output: str) -> Test:
    """With no score and no status, it has neither passed nor failed."""
    return {"name": printable(name), "output": printable(output)}


def _dumped(value: object) -> str:
    # The escape loses nothing, and keeps a CI runner from finding ##[ in its log.
    return json.dumps(value).replace("##", "#\\u0023") + "\n"
