"""Results as JUnit XML: a suite for each file, and a test for each case or typed part."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from gradrill.base.printable import printable
from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.reports.text import as_notes, describe, feedback, in_words, one_line
from gradrill_graders.verdicts import TAKEN

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_OUTCOMES = {"passed": None, "failed": "failure", "skipped": "skipped"}

# A name; the element that says it did not pass, if it did not; and why, briefly and in full.
Case = tuple[str, str | None, str, str]


def as_junit(results: Sequence[Result]) -> str:
    root = Element("testsuites", name="gradrill")
    for result in results:
        name = one_line(f"{result.problem}: {result.file}")
        suite = SubElement(root, "testsuite", name=name)
        properties = SubElement(suite, "properties")
        facts = {"seed": result.seed, "verdict": result.grade.verdict, "score": result.grade.score}
        for fact, value in (facts | {"marks": result.marks}).items():
            SubElement(properties, "property", name=fact, value=str(value))
        for title, outcome, message, detail in _cases(result):
            case = SubElement(suite, "testcase", name=one_line(title), classname=name)
            case.set("file", one_line(result.file))
            if outcome:
                SubElement(case, outcome, message=one_line(message)).text = printable(detail)
        if result.notices:
            SubElement(suite, "system-out").text = "\n".join(as_notes(result.notices))
    for counted in (root, *root):
        for attribute, tag in _COUNTS.items():
            counted.set(attribute, str(sum(1 for _ in counted.iter(tag))))
    indent(root)
    # In ASCII, so that it is the same whatever the encoding of the stream that it goes to.
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _cases(result: Result) -> Iterator[Case]:
    grade = result.grade
    if grade.verdict not in TAKEN or not grade.parts:
        outcome = {"fault": "error", "awaiting": "skipped"}.get(grade.verdict, "failure")
        yield "The answer can be marked", outcome, grade.message, feedback(result)
        return
    for part in grade.parts:
        told, lead = "\n".join(describe(part)), f"{part.id}: " * (len(grade.parts) > 1)
        if part.id in result.left_out:
            yield f"Part {part.id}", "skipped", in_words(part), ""
        # If a file stops as it loads, every case is skipped and none has failed.
        elif not any(test.status != "skipped" for test in part.tests):
            failure = None if part.score == 1 else "failure"
            yield f"Part {part.id}", failure, told or in_words(part), told
        for test in part.tests:
            yield lead + test.name, _OUTCOMES[test.status], test.message, told * bool(test.detail)
