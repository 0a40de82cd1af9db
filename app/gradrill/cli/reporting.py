"""How `grade` and `submit` report their results."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

import click

from gradrill.base.printable import printable
from gradrill.cli.common import Fault
from gradrill.cli.pipeline.marking import Result, overall
from gradrill.cli.pipeline.reports import FORMATS
from gradrill.cli.pipeline.reports.text import as_block, is_assignment, total
from gradrill_graders.reports import Grade

_FORMAT = click.Choice(list(FORMATS))

Reports = Sequence[tuple[str, Path]]


def reported(results_of: Callable[..., Iterable[Result]]) -> Callable[..., None]:
    """Makes a command of a function that yields results, with the options that report them."""

    @wraps(results_of)
    def command(problem: str, format: str, reports: Reports, threshold: float, **rest: Any) -> None:
        _report(problem, results_of(problem, **rest), format, reports, threshold)

    click.option(
        "--pass",
        "threshold",
        default="100%",
        show_default=True,
        callback=lambda _, __, text: _share(text),
        metavar="PERCENT",
        help="The total that is enough for exit status 0.",
    )(command)
    click.option(
        "--report",
        "reports",
        type=(_FORMAT, click.Path(dir_okay=False, path_type=Path)),
        multiple=True,
        callback=lambda _, __, reports: _harmless(reports),
        metavar="FORMAT FILE",
        help="Write this too. It can be given several times.",
    )(command)
    return click.option("--format", type=_FORMAT, default="text", show_default=True)(command)


def _harmless(reports: Reports) -> Reports:
    for _, file in reports:
        is_answers = file.suffix == ".txt" and file.is_file() and b"# gradrill" in file.read_bytes()
        if file.suffix.lower() in (".py", ".ipynb", ".toml") or is_answers:
            raise click.BadParameter(f"{file} may be someone's work, so it is not overwritten.")
    return reports


def _share(text: str) -> float:
    if re.fullmatch(r"\d{1,3}(\.\d+)? *%?", text := text.strip()):
        percent = float(text.removesuffix("%"))
        if percent <= 100 and not (0 < percent <= 1 and "%" not in text):  # 0.8 might mean 80%
            return percent / 100
    raise click.BadParameter("give a percentage, such as 80%.")


def _report(
    problem: str, run: Iterable[Result], format: str, reports: Reports, threshold: float
) -> NoReturn:
    """Prints and writes the results, and exits. A run that breaks is reported too, as a fault."""
    results, broken = [], None
    try:
        for result in run:
            results.append(result)
            if format == "text":
                click.echo(as_block(result, colour=True))
    except Exception as error:
        broken = error if isinstance(error, click.ClickException) else Fault(repr(error))
        results.append(Result("", problem, None, Grade("fault", message=broken.format_message())))
    if format != "text":
        click.echo(FORMATS[format](results), nl=False)
    elif is_assignment(results) and not broken:
        click.echo(total(results))
    for kind, file in reports:
        _write(file, FORMATS[kind](results))
    if broken:
        raise broken
    if faults := [result.grade.message for result in results if result.grade.verdict == "fault"]:
        raise Fault(printable(faults[0]))
    # A hair's allowance, so that rounding cannot turn exactly 80% into a failure.
    raise SystemExit(int(overall(results) < threshold - 1e-9))


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    except OSError as error:
        raise click.BadParameter(f"{file}: {error.strerror}.", param_hint="--report") from None
