"""Whose is each file, in a folder or zip as a learning platform exports it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from gradrill.cli.pipeline.files import Files, Opener, in_folder, in_zip, read_text
from gradrill.cli.pipeline.naming import likeness
from gradrill.cli.pipeline.platforms import Upload, uploads
from gradrill.cli.pipeline.work import ANSWERS, CODE
from gradrill_graders.verdicts import Unreadable

_HANDED_IN = (*CODE, ANSWERS, ".zip")
_NOT_WORK = {"readme.txt", "requirements.txt"}
_GRADESCOPE = PurePosixPath("submission_metadata.yml")


@dataclass
class Student:
    files: Files = field(default_factory=dict)
    canvas_id: str = ""
    late: bool | None = None  # only Canvas says


def students_in(path: Path, names: Sequence[str]) -> tuple[dict[str, Student], list[str]]:
    """The students by name, and the files that are nobody's. `names` are those asked for."""
    files, passed_over = in_folder(path) if path.is_dir() else in_zip(path), []
    while True:
        uploaded = uploads({file.parts[0] for file in files}, names)
        strays = {file: files.pop(file) for file in list(files) if _is_stray(file, uploaded)}
        passed_over += [str(file) for file in strays if file != _GRADESCOPE]
        if _GRADESCOPE in strays or uploaded or not _is_wrapped(files, names):
            break
        files = {PurePosixPath(*file.parts[1:]): open_ for file, open_ in files.items()}
    known = _submitters(strays[_GRADESCOPE]) if _GRADESCOPE in strays else {}
    students: dict[str, Student] = defaultdict(Student)
    for file, open_ in sorted(files.items()):
        top, *inside = file.parts
        if upload := uploaded.get(top):
            student = students[upload.student]
            student.canvas_id, student.late = upload.canvas_id, student.late or upload.late
            inner = PurePosixPath(upload.own_name, *inside)
        else:
            student = students[known.get(top, top) if inside else file.stem]
            inner = PurePosixPath(*inside or [top])
        student.files[file if inner in student.files or not inner.name else inner] = open_
    if not students:
        raise Unreadable("There are no submissions in it.")
    return dict(sorted(students.items(), key=lambda item: item[0].casefold())), passed_over


def _is_stray(file: PurePosixPath, uploaded: Mapping[str, Upload]) -> bool:
    if len(file.parts) > 1 or file.name in uploaded:
        return False
    return file.suffix.lower() not in _HANDED_IN or file.name.lower() in _NOT_WORK


def _is_wrapped(files: Files, names: Sequence[str]) -> bool:
    """Whether all is in one folder, which is round a class and is not one student's own."""
    if len({file.parts[0] for file in files}) != 1 or any(len(file.parts) < 2 for file in files):
        return False
    uploaded = uploads({file.parts[1] for file in files}, names)
    direct = [file for file in files if len(file.parts) == 2 and file.name not in uploaded]
    # Several that fit one name, as ada_pca.py and ben_pca.py do, are several students'.
    return not any(sum(bool(likeness(file, name)) for file in direct) == 1 for name in names)


def _submitters(metadata: Opener) -> dict[str, str]:
    """Gradescope's folders are numbered, and this file of its says whose each is."""
    import yaml

    named = {}
    with suppress(Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError):
        for folder, about in yaml.load(read_text(metadata), yaml.BaseLoader).items():
            people = (" ".join([who[":name"], who[":email"]]) for who in about[":submitters"])
            named[folder] = f"{'; '.join(people)} ({folder})"
    return named
