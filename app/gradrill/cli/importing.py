import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import click

from gradrill.base.errors import Refusal
from gradrill.base.printable import printable
from gradrill.catalogue.quizzes.reading import MAX_BYTES, Quiz, read_quiz
from gradrill.catalogue.quizzes.schemas import Imported, ImportReport
from gradrill.catalogue.quizzes.slugs import FreeSlugs
from gradrill_graders.files.disk import own_folder, place_of
from gradrill_problems import built_in


class _NotImported(click.ClickException):
    exit_code = 2

    def __init__(self, cause: str) -> None:
        super().__init__(printable(f"Nothing was imported. {cause}"))


@click.command("import")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the problem files. Nothing in it is overwritten.",
)
@click.option("--topic", default="", help="For every problem.  [default: its category or quiz]")
@click.option("--format", type=click.Choice(["text", "json"]), default="text", show_default=True)
def import_quiz(file: BinaryIO, out: Path, topic: str, format: str) -> None:
    """Write a problem file for each question of a quiz from Moodle or Canvas.

    FILE is Moodle XML, GIFT, or QTI 1.2 as XML, a zip or an .imscc. The report lists each question
    that was left out, and why. The exit status is 1 if all were, and 2 if FILE is refused.
    """
    try:
        quiz = read_quiz(file.read(MAX_BYTES + 1), topic)
        report = ImportReport(_write(quiz, out), quiz.left_out, quiz.notes)
    except Refusal as refusal:
        raise _NotImported(str(refusal)) from None
    except OSError as error:
        raise _NotImported(f"{error.filename or out}: {error.strerror}.") from None
    as_text = printable("\n".join(_described(report, out)))
    click.echo(json.dumps(asdict(report)) if format == "json" else as_text)
    if report.problems:
        click.echo(printable(f"Check them with: gradrill check {out / '*.py'}"), err=True)
    raise SystemExit(int(not report.problems))


def _write(quiz: Quiz, out: Path) -> list[Imported]:
    """All of its files or, if one cannot be written, none."""
    present = sorted(out.iterdir()) if out.is_dir() else []
    had = {
        file.read_text("utf-8", errors="replace"): file
        for file in reversed(present)
        if file.suffix == ".py" and file.is_file()
    }
    # Some systems take names that differ only in capitals for one.
    slugs = FreeSlugs([*built_in(), *(file.name.lower().removesuffix(".py") for file in present)])
    imported = []
    with ExitStack() as undo:
        for problem in quiz.problems:
            is_new = problem.source not in had
            file = out / f"{slugs.take(problem.slug)}.py" if is_new else had[problem.source]
            for name, content in problem.pictures.items():
                if not place_of(file, name):
                    _create(own_folder(file) / name, content, undo)
            if is_new:
                _create(file, problem.source.encode(), undo)
            title = problem.info.title
            imported.append(Imported(problem.number, file.stem, title, is_new, problem.notes))
        undo.pop_all()
    return imported


def _create(path: Path, content: bytes, undo: ExitStack) -> None:
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(_remove, folder)
    with path.open("xb") as file:
        undo.callback(path.unlink)
        file.write(content)


def _remove(folder: Path) -> None:
    with suppress(OSError):  # something else has put a file there
        folder.rmdir()


def _described(report: ImportReport, out: Path) -> Iterator[str]:
    for problem in report.problems:
        file = out / f"{problem.slug}.py"
        yield f"Wrote {file}" if problem.new else f"{file} is there already"
        yield from (f"  Note: {note}" for note in problem.notes)
    yield from (f"Left out: {omission.label}. {omission.reason}" for omission in report.left_out)
    yield from (f"Note: {note}" for note in report.notes)
    yield report.summary
