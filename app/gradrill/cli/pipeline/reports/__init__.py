"""Results in each format. Whatever a student's code printed or raised stays text in all of them."""

from collections.abc import Callable, Sequence

from gradrill.cli.pipeline.marking import Result
from gradrill.cli.pipeline.reports.github import as_annotations, as_markdown
from gradrill.cli.pipeline.reports.json import as_gradescope, as_json_lines
from gradrill.cli.pipeline.reports.junit import as_junit
from gradrill.cli.pipeline.reports.text import as_text

FORMATS: dict[str, Callable[[Sequence[Result]], str]] = {
    "text": as_text,
    "json": as_json_lines,
    "junit": as_junit,
    "gradescope": as_gradescope,
    "markdown": as_markdown,
    "github": as_annotations,
}
