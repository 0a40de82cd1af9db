import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from gradrill.base.printable import printable
from gradrill.cli.arguments import problem_file, problem_source
from gradrill.cli.common import sandbox_faults
from gradrill_graders.checking.checker import Checker
from gradrill_graders.checking.report import Report
from gradrill_problems import built_in


@click.command()
@click.argument("problems", nargs=-1, metavar="[PROBLEM]...")
@click.option("--seeds", type=click.IntRange(1, 100_000), default=100, show_default=True)
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def check(problems: tuple[str, ...], seeds: int, format: str) -> None:
    """Run the publishing check on each PROBLEM, a slug or a file; by default, the whole bank.

    The exit status is 0 if all pass, and 1 if any has an error.
    """
    sources = {file: problem_source(file) for file in map(problem_file, problems or built_in())}
    passed = []
    with sandbox_faults(), Checker() as checker:
        checker.start()
        for place, (file, source) in enumerate(sources.items(), 1):
            count = f" ({place} of {len(sources)})" * (len(sources) > 1)
            with progress_bar(f"{file.stem}{count}") as progress:
                report = checker.check(source, seeds, progress)
            passed.append(report.passed)
            as_json = json.dumps({"problem": file.stem, **asdict(report)})
            click.echo(as_json if format == "json" else describe(file, report))
    if len(passed) > 1:
        click.echo(f"{sum(passed)} of {len(passed)} passed.", err=True)
    raise SystemExit(int(not all(passed)))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """On stderr, if that is a terminal."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def describe(file: Path, report: Report) -> str:
    """Findings start `file:line:`, which editors and terminals can follow."""
    lines = [f"{file.stem}: {'passed' if report.passed else 'failed'} ({report.tried})"]
    for finding in report.findings:
        place = ":".join(map(str, filter(None, [file, finding.line])))
        seed = "" if finding.seed is None else f", seed {finding.seed}"
        message = finding.message.replace("\n", "\n    ")
        lines.append(f"  {place}: {finding.severity} ({finding.rule}{seed}): {message}")
    return printable("\n".join(lines))
