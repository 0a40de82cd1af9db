from contextlib import closing
from pathlib import Path

import click

from gradrill.base.printable import printable
from gradrill.cli.arguments import markers_for, seed_option
from gradrill.cli.check import progress_bar
from gradrill.cli.common import open_grader
from gradrill.cli.pipeline.classes import mark_all
from gradrill.cli.pipeline.layouts import students_in
from gradrill.cli.pipeline.markbook import Markbook
from gradrill_graders.verdicts import TAKEN, Unreadable


@click.command("grade-class")
@click.argument("problem")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default="marks", show_default=True)
@seed_option
def grade_class(problem: str, submissions: Path, out: Path, seed: int | None) -> None:
    """Grade a folder or zip of SUBMISSIONS against PROBLEM: a slug, a problem file or a manifest.

    It has one file, folder or zip for each student. The new folder --out gets marks.csv and a
    feedback file for each. The exit status is 0 whatever the marks, unless there is a fault.
    """
    unmarked, faults, awaiting = [], 0, 0
    with open_grader() as grader:
        markers = markers_for(grader, problem, seed)
        try:
            students, strays = students_in(submissions, [marker.entry.file for marker in markers])
        except Unreadable as error:
            raise click.BadParameter(printable(error.message), param_hint="SUBMISSIONS") from None
        grader.start()
        try:
            markbook = Markbook(out, markers, students)
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}. Name a new folder."
            raise click.BadParameter(cause, param_hint="--out") from None
        with closing(markbook), progress_bar("Grading") as progress:
            for done, (student, results) in enumerate(mark_all(markers, students), 1):
                markbook.add(student, results)
                progress(done, len(students))
                awaiting += any(result.grade.verdict == "awaiting" for result in results)
                for result in (r for r in results if r.grade.verdict not in TAKEN):
                    faults += result.grade.verdict == "fault"
                    cause = result.grade.message.partition("\n")[0]
                    unmarked.append(f"No mark for {student} on {result.problem}: {cause}")
    for line in [*(f"Passed over {name}, which is no work." for name in strays), *unmarked]:
        click.echo(printable(line.replace("\n", " ")))
    if awaiting:
        click.echo(f"Written answers are not marked, so {awaiting} of the totals are left blank.")
    click.echo(f"Graded {len(students)} students with seed {results[0].seed}: {out / 'marks.csv'}")
    raise SystemExit(3 if faults else 0)
