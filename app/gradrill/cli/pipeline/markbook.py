"""A class's `marks.csv`, and a feedback file for each student, written as the results come."""

import csv
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path

from gradrill.base.printable import printable
from gradrill.base.spreadsheets import number_cell, text_cell
from gradrill.cli.pipeline.layouts import Student
from gradrill.cli.pipeline.marking import Marker, Result
from gradrill.cli.pipeline.reports.text import as_text
from gradrill_graders.verdicts import MARKED


class Markbook:
    def __init__(
        self, folder: Path, markers: Sequence[Marker], students: Mapping[str, Student]
    ) -> None:
        self._students = students
        self._from_canvas = any(student.late is not None for student in students.values())
        self._has_prose = any(marker.has_prose for marker in markers)
        self._feedback = folder / "feedback"
        self._feedback.mkdir(parents=True)
        # With a byte-order mark, or Excel garbles accents.
        self._file = (folder / "marks.csv").open("w", encoding="utf-8-sig", newline="", buffering=1)
        self._rows = csv.writer(self._file)
        names = (_as_text(marker.slug) for marker in markers)
        headings = ["student", "total", "out_of", *names, "mistakes", "notes", "seed"]
        headings += ["canvas_id", "late"] * self._from_canvas
        self._rows.writerow(headings + ["so_far", "to_mark"] * self._has_prose)

    def add(self, student: str, results: Sequence[Result]) -> None:
        """A cell is blank where there is no mark, and so is a total that is still open."""
        marks = (number_cell(r.earned) if r.grade.verdict in MARKED else "" for r in results)
        is_open = any(result.grade.verdict in ("fault", "awaiting") for result in results)
        earned = number_cell(sum(result.earned for result in results))
        mistakes = dict.fromkeys(found.id for r in results for found in r.grade.mistakes)
        causes = (
            f"{r.problem}: {r.grade.message.splitlines()[0]}" for r in results if r.grade.message
        )
        notes = (f"{r.problem}: {note}" for r in results for note in r.notes)
        awaited = (
            f"{r.problem}: Not marked yet, with {number_cell(r.to_mark)} to mark by hand"
            + f" and {number_cell(r.earned)} earned in its other parts" * bool(r.out_of)
            + "."
            for r in results
            if r.grade.verdict == "awaiting"
        )
        out_of = number_cell(sum(result.marks for result in results))
        words = map(_as_text, [" ".join(mistakes), " ".join([*causes, *awaited, *notes])])
        row = [
            _as_text(student),
            "" if is_open else earned,
            out_of,
            *marks,
            *words,
            results[0].seed,
        ]
        about = self._students[student]
        row += [about.canvas_id, "LATE" * bool(about.late)] * self._from_canvas
        so_far = earned if any(result.out_of for result in results) else ""
        to_mark = number_cell(sum(result.to_mark for result in results))
        self._rows.writerow(row + [so_far, to_mark] * self._has_prose)
        self._unused(student).write_text(as_text(results), "utf-8")

    def close(self) -> None:
        self._file.close()

    def _unused(self, student: str) -> Path:
        stem = re.sub(r"[^\w .@-]|^[ .-]", "_", printable(student))[:60]
        names = (f"{stem}{f' ({n})' * (n > 1)}.txt" for n in count(1))
        return next(path for path in map(self._feedback.joinpath, names) if not path.exists())


def _as_text(cell: str) -> str:
    return text_cell(" ".join(cell.split()))
